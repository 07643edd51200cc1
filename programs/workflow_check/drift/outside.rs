//! Field drift in a record that is stored as it came. Nothing shows which fields it has, but two
//! jobs that call one thing by two names cannot both be right. Such a finding is only likely.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Kinship, Words};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::project::JobId;
use crate::workflow_check::trace::{Access, Outcome, Read, ReadId, Source, Use};

/// A record of which more fields than this are named is not compared.
const MAX_FIELDS: usize = 200;
/// No more uses of one record than this are searched for a name.
pub(super) const MAX_USES_SEARCHED: usize = 500;

/// All that the jobs do with one field of a record.
struct Field<'a> {
    uses: Vec<&'a Use>,
    words: Words,
    /// The steps that name it, in the order in which they were followed.
    steps: Vec<JobId>,
    /// Whether the first step to handle the record tests it or sets it.
    is_vouched_for: bool,
    /// Whether that step tests it, and nothing uses its value.
    is_only_tested: bool,
    /// Whether some read does not allow for its absence.
    is_relied_on: bool,
}

impl Field<'_> {
    /// Of two names for one thing, the one that ranks higher is taken to be right.
    fn rank(&self, position: usize) -> impl Ord + use<> {
        (self.is_vouched_for, self.steps.len(), Reverse(position))
    }
}

impl<'a> DriftFinder<'a> {
    pub(super) fn fields_from_outside(&self) -> Vec<(&'a Read, Verdict)> {
        let mut doubted = Vec::new();
        for traced in self.log.traced.iter().filter(|it| !matches!(it.source, Source::Absent(_))) {
            if traced.uses.iter().any(|it| it.site.unit != traced.uses[0].site.unit) {
                for of_item in [false, true] {
                    let fields =
                        self.fields_named(traced.uses.iter().filter(|it| it.of_item == of_item));
                    doubted.extend(self.doubted(&fields));
                }
            }
        }
        let doubted = self.unanimous(doubted).into_iter();
        doubted.map(|(read, explanation)| (read, Verdict::Drift(explanation))).collect()
    }

    /// A value may be any of several records. A read of it is drift only if it is so for each, and
    /// no other pass through its code finds the name.
    pub(super) fn unanimous(
        &self,
        doubted: Vec<(ReadId, Explanation)>,
    ) -> Vec<(&'a Read, Explanation)> {
        if doubted.is_empty() {
            return Vec::new();
        }
        let mut undoubted = vec![0_usize; self.log.reads.len()];
        let uses = self.log.traced.iter().flat_map(|traced| &traced.uses);
        uses.filter_map(Use::read).for_each(|read| undoubted[read] += 1);
        doubted.iter().for_each(|(read, _)| undoubted[*read] -= 1);
        let unknown =
            self.reads.iter().filter(|read| matches!(read.outcome, Outcome::Unchecked(_)));
        let unknown: FxHashSet<_> = unknown.map(|read| (read.site, &read.name)).collect();
        let agreed = doubted.into_iter().filter(|(read, _)| undoubted[*read] == 0);
        agreed
            .map(|(read, explanation)| (&self.log.reads[read], explanation))
            .filter(|(read, _)| unknown.contains(&(read.site, &read.name)))
            .collect()
    }

    fn fields_named(&self, uses: impl Iterator<Item = &'a Use>) -> Vec<Field<'a>> {
        let (mut fields, mut positions, mut first_unit) = (Vec::new(), FxHashMap::default(), None);
        for used in uses {
            let position = *positions.entry(&used.name).or_insert(fields.len());
            if position == MAX_FIELDS {
                return Vec::new();
            }
            if position == fields.len() {
                fields.push(Field {
                    uses: Vec::new(),
                    words: Words::of(&used.name),
                    steps: Vec::new(),
                    is_vouched_for: false,
                    is_only_tested: true,
                    is_relied_on: false,
                });
            }
            let field = &mut fields[position];
            let is_first = *first_unit.get_or_insert(used.site.unit) == used.site.unit;
            let is_test = used.access == Access::Check
                || used.read().is_some_and(|read| self.log.reads[read].guarded);
            field.is_vouched_for |= is_first && (is_test || used.access == Access::Write);
            field.is_only_tested &= is_first && is_test;
            field.is_relied_on |= !is_test && used.access != Access::Write;
            let step = self.workflow.step(used.site.unit);
            if field.steps.last() != Some(&step) {
                field.steps.push(step);
            }
            field.uses.push(used);
        }
        fields
    }

    fn doubted(&self, fields: &[Field<'a>]) -> Vec<(ReadId, Explanation)> {
        let mut doubted = Vec::new();
        for (position, field) in fields.iter().enumerate().filter(|(_, it)| !it.is_vouched_for) {
            let rivals =
                fields.iter().enumerate().filter(|(at, it)| it.rank(*at) > field.rank(position));
            let rivals = rivals.map(|(_, rival)| (field.words.kinship(&rival.words), rival));
            let rivals =
                rivals.filter(|&(kinship, rival)| is_in_place_of(field, rival, kinship, fields));
            let Some((kinship, rival)) = rivals.rev().max_by_key(|(kinship, _)| *kinship) else {
                continue;
            };
            let reads = field.uses.iter().filter_map(|it| it.read());
            let reads = reads.filter(|&read| !self.log.reads[read].has_fallback);
            doubted.extend(reads.map(|read| (read, self.explain_rival(rival, kinship))));
        }
        doubted
    }

    fn explain_rival(&self, rival: &Field, kinship: Kinship) -> Explanation {
        let Use { name, site, access, .. } = rival.uses[0];
        let step = self.step(site.unit);
        let verb = match access {
            Access::Write => "sets",
            _ if rival.is_vouched_for => "checks",
            _ => "reads",
        };
        if kinship == Kinship::None {
            let fault = format!("which is not among the fields that `{step}` checks");
            return Explanation::likely(DriftKind::Field, fault)
                .relate([(*site, format!("`{step}` checks the record here"))])
                .help("the record is stored as it came; see which fields it really has");
        }
        Explanation::likely(
            DriftKind::Field,
            format!("but `{step}` takes the same record to have `{name}`"),
        )
        .relate([(*site, format!("`{step}` {verb} `{name}` here"))])
        .suggest(name, name)
    }
}

/// Whether `field` seems to be read in place of `rival`. The less alike their names, the more else must show it.
fn is_in_place_of(field: &Field, rival: &Field, kinship: Kinship, all: &[Field]) -> bool {
    if kinship < Kinship::Akin && !rival.is_only_tested {
        return false;
    }
    // The job that first names the one knows of both, so the record may have both.
    if field.steps.contains(&rival.steps[0]) {
        return false;
    }
    // A job that tests every field that the others use, but for one or two.
    let is_thorough = |ratio: usize| {
        let untested =
            all.iter().filter(|it| it.is_relied_on && it.steps[0] != rival.steps[0]).count();
        let tested = all.iter().filter(|it| it.is_vouched_for && it.steps.len() > 1).count();
        let spare = all.iter().filter(|it| it.is_only_tested).count();
        field.is_relied_on && untested <= spare.min(2) && tested >= ratio * untested
    };
    match kinship {
        Kinship::Respelt | Kinship::SameSubject => true,
        Kinship::Akin => !rival.steps.iter().take(MAX_FIELDS).any(|step| field.steps[0] == *step),
        Kinship::SameSort => is_thorough(2),
        Kinship::None => is_thorough(3),
    }
}
