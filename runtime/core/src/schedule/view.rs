//! Questions about a run's state. Nothing here changes it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::activation::Activation;
use super::{InstanceId, Phase, Scheduler, Scope, Skip, TaskResult, summarize};
use crate::flow::table::{Flow, Kind, NodeId, Origin, Read, SlotId};
use crate::types::{Iteration, Redactor, SharedValue, State, Status, TaskId, TaskSummary};

/// A task, and its result if it has one.
type Listed<'a> = (TaskId, Option<Cow<'a, TaskResult>>);

impl Scheduler {
    /// The run's own flow.
    pub fn flow(&self) -> &'static Flow {
        self.activations[0].flow
    }

    /// An instance's name, with its items and rounds and the calls that it is in.
    pub fn id(&self, instance: InstanceId) -> TaskId {
        self.id_in(self.instance(instance).scope, self.node(instance).name)
    }

    fn id_in(&self, scope: u32, name: &'static str) -> TaskId {
        let caller = self.activation_of(scope).call.as_ref().map(|call| call.id.clone());
        TaskId::new(name, self.iterations(scope)).within(caller)
    }

    fn iterations(&self, scope: u32) -> Vec<Iteration> {
        let iteration = |scope| {
            let scope = self.scope(scope);
            Some(match self.node(scope.block?).kind {
                Kind::Repeat { .. } => Iteration::Round(scope.iteration + 1),
                _ => Iteration::Item(scope.iteration),
            })
        };
        let mut iterations = Vec::with_capacity(self.outwards(scope).count() - 1);
        iterations.extend(self.outwards(scope).map_while(iteration));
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
            _ => None,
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

    /// Whether an instance is the planner of the run's own flow.
    pub fn is_planner(&self, instance: InstanceId) -> bool {
        self.node(instance).task().is_some_and(|task| task.planner)
            && self.caller(instance).is_none()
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
        if let Some(ended) = self.focused_status() {
            return ended;
        }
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

    /// What a key outside any block has come to, unless an owner may yet make it.
    pub fn settled(&self, key: SlotId) -> Option<Option<&Arc<SharedValue>>> {
        let owners = &self.flow().index().owners[key as usize];
        let has_ended = |&owner| self.result(self.member(0, owner)).is_some();
        let value = self.read(0, Read::Optional(key));
        (value.is_some() || owners.iter().all(has_ended)).then_some(value)
    }

    /// The paths of the tasks that cannot run again in this invocation, in any item or round.
    pub fn ended_paths(&self) -> HashSet<String> {
        let (mut ended, mut scopes) = (Vec::new(), vec![(0, String::new())]);
        while let Some((scope, prefix)) = scopes.pop() {
            let flow = self.activation_of(scope).flow;
            for instance in self.members(scope) {
                if self.result(instance).is_some() {
                    let tasks = flow.tasks_in(self.instance(instance).node).into_iter();
                    tasks.for_each(|task| flow.list_task(task, &prefix, &mut ended));
                } else if let Some(callee) = self.callee(instance) {
                    scopes.push((callee.scope, format!("{prefix}{}/", self.node(instance).name)));
                }
            }
        }
        ended.into_iter().map(|task| task.path).collect()
    }

    /// Each key outside any block that has a value.
    pub fn values(&self) -> Map<String, Value> {
        let named = |(key, value): (_, &Arc<SharedValue>)| {
            (self.flow().slot(key).name.to_owned(), value.json().clone())
        };
        self.focused_values().unwrap_or_else(|| self.made().map(named).collect())
    }

    /// The same by slot.
    pub fn made(&self) -> impl Iterator<Item = (SlotId, &Arc<SharedValue>)> {
        (0..)
            .zip(self.flow().slots)
            .filter(|(_, slot)| slot.origin == Origin::Key && slot.scope.is_none())
            .filter_map(|(id, _)| Some((id, self.read(0, Read::Optional(id))?)))
    }

    /// The tasks that each task waits for, once a planner's edges have replaced the flow's.
    pub(crate) fn rewired(&self) -> BTreeMap<String, BTreeSet<String>> {
        let Activation { flow, edges, index, .. } = &self.activations[0];
        let name = |node| flow.node(node).name.to_owned();
        let before = |task| flow.tasks_before_by(edges, task).map(name).collect();
        let tasks = flow.tasks().filter(|_| !Arc::ptr_eq(edges, &index.edges));
        tasks.map(|(task, _)| (name(task), before(task))).collect()
    }

    /// Every task, in the order of the source. One in a block is there once per item or round, or just
    /// once if the block has had none. A call that has begun is followed by its own tasks.
    pub fn tasks(&self) -> Vec<TaskSummary> {
        let mut tasks = Vec::with_capacity(self.instances.len());
        match &self.focused {
            Some(focused) => self.list_members([focused.instance], &mut tasks),
            None => self.list_scope(0, &mut tasks),
        }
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
        let tasks = self.flow_of(block).tasks_in(state.node).into_iter();
        tasks.map(|task| self.describe(task, state.scope, result)).collect()
    }

    pub(super) fn scopes_of(&self, block: InstanceId) -> &[u32] {
        self.blocks.get(&block).map_or(&[], |block| &block.scopes)
    }

    /// The tasks and blocks of a scope, in the order of the source.
    pub(super) fn members(&self, scope: u32) -> impl Iterator<Item = InstanceId> + use<> {
        let &Scope { block, first_instance: first, .. } = self.scope(scope);
        let block = block.map(|block| self.instance(block).node);
        let count = self.activation_of(scope).index.members(block).nodes.len() as u32;
        (first..first + count).map(InstanceId)
    }

    fn list_scope(&self, scope: u32, tasks: &mut Vec<TaskSummary>) {
        self.list_members(self.members(scope), tasks);
    }

    fn list_members(
        &self,
        members: impl IntoIterator<Item = InstanceId>,
        tasks: &mut Vec<TaskSummary>,
    ) {
        for instance in members {
            let is_task = self.node(instance).task().is_some();
            if !is_task {
                self.scopes_of(instance).iter().for_each(|&inner| self.list_scope(inner, tasks));
                let unstarted = self.unstarted_in(instance).into_iter();
                tasks.extend(unstarted.map(|(id, result)| summarize(id, result.as_deref())));
            }
            if is_task || matches!(self.result(instance), Some(TaskResult::Failed { .. })) {
                tasks.push(self.summarize(instance));
            }
            if let Some(callee) = self.callee(instance) {
                let first = tasks.len();
                self.list_scope(callee.scope, tasks);
                let (before, inside) = tasks.split_at_mut(first);
                before[first - 1].follow_tasks(inside.iter());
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
            Phase::Pending | Phase::BackingOff | Phase::Calling | Phase::Ended(_) => {}
        }
        task
    }

    /// A dropped task is skipped from the start, though the scheduler passes it only in its turn.
    fn describe<'a>(&self, node: NodeId, scope: u32, result: Option<&'a TaskResult>) -> Listed<'a> {
        let Activation { flow, resolved, .. } = self.activation_of(scope);
        let dropped = flow.outwards(node).take_while(|&n| resolved.is_dropped(n)).last();
        let condition = dropped.and_then(|dropped| flow.node(dropped).when.as_ref());
        let skipped =
            condition.map(|when| TaskResult::Skipped(Skip::Condition(when.text.to_owned())));
        let id = self.id_in(scope, flow.node(node).name);
        (id, skipped.map(Cow::Owned).or(result.map(Cow::Borrowed)))
    }
}
