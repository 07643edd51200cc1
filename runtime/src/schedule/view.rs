//! Questions about a run's state. Nothing here changes it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Ending, Scheduler, Skip, Stage, State, Ticket};
use crate::id::Pass;
use crate::resolve::Resolved;
use crate::table::{Flow, Kind, NodeId, Origin, Read, SlotId};
use crate::{Status, TaskId, TaskSummary};

impl Scheduler {
    pub fn flow(&self) -> &'static Flow {
        self.flow
    }

    pub(crate) fn resolved(&self) -> &Resolved {
        &self.resolved
    }

    pub fn id(&self, ticket: Ticket) -> TaskId {
        TaskId::new(self.node(ticket).name, self.passes(self.cell(ticket).scope))
    }

    fn passes(&self, scope: u32) -> Vec<Pass> {
        let pass = |scope| {
            let scope = self.scope(scope);
            Some(match self.node(scope.block?).kind {
                Kind::Repeat { .. } => Pass::Round(scope.pass + 1),
                _ => Pass::Item(scope.pass),
            })
        };
        let mut passes: Vec<_> = self.outwards(scope).map_while(pass).collect();
        passes.reverse();
        passes
    }

    pub(super) fn tickets(&self) -> impl Iterator<Item = Ticket> + use<> {
        (0..self.cells.len() as u32).map(Ticket)
    }

    pub fn ending(&self, ticket: Ticket) -> Option<&Ending> {
        match &self.cell(ticket).stage {
            Stage::Ended(ending) => Some(ending),
            Stage::Pending | Stage::Running | Stage::Waiting => None,
        }
    }

    pub fn attempts(&self, ticket: Ticket) -> u32 {
        self.cell(ticket).attempts
    }

    pub fn is_waiting(&self, ticket: Ticket) -> bool {
        matches!(self.cell(ticket).stage, Stage::Waiting)
    }

    pub fn is_planner(&self, ticket: Ticket) -> bool {
        self.node(ticket).task().is_some_and(|task| task.planner)
    }

    /// How many attempts are under way.
    pub fn running(&self) -> usize {
        self.running
    }

    /// What the run comes to if it goes no further.
    pub fn status(&self) -> Status {
        match self.scope(0) {
            root if root.open > 0 && self.waiting > 0 => Status::Waiting,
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
        let tasks = self.flow.tasks().filter(|_| !Arc::ptr_eq(&self.edges, &self.layout.edges));
        tasks.map(|(task, _)| (name(task), before(task))).collect()
    }

    /// What `--from` forgets: the tasks of each one's outermost block, and all that come after.
    pub fn onwards_from(&self, starts: &[NodeId]) -> Vec<&'static str> {
        let mut reached = vec![false; self.flow.nodes.len()];
        starts.iter().for_each(|&task| reached[self.flow.outermost(task) as usize] = true);
        for &node in &self.edges.order {
            reached[node as usize] |= self.edges.before(node).iter().any(|&n| reached[n as usize]);
        }
        let tasks = self.flow.tasks().filter(|&(id, _)| reached[self.flow.outermost(id) as usize]);
        tasks.map(|(id, _)| self.flow.node(id).name).collect()
    }

    /// Every task, in the order of the source. One in a block is there once per item or round, or just
    /// once if the block has had none.
    pub fn tasks(&self) -> Vec<TaskSummary> {
        let mut tasks = Vec::with_capacity(self.cells.len());
        self.list_scope(0, None, &mut tasks);
        tasks
    }

    /// The tasks that ended along with a block that had no item or round.
    pub fn unstarted(&self) -> Vec<TaskSummary> {
        let ended = self.tickets().filter(|&ticket| self.ending(ticket).is_some());
        let blocks = ended.filter(|&ticket| self.node(ticket).task().is_none());
        blocks.flat_map(|block| self.unstarted_in(block)).collect()
    }

    fn unstarted_in(&self, block: Ticket) -> Vec<TaskSummary> {
        if !self.passes_of(block).is_empty() {
            return Vec::new();
        }
        let ending = match self.ending(block) {
            Some(Ending::Done(_)) => Some(&Ending::Skipped(Skip::NoItems)),
            Some(Ending::Failed { .. }) => Some(&Ending::Unreached),
            other => other,
        };
        let cell = self.cell(block);
        let tasks = self.flow.tasks_in(cell.node).into_iter();
        tasks.map(|task| self.describe(task, cell.scope, ending)).collect()
    }

    fn passes_of(&self, block: Ticket) -> &[u32] {
        self.blocks.get(&block).map_or(&[], |block| &block.scopes)
    }

    fn list_scope(&self, scope: u32, block: Option<NodeId>, tasks: &mut Vec<TaskSummary>) {
        for &node in &self.layout.members(block).nodes {
            let ticket = self.member(scope, node);
            let is_task = self.flow.node(node).task().is_some();
            if !is_task {
                self.passes_of(ticket)
                    .iter()
                    .for_each(|&pass| self.list_scope(pass, Some(node), tasks));
                tasks.extend(self.unstarted_in(ticket));
            }
            if is_task || matches!(self.ending(ticket), Some(Ending::Failed { .. })) {
                tasks.push(self.summarize(ticket));
            }
        }
    }

    fn summarize(&self, ticket: Ticket) -> TaskSummary {
        let cell = self.cell(ticket);
        let mut task = self.describe(cell.node, cell.scope, self.ending(ticket));
        task.attempts = cell.attempts;
        match cell.stage {
            Stage::Running => task.state = State::Running,
            Stage::Waiting => {
                task.state = State::Waiting;
                task.waiting = cell.progress.as_ref().and_then(|progress| progress.wait.clone());
            }
            Stage::Pending | Stage::Ended(_) => {}
        }
        task
    }

    /// A dropped task is skipped from the start, though the scheduler passes it only in its turn.
    fn describe(&self, node: NodeId, scope: u32, ending: Option<&Ending>) -> TaskSummary {
        let dropped = self.flow.outwards(node).take_while(|&n| self.resolved.is_dropped(n)).last();
        let condition = dropped.and_then(|dropped| self.flow.node(dropped).when.as_ref());
        let skipped = condition.map(|when| Ending::Skipped(Skip::Condition(when.text.to_owned())));
        let id = TaskId::new(self.flow.node(node).name, self.passes(scope));
        TaskSummary::new(id, skipped.as_ref().or(ending))
    }
}
