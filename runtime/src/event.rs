//! What a run tells whoever is watching.

use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::agent::Usage;
use crate::run::Watcher;
use crate::{ExclusionsDiffer, GraphDiff, RunId, State, Status, TaskId, Wait};

/// Something that happened in a run. As JSON, it is one line of `--events`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
    /// When.
    #[serde(serialize_with = "rfc3339", deserialize_with = "from_rfc3339")]
    pub time: SystemTime,
}

/// The kinds of event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The first event of a run, and of each resume.
    #[non_exhaustive]
    RunStarted {
        /// The run.
        run: RunId,
        /// Its program.
        program: String,
        /// Whether it is being picked up again.
        resumed: bool,
    },
    /// The run has its prompts.
    #[non_exhaustive]
    PromptsLoaded {
        /// Where those that are not overridden come from.
        source: PromptSource,
        /// The files that override them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        overrides: Vec<String>,
        /// What is amiss with them, and why the source is the fallback if it is.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    /// The planner and the flow disagree on tasks or edges.
    GraphDiff(Box<GraphDiff>),
    /// The planner and the flow left out different tasks.
    ExclusionsDiffer(Box<ExclusionsDiffer>),
    /// An attempt began.
    #[non_exhaustive]
    TaskStarted {
        /// The task.
        #[serde(flatten, with = "crate::id::fields")]
        task: TaskId,
        /// Counts from 1.
        attempt: u32,
        /// Why the attempt before it failed, if this is a retry.
        #[serde(skip_serializing_if = "Option::is_none")]
        retrying: Option<String>,
    },
    /// A task said what it is doing.
    #[non_exhaustive]
    TaskOutput {
        /// The task.
        #[serde(flatten, with = "crate::id::fields")]
        task: TaskId,
        /// What it said. It may hold anything but a secret input.
        text: String,
    },
    /// A task waits for a person.
    #[non_exhaustive]
    TaskWaiting {
        /// The task.
        #[serde(flatten, with = "crate::id::fields")]
        task: TaskId,
        /// What for.
        waiting: Wait,
    },
    /// A reply did not pass the contract.
    #[non_exhaustive]
    ReportRefused {
        /// The task.
        #[serde(flatten, with = "crate::id::fields")]
        task: TaskId,
        /// What was wrong with it.
        faults: Vec<String>,
    },
    /// A task ended. A resume does not tell again of what had ended before it.
    #[non_exhaustive]
    TaskFinished {
        /// The task.
        #[serde(flatten, with = "crate::id::fields")]
        task: TaskId,
        /// Done, skipped, failed or unreached.
        state: State,
        /// How many attempts were started.
        attempts: u32,
        /// Why it is not done.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        /// Its agent's line for a person.
        #[serde(skip_serializing_if = "Option::is_none")]
        summary: Option<String>,
        /// What its agent says it spent since the run was last started or resumed.
        #[serde(default, skip_serializing_if = "Usage::is_zero")]
        usage: Usage,
    },
    /// The last event.
    #[non_exhaustive]
    RunFinished {
        /// What the run came to.
        status: Status,
        /// The budget or the fault of the store that stopped it.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

/// Where a run's prompts come from, local overrides aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PromptSource {
    /// The program itself.
    #[default]
    Bundle,
    /// A server.
    Remote,
    /// The program itself, because the server's set did not arrive or did not pass.
    Fallback,
}

impl Event {
    /// The task that it is about, if it is about one.
    pub fn task(&self) -> Option<&TaskId> {
        match &self.kind {
            EventKind::TaskStarted { task, .. }
            | EventKind::TaskOutput { task, .. }
            | EventKind::TaskWaiting { task, .. }
            | EventKind::ReportRefused { task, .. }
            | EventKind::TaskFinished { task, .. } => Some(task),
            _ => None,
        }
    }

    /// Whether a `tracing` subscriber wants events.
    pub(crate) fn is_traced() -> bool {
        tracing::enabled!(target: "preflow::event", tracing::Level::INFO)
    }

    /// Sends it to a run's watcher, and to `tracing` with the whole of its JSON as the field `json`.
    pub(crate) fn send(self, run: &RunId, watcher: &Watcher) {
        if Self::is_traced() {
            let json = serde_json::to_value(&self).unwrap_or_default();
            let (event, task) = (json["event"].as_str(), self.task().map(tracing::field::display));
            tracing::info!(target: "preflow::event", event, %run, task, %json);
        }
        // The watcher may have left.
        let _ = watcher.send(Box::new(self));
    }
}

pub(crate) fn rfc3339<S: Serializer>(time: &SystemTime, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&humantime::format_rfc3339_millis((*time).max(SystemTime::UNIX_EPOCH)))
}

fn from_rfc3339<'de, D: Deserializer<'de>>(from: D) -> Result<SystemTime, D::Error> {
    humantime::parse_rfc3339(&String::deserialize(from)?).map_err(serde::de::Error::custom)
}
