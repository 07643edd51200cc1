//! A planner's queue: what it is offered, what is wrong with a queue, and what a queue changes.

mod compare;

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::compare::{Edge, ExclusionsDiffer, GraphDiff};
use crate::flow::table::{Flow, NodeId, Task};
use crate::flow::{Edges, Resolved};
use crate::types::wording;

/// The most faults of one queue that are sent back.
const MAX_FAULTS: usize = 30;

/// Whose edges a run with a planner follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GraphMode {
    /// The flow's. The planner gives notes, and may leave out optional tasks.
    #[default]
    Typed,
    /// The planner's, in place of the flow's `after` edges. The edges that the proofs rest on stay.
    Planner,
}

/// One entry of a queue, as the planner wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Queued {
    /// The task's name.
    pub task: String,
    /// The names of the tasks that it waits for.
    #[serde(default, deserialize_with = "null_as_default")]
    pub after: Vec<String>,
    /// A note for the task's agent.
    #[serde(default, deserialize_with = "null_as_default")]
    pub note: String,
}

fn null_as_default<'de, D, T>(from: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// What a queue does to a run.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) notes: HashMap<NodeId, String>,
    /// Optional tasks that the queue does not hold, in order.
    pub(crate) left_out: Vec<NodeId>,
    /// The edges to follow, if not the flow's.
    pub(crate) edges: Option<Arc<Edges>>,
}

/// The resolved flow that a planner plans.
#[derive(Clone, Copy)]
pub struct Planning<'a> {
    /// The flow.
    pub flow: &'a Flow,
    /// Which of its tasks are dropped.
    pub resolved: &'a Resolved,
    /// Whose edges are followed, if there is a planner.
    pub mode: GraphMode,
}

/// A queue with its names looked up.
struct Queue<'q> {
    tasks: HashMap<&'static str, NodeId>,
    /// The first entry for each task that it names.
    entries: HashMap<NodeId, &'q Queued>,
}

impl<'q> Queue<'q> {
    fn new(flow: &Flow, queue: &'q [Queued]) -> Self {
        let tasks = flow.tasks().map(|(id, _)| (flow.node(id).name, id)).collect();
        let mut this = Self { tasks, entries: HashMap::new() };
        for entry in queue {
            if let Some(task) = this.find(&entry.task) {
                this.entries.entry(task).or_insert(entry);
            }
        }
        this
    }

    fn find(&self, name: &str) -> Option<NodeId> {
        self.tasks.get(name.trim().replace('_', "-").as_str()).copied()
    }

    fn holds(&self, task: NodeId) -> bool {
        self.entries.contains_key(&task)
    }

    /// The queued tasks that the planner put before this one.
    fn before(&self, task: NodeId) -> impl Iterator<Item = NodeId> {
        let names = self.entries.get(&task).into_iter().flat_map(|entry| &entry.after);
        names.filter_map(|name| self.find(name)).filter(|&earlier| self.holds(earlier))
    }
}

