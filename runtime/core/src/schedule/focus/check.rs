//! Refuses to run a task alone with values under which no run would come to it.

use std::sync::Arc;

use serde_json::Value;

use super::Focus;
use crate::flow::table::{Bound, Fact, Kind, NodeId, Origin, Read, Source};
use crate::flow::{Found, Known, Resolved};
use crate::types::{Iteration, SharedValue};

/// The last round that a task can be run alone in. Each round before it takes a little memory.
pub(super) const MAX_ROUND: u32 = 1_000_000;

impl Focus {
    /// Gives each read that needs no value its own, and refuses if the task would not run. What the task does
    /// not read could be anything, so a condition on that passes.
    pub fn complete(&mut self) -> Result<(), String> {
        let flow = self.params.flow();
        for (at, read) in Vec::from_iter(self.own_reads()) {
            let slot = flow.slot(read.slot());
            let empty = match (slot.origin, read) {
                _ if self.reads[at].is_some() => continue,
                (Origin::Rounds, _) => Value::Array(Vec::new()),
                (_, Read::Optional(_) | Read::Prev(_)) => continue,
                (Origin::Item, _) if (slot.codec.decode)(&Value::Null).is_ok() => Value::Null,
                _ => {
                    let (name, shape) = (slot.name, flow.contract(read.slot()).shown());
                    return Err(format!(
                        "`{}` reads `{name}`, so `values` needs it: {shape}",
                        self.id
                    ));
                }
            };
            self.reads[at] = Some(Arc::new(SharedValue::new(empty)));
        }
        let why = (self.other_argument())
            .or_else(|| self.false_condition())
            .or_else(|| self.blocks().find_map(|(block, at)| self.why_not_in(block, at)))
            .or_else(|| self.false_fact());
        why.map_or(Ok(()), |why| {
            Err(format!("`{}` would not run with these values: {why}", self.id))
        })
    }

    /// What is known of a slot, to the task and to the blocks around it.
    pub fn known(&self, read: Read) -> Known<'_> {
        let is_prev = |read| matches!(read, Read::Prev(_));
        let is_it = |own: &Read| own.slot() == read.slot() && is_prev(*own) == is_prev(read);
        let own = || self.reads.get(self.task().reads.iter().position(is_it)?);
        let value = self.params.values().get(read.slot() as usize).or_else(own);
        value.map_or(Found::Nothing, |value| value.as_deref().map(SharedValue::json).into())
    }

    fn other_argument(&self) -> Option<String> {
        self.call?.filled().find_map(|(slot, argument)| {
            let Source::Literal(literal) = argument.source else { return None };
            let given = self.params.values()[slot as usize].as_ref()?;
            (*given.json() != literal())
                .then(|| format!("its call passes `{}: {}`", argument.label(), argument.text))
        })
    }

    fn false_condition(&self) -> Option<String> {
        let flow = self.params.flow();
        let resolved = Resolved::new(flow, &self.params.known());
        let outwards = Vec::from_iter(flow.outwards(self.node));
        outwards.into_iter().rev().find_map(|node| {
            let when = flow.node(node).when.as_ref()?;
            let is_false = when.test.holds(&|read| self.known(read)) == Some(false);
            (is_false || resolved.is_dropped(node)).then(|| format!("`{}` is false", when.text))
        })
    }

    fn why_not_in(&self, block: NodeId, iteration: Iteration) -> Option<String> {
        let (flow, header) = (self.params.flow(), self.params.flow().node(block).name);
        match (&flow.node(block).kind, iteration) {
            (Kind::For { list, .. }, Iteration::Item(item)) => {
                let Found::Value(whole) = self.known(list.read) else { return None };
                let items = list.follow(whole).and_then(|list| Some(list.as_array()?.len()));
                (items.unwrap_or(0) <= item as usize)
                    .then(|| format!("`{header}` has no item {item}"))
            }
            (Kind::Repeat { rounds, until, .. }, Iteration::Round(round)) => {
                let most = match *rounds {
                    Bound::Fixed(most) => most.into(),
                    Bound::Given(slot) => {
                        self.params.values()[slot as usize].as_ref()?.json().as_u64()?
                    }
                };
                let last_round = |read: Read| match (read, self.known(Read::Prev(read.slot()))) {
                    (Read::Prev(_), _) => Found::Nothing,
                    _ if flow.slot(read.slot()).scope != Some(block) => self.known(read),
                    (_, Found::Absent) => Found::Nothing,
                    (_, known) => known,
                };
                if u64::from(round) > most.min(MAX_ROUND.into()) {
                    Some(format!("`{header}` has no round {round}"))
                } else if self.rounds_before(block) >= round {
                    Some(format!("it is given more earlier rounds than round {round} has"))
                } else {
                    (round > 1 && until.test.holds(&last_round) == Some(true))
                        .then(|| format!("`{}` held in the round before", until.text))
                }
            }
            _ => None,
        }
    }

    /// The build's proofs follow conditions through other tasks, and a prompt relies on what they find.
    fn false_fact(&self) -> Option<String> {
        let is_false = |fact: &&Fact| match self.known(fact.path().read) {
            Found::Value(value) => fact.distance(value) > 0,
            Found::Absent => matches!(fact, Fact::Has(_)),
            Found::Present | Found::Nothing => false,
        };
        let name = self.task().facts.iter().find(is_false)?.path().read.name(self.params.flow());
        Some(format!("the conditions of the tasks before it rule out such a `{name}`"))
    }
}
