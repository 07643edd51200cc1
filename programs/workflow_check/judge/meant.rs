//! A key that no job writes is often a setting in the initial state. It is drift only when a key
//! that is on the state looks like the one that was meant.

use std::collections::{HashMap, HashSet};

use super::keys::Gap;
use super::names::{self, Likeness, Words};
use super::{Explanation, Judge, Verdict};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::trace::{Atom, Kind, Outcome, RUNTIME_KEYS, Read, Site, Value, Write};

/// No more of the state's keys than this are considered, so that each gap costs little.
const MAX_CANDIDATES: usize = 200;

/// A key that a job has put on the state.
struct Candidate<'a> {
    name: &'a Name,
    value: &'a Value,
    write: Write,
    /// Whether no other job reads it.
    unclaimed: bool,
    /// Whether its own job has no use for it either.
    unread: bool,
}

/// Why a candidate looks meant, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NeverRead,
    SharedWord,
    SameThing,
    SameFields,
    Misspelt,
}

/// How the workflow uses its keys, as a whole.
#[derive(Default)]
struct Usage<'a> {
    /// For each write of a key that is read: whether another job reads it.
    read: HashMap<(&'a Name, Site), bool>,
    /// The steps that read a key which another job wrote.
    consumers: HashSet<usize>,
}

impl<'a> Judge<'a> {
    pub(super) fn look_for_meant_keys(&self, gaps: &[Gap<'a>]) -> Vec<(&'a Read, Verdict)> {
        let usage = self.usage();
        let candidates: Vec<Vec<Candidate>> =
            gaps.iter().map(|gap| self.candidates(gap, &usage)).collect();
        // What is read before any job has written anything can only be in the initial state.
        let first_reads =
            gaps.iter().zip(&candidates).filter(|(_, candidates)| candidates.is_empty());
        let settings: HashSet<&Name> = first_reads.map(|(gap, _)| &gap.read.name).collect();
        let named: Vec<Option<(Evidence, &Candidate)>> = (gaps.iter().zip(&candidates))
            .map(|(gap, candidates)| {
                let words = Words::of(&gap.read.name);
                let weighed =
                    candidates.iter().filter_map(|it| Some((self.evidence(gap, &words, it)?, it)));
                let best = weighed.max_by_key(|&(evidence, it)| (evidence, it.unclaimed));
                best.filter(|&(evidence, _)| {
                    evidence == Evidence::Misspelt || !settings.contains(&gap.read.name)
                })
            })
            .collect();
        let taken: HashSet<&Name> =
            named.iter().flatten().map(|(_, candidate)| candidate.name).collect();
        let unexplained = gaps
            .iter()
            .zip(&named)
            .filter(|(_, named)| named.is_none())
            .map(|(gap, _)| &gap.read.name);
        let is_only_one = unexplained.collect::<HashSet<_>>().len() == 1;
        let verdicts = gaps.iter().zip(&candidates).zip(named).map(|((gap, candidates), named)| {
            let meant = named.or_else(|| {
                let is_needed = gap.is_looked_into()
                    || (!gap.guarded && (is_only_one || !usage.consumes(self, gap)));
                let spare = candidates
                    .iter()
                    .filter(|it| !taken.contains(it.name) && self.is_left_over(gap, it));
                let latest = spare.max_by_key(|it| self.position(it.write.site))?;
                (is_needed && !settings.contains(&gap.read.name))
                    .then_some((Evidence::NeverRead, latest))
            });
            (gap.read, meant.map_or(Verdict::Expected, |(evidence, it)| self.meant(evidence, it)))
        });
        verdicts.collect()
    }

    fn usage(&self) -> Usage<'a> {
        let mut usage = Usage::default();
        for read in self.log.reads.iter().filter(|read| read.is_key && !read.discarded) {
            let Outcome::Found(write) = read.outcome else { continue };
            let by_another = write.site.unit != read.site.unit;
            if by_another || (!read.logged && read.operation > Some(write.operation)) {
                *usage.read.entry((&read.name, write.site)).or_default() |= by_another;
            }
            usage.consumers.extend(by_another.then(|| self.workflow.step(read.site.unit)));
        }
        usage
    }