impl<'a> Planning<'a> {
    pub(crate) fn name(self, node: NodeId) -> &'static str {
        self.flow.node(node).name
    }

    fn is(self, node: NodeId, test: impl Fn(&Task) -> bool) -> bool {
        self.flow.node(node).task().is_some_and(test)
    }

    fn is_offered(self, node: NodeId) -> bool {
        !self.resolved.is_dropped(node) && self.is(node, |task| !task.planner && !task.seeded)
    }

    /// The tasks that a queue may hold.
    pub(crate) fn offered(self) -> impl Iterator<Item = NodeId> + use<'a> {
        self.flow.tasks().map(|(id, _)| id).filter(move |&id| self.is_offered(id))
    }

    /// The queue that agrees with the flow.
    pub fn own_queue(self) -> Vec<Queued> {
        let offered: Vec<_> = self.offered().collect();
        let direct = compare::direct_edges(self.flow, &offered);
        let entry = |(&task, before): (&NodeId, Vec<NodeId>)| Queued {
            task: self.name(task).to_owned(),
            after: before.into_iter().map(|earlier| self.name(earlier).to_owned()).collect(),
            note: String::new(),
        };
        offered.iter().zip(direct).map(entry).collect()
    }

    /// Gives the flow's order to a queue that states none. In typed mode the planner is not asked for one,
    /// and its silence is no disagreement.
    pub(crate) fn assume_order(self, entries: &mut [Queued]) {
        if self.mode != GraphMode::Typed {
            return;
        }
        let queue = Queue::new(self.flow, entries);
        let queued = Vec::from_iter(self.offered().filter(|&task| queue.holds(task)));
        let named = Vec::from_iter(entries.iter().map(|entry| queue.find(&entry.task)));
        let direct = compare::direct_edges(self.flow, &queued);
        let mut direct: HashMap<_, _> = queued.into_iter().zip(direct).collect();
        for (entry, task) in entries.iter_mut().zip(named) {
            let before = task.and_then(|task| direct.remove(&task)).unwrap_or_default();
            entry.after = before.into_iter().map(|task| self.name(task).to_owned()).collect();
        }
    }

    /// Why a queue cannot be followed. In typed mode it is corrected instead, and has no faults.
    pub(crate) fn faults(self, entries: &[Queued]) -> Vec<String> {
        if self.mode == GraphMode::Typed {
            return Vec::new();
        }
        let queue = Queue::new(self.flow, entries);
        let of_entries = entries.iter().enumerate().flat_map(|(index, entry)| {
            let of_task = self.fault_of_task(&queue, entry).map(|fault| ("task", fault));
            let of_edges = entry.after.iter().filter_map(|name| self.fault_of_edge(&queue, name));
            let faults = of_task.into_iter().chain(of_edges.map(|fault| ("after", fault)));
            faults.map(move |(field, fault)| format!("queue[{index}].{field}: {fault}"))
        });
        let missing = (self.offered())
            .filter(|&task| !queue.holds(task) && self.is(task, |task| !task.optional))
            .map(|task| format!("queue: `{}` is required, and is missing", self.name(task)));
        // Edges inside a block are not followed, but a queue that contradicts itself there goes back too.
        let own = (0..self.flow.nodes.len() as NodeId).map(|task| queue.before(task).collect());
        let cycle = self.rewire(&queue).cycle().or_else(|| Edges::new(own.collect()).cycle());
        let cycle = cycle.map(|cycle| {
            let names =
                cycle.iter().chain(&cycle[..1]).map(|&node| format!("`{}`", self.name(node)));
            let path = wording::shorten(&names.collect::<Vec<_>>().join(" waits for "), 2_000);
            format!("queue: a cycle, counting the edges that cannot change: {path}")
        });
        cycle.into_iter().chain(of_entries).chain(missing).take(MAX_FAULTS).collect()
    }

    fn fault_of_task(self, queue: &Queue<'_>, entry: &Queued) -> Option<String> {
        let Some(task) = queue.find(&entry.task) else { return Some(self.unknown(&entry.task)) };
        let why = if self.resolved.is_dropped(task) {
            "is not part of this run"
        } else if !self.is_offered(task) {
            "is queued by the runner, never by the planner"
        } else if !std::ptr::eq(queue.entries[&task], entry) {
            "is in the queue twice"
        } else {
            return None;
        };
        Some(format!("`{}` {why}", self.name(task)))
    }

    fn fault_of_edge(self, queue: &Queue<'_>, name: &str) -> Option<String> {
        match queue.find(name) {
            None => Some(self.unknown(name)),
            Some(task) if queue.holds(task) || self.is(task, |task| task.planner) => None,
            Some(task) => Some(format!("`{}` is not in the queue", self.name(task))),
        }
    }

    fn unknown(self, name: &str) -> String {
        wording::unknown("task", name, self.offered().map(|task| self.name(task)))
    }

    /// The flow's edges, with the `after` edges outside blocks replaced by the queue's.
    fn rewire(self, queue: &Queue<'_>) -> Edges {
        let flow = self.flow;
        let mut before: Vec<Vec<NodeId>> = (0..)
            .zip(flow.nodes)
            .map(|(id, node)| {
                let fixed = node.scope.is_some() || self.is(id, |task| task.seeded || task.sink);
                [node.needs, if fixed { node.after } else { &[] }].concat()
            })
            .collect();
        for task in self.offered() {
            let outer = flow.outermost(task);
            let earlier = queue.before(task).map(|earlier| flow.outermost(earlier));
            before[outer as usize]
                .extend(earlier.filter(|&earlier| earlier != outer || task == outer));
        }
        Edges::new(before)
    }

    /// What a queue does to the run. One with faults is never followed as it is: it is corrected, as
    /// in typed mode.
    pub(crate) fn plan(self, entries: &[Queued]) -> Plan {
        let queue = Queue::new(self.flow, entries);
        let noted = queue.entries.iter().filter(|(_, entry)| !entry.note.trim().is_empty());
        let follow = self.mode == GraphMode::Planner && self.faults(entries).is_empty();
        Plan {
            notes: noted.map(|(&task, entry)| (task, entry.note.clone())).collect(),
            left_out: (self.offered())
                .filter(|&task| !queue.holds(task) && self.is(task, |task| task.optional))
                .collect(),
            edges: follow.then(|| Arc::new(self.rewire(&queue))),
        }
    }
}
