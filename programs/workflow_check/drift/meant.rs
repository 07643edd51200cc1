//! A key that no job writes is often a setting in the initial state. It is drift only when a key
//! that is on the state looks like the one that was meant.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::{self, MissingKey};
use super::names::{self, Kinship, Likeness, Words};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::Level;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::{JobId, Start, Unit};
use crate::workflow_check::trace::{Fields, Kind, Outcome, Read, Value, Write};

/// A key that a job has put on the state.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub name: &'a Name,
    pub value: &'a Value,
    pub write: Write,
    /// Whether no other job reads it.
    unclaimed: bool,
    /// Whether not even its writer has a use for it.
    pub is_unread: bool,
    /// Whether it is that, and another job's.
    pub left_over: bool,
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
pub(super) struct Search<'j, 'a> {
    pub finder: &'j DriftFinder<'a>,
    /// The words of each key, which are worked out only for those that are compared.
    words: FxHashMap<&'a Name, OnceCell<Words>>,
    /// The keys that a job other than their writer reads.
    claimed: FxHashSet<&'a Name>,
    /// The keys that their own writer has a use for, or that the next run reads.
    used: FxHashSet<&'a Name>,
    /// The steps that read a key which another job wrote.
    pub consumers: FxHashSet<JobId>,
    /// Each key that each step reads or looks for.
    pub reads: FxHashSet<(JobId, &'a Name)>,
}

impl<'a> DriftFinder<'a> {
    pub(super) fn look_for_meant_keys(
        &self,
        missing_keys: Vec<MissingKey<'a>>,
    ) -> Vec<(&'a Read, Verdict)> {
        if missing_keys.is_empty() {
            return Vec::new();
        }
        let search = Search::new(self, &missing_keys);
        // What is read before any job has written anything can only be in the initial state.
        let read_first =
            missing_keys.iter().filter(|missing| search.candidates(missing).next().is_none());
        let settings: FxHashSet<&Name> = read_first.map(|missing| &missing.read.name).collect();
        let (expected, doubtful): (Vec<_>, Vec<_>) =
            missing_keys.iter().partition(|missing| settings.contains(&missing.read.name));

        let alike: Vec<_> = doubtful.iter().map(|missing| search.most_alike(missing)).collect();
        let pairs = doubtful.iter().zip(&alike);
        let explained: FxHashMap<&Name, &Name> = pairs
            .filter_map(|(missing, alike)| Some((&missing.read.name, alike.as_ref()?.1.name)))
            .collect();
        let taken: FxHashSet<&Name> = explained.values().copied().collect();
        let unexplained: FxHashSet<&Name> = missing_keys
            .iter()
            .map(|missing| &missing.read.name)
            .filter(|name| !explained.contains_key(name))
            .collect();

        let unwritten = search.unwritten(&missing_keys);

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
            let explanation = match meant {
                Some((evidence, it)) => Some(search.explain(missing, evidence, it)),
                None => (search.renamed_cursor(missing))
                    .or_else(|| search.suspected(missing, unexplained.len()))
                    .or_else(|| search.beside_the_cursor(missing))
                    .or_else(|| search.after_a_new_state(missing))
                    .or_else(|| search.alone(missing, &unwritten)),
            };
            (missing, explanation)
        });
        let expected = expected.into_iter().map(|missing| {
            let explanation = (search.renamed_cursor(missing))
                .or_else(|| search.beside_the_cursor(missing))
                .or_else(|| search.after_a_new_state(missing));
            (missing, explanation)
        });
        let verdict = |it: Option<Explanation>| it.map_or(Verdict::Expected, Verdict::Drift);
        judged.chain(expected).map(|(missing, it)| (missing.read, verdict(it))).collect()
    }
}

