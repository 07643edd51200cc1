//! Keeps what a person has answered a task in one round of a `repeat`, for that task's later rounds.

use serde::{Deserialize, Serialize};

use super::{Answered, InstanceId, Scheduler};
use crate::flow::table::Kind;
use crate::types::TaskId;

/// An answer that a task was given in an earlier round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EarlierAnswer {
    /// The task, in that round.
    pub asker: TaskId,
    /// Empty if they may hold a stranger's text, and the task is now clean.
    pub questions: Vec<String>,
    /// The answer.
    pub answer: String,
}

impl Scheduler {
    /// Drops the progress of a task that is ending, but for its questions and answers.
    pub(super) fn keep_dialogue(&mut self, instance: InstanceId) {
        let progress = self.instance_mut(instance).progress.take();
        let dialogue = progress.map(|it| it.dialogue).unwrap_or_default();
        if !dialogue.is_empty() && self.block_around(instance).is_some() {
            self.dialogues.push((instance, dialogue));
        }
    }

    /// Oldest first, in an order that does not depend on timing.
    pub(super) fn earlier_answers(&self, instance: InstanceId) -> Vec<EarlierAnswer> {
        let earlier = self.dialogues.iter().filter(|(it, _)| self.is_earlier_round(*it, instance));
        let mut earlier = Vec::from_iter(earlier);
        earlier.sort_by_cached_key(|(asker, _)| self.sort_key(*asker));
        let of_task = |(asker, dialogue): &(InstanceId, Vec<Answered>)| {
            let is_shown = self.instance(instance).is_tainted || !self.instance(*asker).is_tainted;
            Vec::from_iter(dialogue.iter().map(|turn| EarlierAnswer {
                asker: self.id(*asker),
                questions: if is_shown { turn.questions.clone() } else { Vec::new() },
                answer: turn.answer.clone(),
            }))
        };
        earlier.into_iter().flat_map(of_task).collect()
    }

    /// Whether the two are one task, and the nearest block that holds both is a `repeat` that did `a` first.
    fn is_earlier_round(&self, a: InstanceId, b: InstanceId) -> bool {
        let scope = |instance| self.scope(self.instance(instance).scope);
        if self.instance(a).node != self.instance(b).node {
            return false;
        }
        let mut outwards = self.with_blocks(a).map(scope).zip(self.with_blocks(b).map(scope));
        outwards.find(|(a, b)| a.block == b.block).is_some_and(|(a, b)| {
            a.iteration < b.iteration
                && a.block.is_some_and(|it| matches!(self.node(it).kind, Kind::Repeat { .. }))
        })
    }
}
