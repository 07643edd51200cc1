//! What the jobs take each record from outside for: the fields that they read, set or test.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::DriftFinder;
use super::names::Words;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::{JobId, Unit};
use crate::workflow_check::trace::{Access, Outside, Source, Use};

/// A record of which more fields than this are named is not compared.
pub(super) const MAX_FIELDS: usize = 200;

/// A payload or a reply that more than one job looks into, with the records that are nested in it.
#[derive(Default)]
pub(super) struct Document<'a> {
    pub records: Vec<Record<'a>>,
    /// How many of their fields one job tests and another uses.
    pub tested_and_used: usize,
    /// How many of them are [stray](Field::is_stray).
    pub strays: usize,
}

pub(super) struct Record<'a> {
    pub id: Outside,
    pub fields: Vec<Field<'a>>,
    /// How many of them are [stray](Field::is_stray), and how many [spare](Field::is_spare).
    pub strays: usize,
    pub spares: usize,
}

/// All that the jobs do with one field of a record.
pub(super) struct Field<'a> {
    pub name: &'a Name,
    pub uses: Vec<&'a Use>,
    pub words: Words,
    /// The steps that name it, in the order in which they were followed.
    pub steps: Vec<JobId>,
    /// Whether the job that checks the record names it, or the first to handle the record does.
    pub is_known: bool,
    /// Whether the job that checks the record tests it or sets it.
    pub is_vouched_for: bool,
    /// Whether that job tests that it is there, and nothing uses its value.
    pub is_only_tested: bool,
    /// Whether it is read, and no job sets it or allows for its absence.
    pub is_relied_on: bool,
}

impl Field<'_> {
    /// Of two names for one thing, the one that ranks higher is taken to be right.
    pub(super) fn rank(&self, position: usize) -> impl Ord + use<> {
        (self.is_vouched_for, self.steps.len(), Reverse(position))
    }

    /// Whether it is relied on without a check, and is nothing that a check would leave out.
    pub(super) fn is_stray(&self) -> bool {
        let is_metadata = self.name.starts_with(['_', '@', '#', '$']);
        self.is_relied_on && !self.is_known && !is_metadata && !self.words.sounds_optional()
    }

    /// Whether it is checked for a use that never comes.
    pub(super) fn is_spare(&self) -> bool {
        self.is_only_tested && !self.words.sounds_like_a_precondition()
    }

    /// Whether the job that first names `other` names this too, and so knows them for two things.
    pub(super) fn is_named_with(&self, other: &Self) -> bool {
        self.steps.iter().take(MAX_FIELDS).any(|step| *step == other.steps[0])
    }
}

impl Document<'_> {
    /// Whether a job tests nearly every field of `record` that the others use.
    pub(super) fn is_checked_thoroughly(&self, record: &Record) -> bool {
        self.tested_and_used >= 2 * record.strays.max(1)
    }

    /// Whether it tests several fields, and all that the others use but one.
    pub(super) fn has_one_stray(&self) -> bool {
        self.strays == 1 && self.tested_and_used >= 4
    }
}

impl<'a> DriftFinder<'a> {
    pub(super) fn shared_documents(&self) -> Vec<Document<'a>> {
        let traced = &self.log.traced;
        let mut first_users = vec![None; traced.len()];
        let mut is_shared = vec![false; traced.len()];
        for it in traced.iter().filter(|it| !matches!(it.source, Source::Absent(_))) {
            let (mut users, first) =
                (it.uses.iter().map(|used| used.site.unit), &mut first_users[it.root]);
            is_shared[it.root] |= users.any(|unit| *first.get_or_insert(unit) != unit);
        }
        let (mut documents, mut positions) = (Vec::new(), FxHashMap::default());
        for (id, root) in
            traced.iter().map(|it| it.root).enumerate().filter(|(_, root)| is_shared[*root])
        {
            let position = *positions.entry(root).or_insert_with(|| {
                documents.push(Document::default());
                documents.len() - 1
            });
            let document = &mut documents[position];
            for record in [false, true].map(|is_item| self.record(Outside { id, is_item })) {
                let Some(record) = record else { continue };
                let used =
                    record.fields.iter().filter(|it| it.is_vouched_for && it.steps.len() > 1);
                document.tested_and_used += used.count();
                document.strays += record.strays;
                document.records.push(record);
            }
        }
        documents
    }

    fn record(&self, id: Outside) -> Option<Record<'a>> {
        let first = self.log.uses_of(id).next()?.site.unit;
        let checker = self.later_checker(id).unwrap_or(first);
        let (mut uses, mut positions) = (Vec::<Vec<&Use>>::new(), FxHashMap::default());
        for used in self.log.uses_of(id) {
            let position = *positions.entry(&used.name).or_insert(uses.len());
            match uses.get_mut(position) {
                Some(own) => own.push(used),
                None if position == MAX_FIELDS => return None,
                None => uses.push(vec![used]),
            }
        }
        let fields: Vec<Field> =
            uses.into_iter().map(|uses| self.field(uses, first, checker)).collect();
        let strays = fields.iter().filter(|it| it.is_stray()).count();
        let spares = fields.iter().filter(|it| it.is_spare()).count();
        Some(Record { id, fields, strays, spares })
    }

    /// The first code to test a field of `record`, if it requires several. Otherwise the first code
    /// to handle the record is taken to be the one that checks it.
    fn later_checker(&self, record: Outside) -> Option<Unit> {
        let mut tests = self.log.uses_of(record).filter(|it| self.tests_presence(it));
        let test = tests.next()?;
        let own = tests.take_while(|it| it.site.unit == test.site.unit);
        let mut others = own.filter(|it| it.name != test.name && self.is_in_condition(it));
        others.nth(1).map(|_| test.site.unit)
    }

    fn field(&self, uses: Vec<&'a Use>, first: Unit, checker: Unit) -> Field<'a> {
        let mut steps: Vec<JobId> =
            uses.iter().map(|it| self.workflow.step(it.site.unit)).collect();
        steps.dedup();
        let checks = || uses.iter().filter(|it| it.site.unit == checker);
        let is_test = |it: &Use| self.tests_presence(it) || self.is_in_condition(it);
        let allows_absence = |it: &Use| {
            let read = it.read().map(|read| &self.log.reads[read]);
            read.is_none_or(|read| read.guarded || read.is_flag || read.has_fallback)
        };
        Field {
            name: &uses[0].name,
            words: Words::of(&uses[0].name),
            steps,
            is_known: uses[0].site.unit == first || checks().next().is_some(),
            is_vouched_for: checks().any(|it| is_test(it) || it.access == Access::Write),
            is_only_tested: checks().any(|it| self.tests_presence(it))
                && uses.iter().all(|it| it.site.unit == checker && is_test(it)),
            is_relied_on: !uses.iter().any(|it| allows_absence(it)),
            uses,
        }
    }

    fn tests_presence(&self, used: &Use) -> bool {
        used.access == Access::Check || used.read().is_some_and(|read| self.log.reads[read].guarded)
    }

    fn is_in_condition(&self, used: &Use) -> bool {
        used.access == Access::Check
            || used.read().is_some_and(|read| self.log.reads[read].in_condition)
    }
}
