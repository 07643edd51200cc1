//! Every use that these tests make of the runtime's hidden API, but for the tables that `flow!` names.

use std::collections::HashMap;
use std::sync::Arc;

use preflow::__private::table::{Flow, NodeId, SlotId};
use preflow::data::Datum;
use preflow::given::Given;
use preflow::plan::Queued;
use preflow::schedule::{Done, Job, Outcome, Rules, Scheduler, Ticket};
use preflow::{GraphMode, Status, TaskId};
use preflow_prompt::Interface;
use serde_json::{Map, Value};

/// The graph page's copy of the rules that resolve a flow.
pub(crate) const RESOLVE_JS: &str = include_str!("../../../../runtime/src/graph/page/resolve.js");

/// What the runtime checks an override against.
pub(crate) fn interface(flow: &Flow) -> Interface {
    preflow::__private::interface(flow).clone()
}

/// What `graph` prints as HTML, and as text.
pub(crate) fn graph(flow: &'static Flow, settings: &Map<String, Value>) -> (String, String) {
    preflow::__private::graph(&given(flow, settings)).unwrap()
}

/// `settings` has inputs, traits and flags by name.
fn given(flow: &'static Flow, settings: &Map<String, Value>) -> Given {
    let mut given = Given::new(flow);
    for (id, slot) in (0..).zip(flow.slots) {
        settings.get(slot.name).into_iter().for_each(|value| given.set(id, value).unwrap());
    }
    given
}

/// The real scheduler.
pub(crate) struct Run(Scheduler);

/// A task that the scheduler has started.
pub(crate) struct Started {
    ticket: Ticket,
    pub id: TaskId,
    pub node: NodeId,
    pub reads: Vec<Option<Value>>,
}

/// How a task ends.
pub(crate) enum TaskResult {
    /// A planner's `queue` has each task with those that it comes after.
    Done {
        value: Option<Value>,
        queue: Vec<(String, Vec<String>)>,
    },
    NotNeeded,
    Failed,
}

impl Run {
    pub(crate) fn new(
        flow: &'static Flow,
        settings: &Map<String, Value>,
        graph: GraphMode,
    ) -> Self {
        let rules = Rules { graph, ..Rules::default() };
        Self(Scheduler::new(&given(flow, settings), rules, HashMap::new()))
    }

    pub(crate) fn start(&mut self) -> Option<Started> {
        let ticket = self.0.poll_start()?;
        let Job { id, node, reads, .. } = self.0.job(ticket);
        let reads = reads.iter().map(|read| read.as_ref().map(|it| it.json().clone())).collect();
        Some(Started { ticket, id, node, reads })
    }

    pub(crate) fn finish(&mut self, task: &Started, result: TaskResult) {
        let queued = |(task, after)| Queued { task, after, note: String::new() };
        let outcome = match result {
            TaskResult::Done { value, queue } => Outcome::Done(Done {
                value: value.map(|value| Arc::new(Datum::new(value))),
                queue: queue.into_iter().map(queued).collect(),
                ..Done::default()
            }),
            TaskResult::NotNeeded => Outcome::NotNeeded(String::new()),
            TaskResult::Failed => Outcome::Failed { cause: "it went wrong".into(), retry: false },
        };
        self.0.handle_outcome(task.ticket, outcome);
    }

    pub(crate) fn status(&self) -> Status {
        self.0.status()
    }

    pub(crate) fn has_value(&self, slot: SlotId) -> bool {
        self.0.value(slot).is_some()
    }

    /// Each task's state and its cause, as text.
    pub(crate) fn task_states(&self) -> Vec<String> {
        self.0.tasks().into_iter().map(|task| format!("{task:?}")).collect()
    }
}