impl<'j, 'a> Search<'j, 'a> {
    pub(super) fn new(finder: &'j DriftFinder<'a>, missing_keys: &[MissingKey<'a>]) -> Self {
        let mut words = FxHashMap::default();
        for name in
            finder.log.writes.keys().chain(missing_keys.iter().map(|missing| &missing.read.name))
        {
            words.entry(name).or_insert_with(OnceCell::new);
        }
        let mut reads = FxHashSet::default();
        let (mut claimed, mut used, mut consumers) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for read in finder.log.reads.iter().filter(|read| read.is_key && !read.discarded) {
            reads.insert((finder.workflow.step(read.site.unit), &read.name));
            match read.outcome {
                Outcome::Found(write) | Outcome::NotKept(write, _)
                    if write.site.unit != read.site.unit =>
                {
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
        Self { finder, words, claimed, used, consumers, reads }
    }

    pub(super) fn words(&self, key: &Name) -> &Words {
        self.words[key].get_or_init(|| Words::of(key))
    }

    fn explain(
        &self,
        missing: &MissingKey,
        evidence: Evidence,
        candidate: Candidate,
    ) -> Explanation {
        let reason = match evidence {
            Evidence::SameFields => ", with the fields that are read",
            Evidence::NeverRead if !self.is_related(missing, candidate) => {
                return keys::never_written(&missing.read.name, Level::Certain);
            }
            Evidence::NeverRead => ", and nothing reads it",
            Evidence::SameThing | Evidence::Misspelt => "",
        };
        self.suggest(candidate, Level::Certain, reason)
    }

    /// Whether the names have enough in common for one to be offered in place of the other.
    pub(super) fn is_related(&self, missing: &MissingKey, candidate: Candidate) -> bool {
        let (words, other) = (self.words(&missing.read.name), self.words(candidate.name));
        words.likeness(other) > Likeness::None || words.kinship(other) > Kinship::None
    }

    pub(super) fn suggest(
        &self,
        Candidate { name, write, .. }: Candidate,
        level: Level,
        reason: &str,
    ) -> Explanation {
        let path = format!("state.{name}");
        let (site, label) = self.finder.writing(write, &path);
        keys::never_written(name, level).suggest(name, &path).relate([(site, label + reason)])
    }

    pub(super) fn candidates(
        &self,
        missing: &MissingKey<'a>,
    ) -> impl Iterator<Item = Candidate<'a>> {
        self.candidates_among(missing.present, missing.read.site.unit)
    }

    pub(super) fn candidates_among(
        &self,
        keys: &'a Fields,
        reader: Unit,
    ) -> impl Iterator<Item = Candidate<'a>> {
        let keys = keys.searchable().filter(|(name, _)| self.words.contains_key(name));
        keys.filter_map(move |(name, field)| {
            let write = field.written?;
            let unclaimed = !self.claimed.contains(name);
            let is_unread = unclaimed && !self.used.contains(name);
            let left_over = is_unread && write.site.unit != reader;
            Some(Candidate { name, value: &field.value, write, unclaimed, is_unread, left_over })
        })
    }

    fn most_alike(&self, missing: &MissingKey<'a>) -> Option<(Evidence, Candidate<'a>)> {
        let fields = missing.fields();
        let weighed = self
            .candidates(missing)
            .filter_map(|it| Some((self.evidence(missing, &fields, it)?, it)));
        weighed.max_by_key(|&(evidence, it)| (evidence, it.unclaimed))
    }

    fn evidence(
        &self,
        missing: &MissingKey,
        fields: &FxHashSet<(&str, bool)>,
        candidate: Candidate,
    ) -> Option<Evidence> {
        let words = self.words(&missing.read.name);
        let likeness = words.likeness(self.words(candidate.name));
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
            _ if self.has_most_of(words, fields, candidate) => Some(Evidence::SameFields),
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
    fn has_most_of(
        &self,
        key: &Words,
        fields: &FxHashSet<(&str, bool)>,
        candidate: Candidate,
    ) -> bool {
        let held = self.held(key, fields, candidate);
        let is_telling = held.len() > 1
            || held.iter().any(|name| candidate.unclaimed || !names::is_commonplace(name));
        is_telling && held.len() * 2 >= fields.len()
    }

    /// Those of the `fields` that the candidate has, or that other code reads from it. A setting
    /// may well give defaults for what a record from outside lacks.
    pub(super) fn held<'f>(
        &self,
        key: &Words,
        fields: &FxHashSet<(&'f str, bool)>,
        Candidate { value, .. }: Candidate,
    ) -> Vec<&'f str> {
        let is_setting = key.sounds_like_a_setting() || key.sounds_like_a_default();
        let held = fields.iter().filter(|&&(name, of_item)| {
            self.finder.may_hold(value, name, of_item)
                || (!is_setting && self.finder.is_taken_to_hold(value, name, of_item))
        });
        held.map(|&(name, _)| name).collect()
    }

    /// The latest key that was written for a later job, is read by none, and would do here. Settings
    /// come in groups and are read beside data, so the more keys are `unexplained`, the likelier this is one.
    fn left_over(
        &self,
        missing: &MissingKey<'a>,
        taken: &FxHashSet<&Name>,
        unexplained: usize,
    ) -> Option<Candidate<'a>> {
        let DriftFinder { workflow, log, .. } = self.finder;
        let words = self.words(&missing.read.name);
        let has_no_other_data = !self.consumers.contains(&workflow.step(missing.read.site.unit));
        let fits = |it: &Candidate| {
            if words.sounds_like_a_setting() && !missing.is_iterated() {
                let is_alike =
                    words.is_same_sort(self.words(it.name)) && it.value.objects().next().is_none();
                is_alike && !missing.guarded && unexplained == 1 && has_no_other_data
            } else if missing.is_looked_into() {
                let wrong_kind = if missing.is_iterated() { Kind::Record } else { Kind::List };
                let is_setting = it.value.objects().next().is_none()
                    && self.words(it.name).sounds_like_a_setting();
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
