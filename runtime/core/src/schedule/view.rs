//! Questions about a run's state. Nothing here changes it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{InstanceId, Phase, Scheduler, Skip, TaskResult, summarize};
use crate::flow::table::{Flow, Kind, NodeId, Origin, Read, SlotId};
use crate::types::{Iteration, Redactor, State, Status, TaskId, TaskSummary};

/// A task, and its result if it has one.
type Listed<'a> = (TaskId, Option<Cow<'a, TaskResult>>);

impl Scheduler {
    /// The flow.
    pub fn flow(&self) -> &'static Flow {
        self.flow
    }

    /// An instance's name, with its items and rounds.
    pub fn id(&self, instance: InstanceId) -> TaskId {
        TaskId::new(self.node(instance).name, self.iterations(self.instance(instance).scope))
    }

    fn iterations(&self, scope: u32) -> Vec<Iteration> {
        let iteration = |scope| {
            let scope = self.scope(scope);
            Some(match self.node(scope.block?).kind {
                Kind::Repeat { .. } => Iteration::Round(scope.iteration + 1),
                _ => Iteration::Item(scope.iteration),
            })
        };
        let mut iterations: Vec<_> = self.outwards(scope).map_while(iteration).collect();
        iterations.reverse();
        iterations
    }

    pub(super) fn instance_ids(&self) -> impl Iterator<Item = InstanceId> + use<> {
        (0..self.instances.len() as u32).map(InstanceId)
    }

    /// How an instance ended, if it has.
    pub fn result(&self, instance: InstanceId) -> Option<&TaskResult> {
        match &self.instance(instance).phase {
            Phase::Ended(result) => Some(result),
            Phase::Pending | Phase::Running | Phase::Waiting | Phase::BackingOff => None,
        }
    }

    /// How many attempts were started, over all invocations.
    pub fn attempts(&self, instance: InstanceId) -> u32 {
        self.instance(instance).attempts
    }

    /// Whether an instance waits for a person.
    pub fn is_waiting(&self, instance: InstanceId) -> bool {
        matches!(self.instance(instance).phase, Phase::Waiting)
    }

    /// Whether an instance is the planner.
    pub fn is_planner(&self, instance: InstanceId) -> bool {
        self.node(instance).task().is_some_and(|task| task.planner)
    }

    /// How many attempts are under way.
    pub fn running(&self) -> usize {
        self.running
    }

    /// How many tasks wait for their `backoff` to pass.
    pub fn backing_off(&self) -> usize {
        self.backing_off
    }

    /// Removes the run's secrets from a text.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// The run's status if it goes no further.
    pub fn status(&self) -> Status {
        match self.scope(0) {
            root if root.open > 0 && !self.waiting.is_empty() => Status::Waiting,
            root if root.open > 0 => Status::Interrupted,
            root if root.failed => Status::Failed,
            _ => Status::Done,
        }
    }

    /// The value of a slot outside any block.
    pub fn value(&self, slot: SlotId) -> Option<&Value> {
        self.read(0, Read::Optional(slot)).map(|value| value.json())
    }

    /// Each key outside any block that has a value.
    pub fn values(&self) -> Map<String, Value> {
        (0..)
            .zip(self.flow.slots)
            .filter(|(_, slot)| slot.origin == Origin::Key && slot.scope.is_none())
            .filter_map(|(id, slot)| Some((slot.name.to_owned(), self.value(id)?.clone())))
            .collect()
    }

    /// The tasks that each task waits for, once a planner's edges have replaced the flow's.
    pub(crate) fn rewired(&self) -> BTreeMap<String, BTreeSet<String>> {
        let name = |node| self.flow.node(node).name.to_owned();
        let before = |task| self.flow.tasks_before_by(&self.edges, task).map(name).collect();
        let tasks = self.flow.tasks().filter(|_| !Arc::ptr_eq(&self.edges, &self.index.edges));
        tasks.map(|(task, _)| (name(task), before(task))).collect()
    }

    /// Every task, in the order of the source. One in a block is there once per item or round, or just
    /// once if the block has had none.
    pub fn tasks(&self) -> Vec<TaskSummary> {
        let mut tasks = Vec::with_capacity(self.instances.len());
        self.list_scope(0, None, &mut tasks);
        tasks
    }

    /// The tasks that ended along with a block that had no item or round.
    pub(crate) fn unstarted(&self) -> Vec<Listed<'_>> {
        let ended = self.instance_ids().filter(|&instance| self.result(instance).is_some());
        let blocks = ended.filter(|&instance| self.node(instance).task().is_none());
        blocks.flat_map(|block| self.unstarted_in(block)).collect()
    }

    fn unstarted_in(&self, block: InstanceId) -> Vec<Listed<'_>> {
        if !self.scopes_of(block).is_empty() {
            return Vec::new();
        }
        let result = match self.result(block) {
            Some(TaskResult::Done(_)) => Some(&TaskResult::Skipped(Skip::NoItems)),
            Some(TaskResult::Failed { .. }) => Some(&TaskResult::Unreached),
            other => other,
        };
        let state = self.instance(block);
        let tasks = self.flow.tasks_in(state.node).into_iter();
        tasks.map(|task| self.describe(task, state.scope, result)).collect()
    }

    fn scopes_of(&self, block: InstanceId) -> &[u32] {
        self.blocks.get(&block).map_or(&[], |block| &block.scopes)
    }

    fn list_scope(&self, scope: u32, block: Option<NodeId>, tasks: &mut Vec<TaskSummary>) {
        for &node in &self.index.members(block).nodes {
            let instance = self.member(scope, node);
            let is_task = self.flow.node(node).task().is_some();
            if !is_task {
                self.scopes_of(instance)
                    .iter()
                    .for_each(|&inner| self.list_scope(inner, Some(node), tasks));
                let unstarted = self.unstarted_in(instance).into_iter();
                tasks.extend(unstarted.map(|(id, result)| summarize(id, result.as_deref())));
            }
            if is_task || matches!(self.result(instance), Some(TaskResult::Failed { .. })) {
                tasks.push(self.summarize(instance));
            }
        }
    }

    fn summarize(&self, instance: InstanceId) -> TaskSummary {
        let state = self.instance(instance);
        let (id, result) = self.describe(state.node, state.scope, self.result(instance));
        let mut task = summarize(id, result.as_deref());
        task.attempts = state.attempts;
        match state.phase {
            Phase::Running => task.state = State::Running,
            Phase::Waiting => {
                task.state = State::Waiting;
                task.waiting = state.progress.as_ref().and_then(|progress| progress.wait.clone());
            }
            Phase::Pending | Phase::BackingOff | Phase::Ended(_) => {}
        }
        task
    }

    /// A dropped task is skipped from the start, though the scheduler passes it only in its turn.
    fn describe<'a>(&self, node: NodeId, scope: u32, result: Option<&'a TaskResult>) -> Listed<'a> {
        let dropped = self.flow.outwards(node).take_while(|&n| self.resolved.is_dropped(n)).last();
        let condition = dropped.and_then(|dropped| self.flow.node(dropped).when.as_ref());
        let skipped =
            condition.map(|when| TaskResult::Skipped(Skip::Condition(when.text.to_owned())));
        let id = TaskId::new(self.flow.node(node).name, self.iterations(scope));
        (id, skipped.map(Cow::Owned).or(result.map(Cow::Borrowed)))
    }
}
