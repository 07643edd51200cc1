//! Makes up values that satisfy a task's facts, since a dry run writes prompts that rely on them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use serde_json::Value;

use crate::flow::contract::{Schema, sample_by};
use crate::flow::table::{Fact, Flow, Path, Read, SlotId};
use crate::types::SharedValue;

impl Flow {
    /// `found`, or if a fact about this read does not hold of it, a sample of which they all do.
    pub(crate) fn satisfying(
        &self,
        read: Read,
        found: Option<Arc<SharedValue>>,
        facts: &[Fact],
    ) -> Option<Arc<SharedValue>> {
        let is_prev = |read| matches!(read, Read::Prev(_));
        let is_it = |other: Read| other.slot() == read.slot() && is_prev(other) == is_prev(read);
        let facts = || facts.iter().filter(|fact| is_it(fact.path().read));
        if found.is_none() && facts().all(|fact| matches!(fact, Fact::IsNot(..))) {
            return None;
        }
        self.closest(read, found, |value| facts().map(|fact| fact.distance(value)).sum())
    }

    /// The same for the list of a `for` or an argument, which must be there.
    pub(crate) fn having(
        &self,
        list: &Path,
        found: Option<Arc<SharedValue>>,
    ) -> Option<Arc<SharedValue>> {
        self.closest(list.read, found, |value| steps_left(list, value))
    }

    fn closest(
        &self,
        read: Read,
        found: Option<Arc<SharedValue>>,
        distance: impl Fn(&Value) -> usize,
    ) -> Option<Arc<SharedValue>> {
        let slot = read.slot();
        if found.as_ref().is_some_and(|it| distance(it.json()) == 0) {
            return found;
        }
        let sample = self.closest_sample(slot, &read.name(self), distance)?;
        Some(Arc::new(SharedValue::new(sample)))
    }

    /// Any value that a slot takes.
    pub(crate) fn sample(&self, slot: SlotId) -> Option<Arc<SharedValue>> {
        self.closest(Read::Plain(slot), None, |_| 0)
    }

    /// The sampler's choices are varied one at a time, from the outside in. An `extern` type has names in
    /// JSON that the flow does not know, so no choice can be aimed at.
    pub(super) fn closest_sample(
        &self,
        slot: SlotId,
        place: &str,
        distance: impl Fn(&Value) -> usize,
    ) -> Option<Value> {
        let sample = |choices: &[usize]| {
            let asked = RefCell::new(Vec::new());
            let choose = |ways| {
                asked.borrow_mut().push(ways);
                choices.get(asked.borrow().len() - 1).copied().unwrap_or(0)
            };
            let value = sample_by(Schema::root(&self.contract(slot).schema), place, &choose);
            (distance(&value), value, asked.into_inner())
        };
        let (mut choices, mut best) = (Vec::new(), sample(&[]));
        while let Some(&ways) = best.2.get(choices.len()).filter(|_| best.0 > 0) {
            let tries = (0..ways).map(|way| (way, sample(&[&choices[..], &[way]].concat())));
            let (way, closest) = tries.min_by_key(|(_, tried)| tried.0)?;
            choices.push(way);
            best = closest;
        }
        best.1.sort_all_objects();
        Some(best.1)
    }
}

impl Fact {
    pub(crate) fn path(&self) -> &Path {
        let (Self::Has(path) | Self::IsNot(path, _)) = self;
        path
    }

    /// 0 if it holds of this value, and otherwise more the further it is from holding.
    pub(crate) fn distance(&self, value: &Value) -> usize {
        match self {
            Self::Has(path) => steps_left(path, value),
            Self::IsNot(path, tags) => {
                path.follow(value).is_some_and(|found| tags.iter().any(|tag| *found == *tag)).into()
            }
        }
    }
}

fn steps_left(path: &Path, start: &Value) -> usize {
    let mut steps = path.steps.iter();
    match steps.try_fold(Cow::Borrowed(start), |value, step| step.take(value)) {
        Some(_) => 0,
        None => steps.len() + 1,
    }
}