    fn candidates(&self, gap: &Gap<'a>, usage: &Usage) -> Vec<Candidate<'a>> {
        let keys = gap.present.iter().filter(|(name, _)| !RUNTIME_KEYS.contains(&&***name));
        let candidates = keys.take(MAX_CANDIDATES).filter_map(|(name, field)| {
            let write = field.written?;
            let read = usage.read.get(&(name, write.site));
            Some(Candidate {
                name,
                value: &field.value,
                write,
                unclaimed: read != Some(&true),
                unread: read.is_none(),
            })
        });
        candidates.collect()
    }

    fn evidence(&self, gap: &Gap, words: &Words, candidate: &Candidate) -> Option<Evidence> {
        let likeness = words.likeness(&Words::of(candidate.name));
        if likeness == Likeness::Misspelt {
            return Some(Evidence::Misspelt);
        }
        if self.has_the_fields(gap, candidate) {
            return Some(Evidence::SameFields);
        }
        // `orgUnitId` is not `orgUnits`, nor is `defaultLocation` a `location` that is in use.
        let is_data = gap.is_looked_into() && !is_scalar(candidate.value);
        let fits = match gap.is_looked_into() {
            true => !is_scalar(candidate.value),
            false => !words.sounds_like_a_setting() || candidate.value.objects().next().is_none(),
        };
        match likeness {
            Likeness::SameThing if fits && (is_data || candidate.unclaimed) => {
                Some(Evidence::SameThing)
            }
            Likeness::SharedWord
                if fits && candidate.unread && candidate.write.site.unit != gap.read.site.unit =>
            {
                Some(Evidence::SharedWord)
            }
            _ => None,
        }
    }

    /// Whether most of the fields that are read from the missing key are the candidate's.
    fn has_the_fields(&self, gap: &Gap, candidate: &Candidate) -> bool {
        let uses = gap.uses.iter().flat_map(|traced| &traced.uses);
        let read: HashSet<(&str, bool)> = uses.map(|it| (&*it.name, it.of_item)).collect();
        let held =
            read.iter().filter(|&&(name, of_item)| self.may_hold(candidate.value, name, of_item));
        let held: Vec<&str> = held.map(|&(name, _)| name).collect();
        let is_telling = held.len() > 1
            || held.iter().any(|name| !names::is_commonplace(name) || candidate.unclaimed);
        is_telling && held.len() * 2 >= read.len()
    }

    /// Whether the candidate was written for a later job, is read by none, and would do here.
    fn is_left_over(&self, gap: &Gap, candidate: &Candidate) -> bool {
        let is_setting = Words::of(&gap.read.name).sounds_like_a_setting() && !gap.is_iterated();
        let wrong_kind = if gap.is_iterated() { Kind::Record } else { Kind::List };
        let fits = !gap.is_looked_into()
            || !(is_scalar(candidate.value) || self.is_surely(candidate.value, wrong_kind));
        let all_code_was_seen = self.log.unparsed.is_empty() && self.log.abandoned.is_empty();
        candidate.unread
            && candidate.write.site.unit != gap.read.site.unit
            && !is_setting
            && fits
            && all_code_was_seen
    }

    fn meant(&self, evidence: Evidence, candidate: &Candidate) -> Verdict {
        let Candidate { name, write, .. } = *candidate;
        let reason = match evidence {
            Evidence::SameFields => ", with the fields that are read",
            Evidence::NeverRead | Evidence::SharedWord => ", and nothing reads it",
            Evidence::SameThing | Evidence::Misspelt => "",
        };
        Verdict::Drift(Explanation {
            kind: DriftKind::Key,
            fault: "which no job before it writes".to_owned(),
            nearest: Some(name.clone()),
            help: Some(format!("did you mean `state.{name}`?")),
            related: vec![(
                write.site,
                format!("`{}` writes `state.{name}` here{reason}", self.step(write.site.unit)),
            )],
        })
    }
}

impl Usage<'_> {
    fn consumes(&self, judge: &Judge, gap: &Gap) -> bool {
        self.consumers.contains(&judge.workflow.step(gap.read.site.unit))
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.atoms.is_empty()
        && value.atoms.iter().all(|atom| matches!(atom, Atom::Plain | Atom::Text(..)))
}
