//! The right name at the wrong depth of outside data: `order.email` for `order.buyer.email`, or
//! `state.order.total` for `state.total`. Such a finding is only likely.

use std::cell::LazyCell;
use std::iter;

use rustc_hash::FxHashMap;

use super::names::{self, Words};
use super::outside::MAX_USES_SEARCHED;
use super::records::{Document, Field, Record};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::trace::{Outside, Read, Source, Use, Write};

/// No more fields of one name than this are compared, and no records further apart than this.
const MAX_NAMESAKES: usize = 20;
const MAX_LEVELS: usize = 2;

/// Where in one document the jobs agree that each field is.
pub(super) struct Places<'f, 'a> {
    finder: &'f DriftFinder<'a>,
    by_meaning: FxHashMap<String, Vec<(Outside, &'f Field<'a>)>>,
}

impl<'a> DriftFinder<'a> {
    pub(super) fn places<'f>(&'f self, document: &'f Document<'a>) -> Places<'f, 'a> {
        let mut places = Places { finder: self, by_meaning: FxHashMap::default() };
        for record in &document.records {
            for field in record.fields.iter().filter(|it| it.is_vouched_for || it.steps.len() > 1) {
                for meaning in places.meanings(record, field) {
                    places.by_meaning.entry(meaning).or_default().push((record.id, field));
                }
            }
        }
        places
    }

    /// The reads of a field that has the name of a key which was left for a later job, and which none reads.
    pub(super) fn keys_read_as_fields(&self) -> Vec<(&'a Read, Verdict)> {
        let claimed = LazyCell::new(|| self.claimed_keys());
        let mut doubted = Vec::new();
        for traced in self.log.traced.iter().filter(|it| !matches!(it.source, Source::Absent(_))) {
            let uses = || traced.uses.iter().take(MAX_USES_SEARCHED);
            for used in uses().filter(|it| !it.of_item) {
                if let Some(write) = self.key_named_as(used)
                    && let Some(read) = used.read().filter(|&it| !self.log.reads[it].has_fallback)
                    && !claimed.contains(&used.name)
                    && !uses().any(|it| it.name == used.name && it.site.unit == write.site.unit)
                {
                    doubted.push((read, self.explain_key(&used.name, write)));
                }
            }
        }
        self.unanimous_drift(doubted)
    }

    /// The same for any key, when no job has checked the field.
    pub(super) fn beside_the_record(&self, field: &Field) -> Option<Explanation> {
        let write = self.key_named_as(field.uses[0]).filter(|_| field.is_stray())?;
        Some(self.explain_key(field.name, write))
    }

    /// An earlier job's write of the key that has the name of this field.
    fn key_named_as(&self, used: &Use) -> Option<Write> {
        let input = used.input.filter(|_| self.log.writes.contains_key(&used.name))?;
        let write = self.heap[input].fields.get(&used.name)?.written?;
        (write.site.unit != used.site.unit && !names::is_commonplace(&used.name)).then_some(write)
    }

    fn explain_key(&self, name: &str, write: Write) -> Explanation {
        let path = format!("state.{name}");
        Explanation::likely(DriftKind::Key, format!("but `{name}` is a key of the state"))
            .relate([self.writing(write, &path)])
            .suggest(name, &path)
    }

    /// The name of the field that holds `record`, and the record which has that field.
    fn holder(&self, record: Outside) -> Option<(&'a Name, Outside)> {
        match &self.log.traced[record.id].source {
            Source::Part { name, of, .. } => Some((name, *of)),
            _ => None,
        }
    }

    fn is_inside(&self, inner: Outside, outer: Outside) -> bool {
        let holders = iter::successors(self.holder(inner), |&(_, it)| self.holder(it));
        holders.take(MAX_LEVELS).any(|(_, it)| it == outer)
    }
}

impl<'a> Places<'_, 'a> {
    /// Explains the reads of `field`, if an earlier job has it in another record of the document.
    pub(super) fn elsewhere(&self, record: &Record, field: &Field) -> Option<Explanation> {
        let finder = self.finder;
        let namesakes = self.meanings(record, field).filter_map(|it| self.by_meaning.get(&it));
        let &(place, rival) =
            namesakes.flatten().take(MAX_NAMESAKES).find(|&&(place, rival)| {
                let is_nested =
                    finder.is_inside(place, record.id) || finder.is_inside(record.id, place);
                // Records at every depth have a `name`, and two side by side may well be alike.
                let is_telling =
                    rival.is_spare() || (is_nested && !names::is_commonplace(field.name));
                place != record.id
                    && is_telling
                    && !field.words.is_bare_id()
                    && (rival.is_vouched_for || field.steps.len() == 1)
                    && !field.is_named_with(rival)
                    && !rival.is_named_with(field)
                    && finder.workflow.follows(field.uses[0].site.unit, rival.steps[0])
            })?;
        let (site, label) = finder.naming(rival);
        let (step, name) = (finder.step(site.unit), rival.name);
        let there = match finder.holder(place).filter(|_| !finder.is_inside(record.id, place)) {
            Some((holder, _)) => format!("under `{holder}`"),
            None => "further up".to_owned(),
        };
        let fault = format!("but `{step}` takes `{name}` to be {there}");
        let explanation = Explanation::likely(DriftKind::Field, fault).relate([(site, label)]);
        Some(Explanation { nearest: Some(name.clone()), ..explanation })
    }

    /// What its name means, alone and after its holder's: `buyer.email` may be read as `buyerEmail`.
    fn meanings(&self, record: &Record, field: &Field) -> impl Iterator<Item = String> + use<> {
        let holder = self.finder.holder(record.id);
        let joined = holder.map(|(holder, _)| Words::of(&format!("{holder} {}", field.name)));
        iter::once(field.words.meaning()).chain(joined.map(|it| it.meaning()))
    }
}
