//! A key that no job writes is often a setting in the initial state. It is drift only when a key
//! that is on the state looks like the one that was meant.

use std::collections::{HashMap, HashSet};

use super::keys::{self, MissingKey};
use super::names::{self, Likeness, Words};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::{JobId, Start};
use crate::workflow_check::trace::{Kind, Outcome, Read, Value, Write};

/// A key that a job has put on the state.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    name: &'a Name,
    value: &'a Value,
    write: Write,
    /// Whether no other job reads it.
    unclaimed: bool,
    /// Whether it is another job's, and not even that job reads it.
    left_over: bool,
}

/// Why a candidate looks meant, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NeverRead,
    SameThing,
    SameFields,
    Misspelt,
}

/// A search of one workflow for the keys that were meant.
struct Search<'j, 'a> {
    finder: &'j DriftFinder<'a>,
    words: HashMap<&'a Name, Words>,
    /// The keys that a job other than their writer reads.
    claimed: HashSet<&'a Name>,
    /// The keys that their own writer has a use for, or that the next run reads.
    used: HashSet<&'a Name>,
    /// The steps that read a key which another job wrote.
    consumers: HashSet<JobId>,
}

impl<'a> DriftFinder<'a> {
    pub(super) fn look_for_meant_keys(
        &self,
        missing_keys: Vec<MissingKey<'a>>,
    ) -> Vec<(&'a Read, Verdict)> {
        let search = Search::new(self, &missing_keys);
        // What is read before any job has written anything can only be in the initial state.
        let read_first =
            missing_keys.iter().filter(|missing| search.candidates(missing).next().is_none());
        let settings: HashSet<&Name> = read_first.map(|missing| &missing.read.name).collect();
        let (expected, doubtful): (Vec<_>, Vec<_>) =
            missing_keys.iter().partition(|missing| settings.contains(&missing.read.name));

        let alike: Vec<_> = doubtful.iter().map(|missing| search.most_alike(missing)).collect();
        let pairs = doubtful.iter().zip(&alike);
        let explained: HashMap<&Name, &Name> = pairs
            .filter_map(|(missing, alike)| Some((&missing.read.name, alike.as_ref()?.1.name)))
            .collect();
        let taken: HashSet<&Name> = explained.values().copied().collect();
        let unexplained: HashSet<&Name> = missing_keys
            .iter()
            .map(|missing| &missing.read.name)
            .filter(|name| !explained.contains_key(name))
            .collect();

        let judged = doubtful.into_iter().zip(alike).map(|(missing, alike)| {
            let meant = alike.or_else(|| match explained.get(&missing.read.name) {
                Some(&name) => Some((
                    Evidence::SameThing,
                    search.candidates(missing).find(|it| it.name == name)?,
                )),
                None => Some((
                    Evidence::NeverRead,
                    search.left_over(missing, &taken, unexplained.len())?,
                )),
            });
            (
                missing.read,
                meant.map_or(Verdict::Expected, |(evidence, it)| self.meant(evidence, it)),
            )
        });
        judged
            .chain(expected.into_iter().map(|missing| (missing.read, Verdict::Expected)))
            .collect()
    }

    fn meant(&self, evidence: Evidence, Candidate { name, write, .. }: Candidate) -> Verdict {
        let reason = match evidence {
            Evidence::SameFields => ", with the fields that are read",
            Evidence::NeverRead => ", and nothing reads it",
            Evidence::SameThing | Evidence::Misspelt => "",
        };
        let label = format!("`{}` writes `state.{name}` here{reason}", self.step(write.site.unit));
        Verdict::Drift(Explanation {
            nearest: Some(name.clone()),
            help: Some(format!("did you mean `state.{name}`?")),
            related: vec![(write.site, label)],
            ..keys::never_written(name)
        })
    }
}

