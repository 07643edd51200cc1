//! Where a planner's queue and the flow disagree.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::{Planning, Queue, Queued};
use crate::flow::table::{Flow, NodeId};
use crate::types::wording::shorten;

/// The most names or edges that a list holds, so that a huge queue makes no huge event.
const MAX_LISTED: usize = 200;

/// The tasks and edges on which the planner and the flow disagree. An edge that the other side implies
/// is no disagreement.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GraphDiff {
    /// Tasks of the resolved flow that the queue lacks.
    pub tasks_only_in_flow: Vec<String>,
    /// Names in the queue that the planner was not offered.
    pub tasks_only_in_queue: Vec<String>,
    /// Order that the flow has and the queue lacks.
    pub edges_only_in_flow: Vec<Edge>,
    /// Order that the queue has and the flow lacks.
    pub edges_only_in_queue: Vec<Edge>,
}

/// One task waiting for another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// The task that waits.
    pub task: String,
    /// The task that it waits for.
    pub after: String,
}

/// The tasks that only one of the planner and the flow left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExclusionsDiffer {
    /// Resolved, and not queued. Those that are required run anyway.
    pub left_out_by_planner: Vec<String>,
    /// Queued, and dropped by their conditions. They do not run.
    pub left_out_by_flow: Vec<String>,
}

impl Planning<'_> {
    /// How a queue differs from the flow. Each part is `None` if it is empty.
    pub(crate) fn compare(
        self,
        entries: &[Queued],
    ) -> (Option<GraphDiff>, Option<ExclusionsDiffer>) {
        let queue = Queue::new(self.flow, entries);
        let names = |tasks: &mut dyn Iterator<Item = NodeId>| -> Vec<String> {
            tasks.take(MAX_LISTED).map(|task| self.name(task).to_owned()).collect()
        };
        let queued = self.flow.tasks().map(|(task, _)| task).filter(|&task| queue.holds(task));
        let exclusions = ExclusionsDiffer {
            left_out_by_planner: names(&mut self.offered().filter(|&task| !queue.holds(task))),
            left_out_by_flow: names(&mut queued.filter(|&task| self.resolved.is_dropped(task))),
        };

        let shared: Vec<_> = self.offered().filter(|&task| queue.holds(task)).collect();
        let by_flow = Order::of_flow(self.flow);
        let by_queue = Order::new(self.flow, |task| queue.before(task).collect());
        let unmatched = |direct: Vec<Vec<NodeId>>, other: &Order| -> Vec<Edge> {
            let edges = shared
                .iter()
                .zip(direct)
                .flat_map(|(&task, before)| before.into_iter().map(move |earlier| (task, earlier)));
            let edge = |(task, after)| Edge {
                task: self.name(task).into(),
                after: self.name(after).into(),
            };
            edges
                .filter(|&(task, after)| !other.holds(task, after))
                .take(MAX_LISTED)
                .map(edge)
                .collect()
        };
        let stated = |&task: &NodeId| {
            let before: BTreeSet<_> = queue.before(task).filter(|&t| self.is_offered(t)).collect();
            before.into_iter().collect()
        };
        let unknown: BTreeSet<_> = (entries.iter().map(|entry| &entry.task))
            .filter(|name| !queue.find(name).is_some_and(|task| self.is_offered(task)))
            .collect();
        let diff = GraphDiff {
            tasks_only_in_flow: exclusions.left_out_by_planner.clone(),
            tasks_only_in_queue: unknown
                .iter()
                .take(MAX_LISTED)
                .map(|name| shorten(name, 80))
                .collect(),
            edges_only_in_flow: unmatched(by_flow.direct(&shared), &by_queue),
            edges_only_in_queue: unmatched(shared.iter().map(stated).collect(), &by_flow),
        };
        (
            Some(diff).filter(|diff| *diff != GraphDiff::default()),
            Some(exclusions).filter(|exclusions| *exclusions != ExclusionsDiffer::default()),
        )
    }
}

/// For each of some tasks, the fewest of the others that it must wait for to keep the flow's order.
pub(super) fn direct_edges(flow: &Flow, tasks: &[NodeId]) -> Vec<Vec<NodeId>> {
    Order::of_flow(flow).direct(tasks)
}

/// Every task's ancestors. A queue may hold a cycle, so this assumes no order.
struct Order(Vec<FixedBitSet>);

impl Order {
    fn of_flow(flow: &Flow) -> Self {
        Self::new(flow, |task| flow.tasks_before(task).collect())
    }

    fn new(flow: &Flow, before: impl Fn(NodeId) -> Vec<NodeId>) -> Self {
        let mut rows = vec![FixedBitSet::with_capacity(flow.nodes.len()); flow.nodes.len()];
        for (task, _) in flow.tasks() {
            rows[task as usize].extend(before(task).into_iter().map(|earlier| earlier as usize));
        }
        for middle in 0..rows.len() {
            let beyond = rows[middle].clone();
            rows.iter_mut().filter(|row| row[middle]).for_each(|row| row.union_with(&beyond));
        }
        Self(rows)
    }

    fn holds(&self, task: NodeId, after: NodeId) -> bool {
        self.0[task as usize][after as usize]
    }

    fn direct(&self, tasks: &[NodeId]) -> Vec<Vec<NodeId>> {
        let direct = |&task: &NodeId| {
            let ancestors = tasks.iter().copied().filter(|&earlier| self.holds(task, earlier));
            let mut implied = FixedBitSet::with_capacity(self.0.len());
            ancestors.clone().for_each(|earlier| implied.union_with(&self.0[earlier as usize]));
            ancestors.filter(|&earlier| !implied[earlier as usize]).collect()
        };
        tasks.iter().map(direct).collect()
    }
}