impl<'j, 'a> Search<'j, 'a> {
    fn new(finder: &'j DriftFinder<'a>, missing_keys: &[MissingKey<'a>]) -> Self {
        let mut words = HashMap::new();
        for name in
            finder.log.writes.keys().chain(missing_keys.iter().map(|missing| &missing.read.name))
        {
            words.entry(name).or_insert_with(|| Words::of(name));
        }
        let (mut claimed, mut used, mut consumers) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        for read in finder.log.reads.iter().filter(|read| read.is_key && !read.discarded) {
            match read.outcome {
                Outcome::Found(write) if write.site.unit != read.site.unit => {
                    claimed.insert(&read.name);
                    consumers.insert(finder.workflow.step(read.site.unit));
                }
                // Starting a key, building it and printing it are not uses of it.
                Outcome::NoKey { .. } if finder.workflow.start != Start::Cron => {}
                Outcome::Found(_) if read.logged => {}
                Outcome::Found(write) if read.operation <= Some(write.operation) => {}
                _ => _ = used.insert(&read.name),
            }
        }
        Self { finder, words, claimed, used, consumers }
    }

    fn candidates(&self, missing: &MissingKey<'a>) -> impl Iterator<Item = Candidate<'a>> {
        let keys = missing.present.searchable().filter(|(name, _)| self.words.contains_key(name));
        keys.filter_map(|(name, field)| {
            let write = field.written?;
            let unclaimed = !self.claimed.contains(name);
            let left_over =
                unclaimed && !self.used.contains(name) && write.site.unit != missing.read.site.unit;
            Some(Candidate { name, value: &field.value, write, unclaimed, left_over })
        })
    }

    fn most_alike(&self, missing: &MissingKey<'a>) -> Option<(Evidence, Candidate<'a>)> {
        let uses = missing.uses.iter().flat_map(|traced| &traced.uses);
        let fields: HashSet<(&str, bool)> = uses.map(|it| (&*it.name, it.of_item)).collect();
        let weighed = self
            .candidates(missing)
            .filter_map(|it| Some((self.evidence(missing, &fields, it)?, it)));
        weighed.max_by_key(|&(evidence, it)| (evidence, it.unclaimed))
    }

    fn evidence(
        &self,
        missing: &MissingKey,
        fields: &HashSet<(&str, bool)>,
        candidate: Candidate,
    ) -> Option<Evidence> {
        let words = &self.words[&missing.read.name];
        let likeness = words.likeness(&self.words[candidate.name]);
        // `orgUnitId` is not `orgUnits`, nor is `defaultLocation` a `location` that is in use.
        let fits = if missing.is_looked_into() {
            !candidate.value.is_scalar()
        } else if words.sounds_like_a_setting() {
            candidate.unclaimed && candidate.value.objects().next().is_none()
        } else {
            candidate.unclaimed || !missing.guarded
        };
        match likeness {
            Likeness::Misspelt => Some(Evidence::Misspelt),
            _ if self.has_most_of(fields, candidate) => Some(Evidence::SameFields),
            Likeness::SameThing if fits => Some(Evidence::SameThing),
            Likeness::SharedWord
                if fits && candidate.left_over && !words.sounds_like_a_setting() =>
            {
                Some(Evidence::NeverRead)
            }
            _ => None,
        }
    }

    /// Whether most of the fields that are read from the missing key are the candidate's.
    fn has_most_of(&self, fields: &HashSet<(&str, bool)>, candidate: Candidate) -> bool {
        let held = fields
            .iter()
            .filter(|&&(name, of_item)| self.finder.may_hold(candidate.value, name, of_item));
        let held: Vec<&str> = held.map(|&(name, _)| name).collect();
        let is_telling = held.len() > 1
            || held.iter().any(|name| candidate.unclaimed || !names::is_commonplace(name));
        is_telling && held.len() * 2 >= fields.len()
    }

    /// The latest key that was written for a later job, is read by none, and would do here. Settings
    /// come in groups and are read beside data, so the more keys are `unexplained`, the likelier this is one.
    fn left_over(
        &self,
        missing: &MissingKey<'a>,
        taken: &HashSet<&Name>,
        unexplained: usize,
    ) -> Option<Candidate<'a>> {
        let DriftFinder { workflow, log, .. } = self.finder;
        let words = &self.words[&missing.read.name];
        let has_no_other_data = !self.consumers.contains(&workflow.step(missing.read.site.unit));
        let fits = |it: &Candidate| {
            if words.sounds_like_a_setting() && !missing.is_iterated() {
                let is_alike =
                    words.is_same_sort(&self.words[it.name]) && it.value.objects().next().is_none();
                is_alike && !missing.guarded && unexplained == 1 && has_no_other_data
            } else if missing.is_looked_into() {
                let wrong_kind = if missing.is_iterated() { Kind::Record } else { Kind::List };
                let is_setting = it.value.objects().next().is_none()
                    && self.words[it.name].sounds_like_a_setting();
                !is_setting && !it.value.is_scalar() && !self.finder.is_surely(it.value, wrong_kind)
            } else {
                !missing.guarded && (unexplained == 1 || (unexplained == 2 && has_no_other_data))
            }
        };
        let all_code_was_seen = log.unparsed.is_empty() && log.abandoned.is_empty();
        let spare = self
            .candidates(missing)
            .filter(|it| all_code_was_seen && it.left_over && !taken.contains(it.name));
        spare.filter(fits).max_by_key(|it| self.finder.position(it.write.site))
    }
}
