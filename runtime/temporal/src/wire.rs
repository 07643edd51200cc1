//! What passes between clients, the workflow and activities.
//!
//! The JSON of these types is kept in workflow histories: add to it, and never rename or remove.

use std::time::Duration;

use preflow_engine::driver::{
    Assignment, Event, FlowVersion, ParamsJson, RunId, RunOptions, TimedEntry,
};
use serde::{Deserialize, Serialize};

/// The most bytes of one payload. Temporal refuses 2 MiB, and this leaves room for its envelope.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 1_900_000;

/// The type of the failure with which a workflow says that its run never began.
pub(crate) const REFUSED: &str = "PreflowRefused";

/// How a worker begins its error about a run that it cannot take. Clients of any release look for these words.
pub(crate) const UNFIT: &str = "a worker cannot take this run";

/// The keys of a workflow's memo, which is all that a list of runs has to go by.
pub(crate) mod memo {
    pub(crate) const PROGRAM: &str = "program";
    pub(crate) const STARTED: &str = "started";
    pub(crate) const DIR: &str = "dir";
    /// A `Status`. It is missing while the run is under way.
    pub(crate) const STATUS: &str = "status";
}

const WORKFLOW_PREFIX: &str = "preflow-";

pub(crate) fn workflow_id(run: &RunId) -> String {
    format!("{WORKFLOW_PREFIX}{run}")
}

pub(crate) fn run_id(workflow_id: &str) -> Option<RunId> {
    workflow_id.strip_prefix(WORKFLOW_PREFIX)?.parse().ok()
}

/// The task queue of the workers that see the same files.
pub(crate) fn site_queue(queue: &str, site: &str) -> String {
    format!("{queue}@{site}")
}

/// The input of the workflow. A run is a chain of executions with one workflow id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) version: FlowVersion,
    pub(crate) run: RunId,
    pub(crate) begin: Begin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Begin {
    New {
        #[serde(rename = "given")]
        params: ParamsJson,
        #[serde(rename = "terms")]
        options: RunOptions,
    },
    /// A new invocation, after the execution `earlier` has closed.
    Resume {
        earlier: String,
        #[serde(rename = "terms")]
        options: RunOptions,
    },
    /// The same invocation, because the history of `earlier` was getting long.
    Continue { earlier: String },
}

/// Asks a worker whether it can take a run. The answer is the same, with what only a worker knows:
/// which secrets there are, and where the prompts come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) version: FlowVersion,
    #[serde(rename = "given")]
    pub(crate) params: ParamsJson,
    #[serde(rename = "terms")]
    pub(crate) options: RunOptions,
    pub(crate) resumed: bool,
    /// The paths of the tasks that will not run again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) ended: Vec<String>,
}

/// What an invocation on Temporal stores as the `host` of its `Opened` entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Placement {
    /// Where the run's files are, if it has any.
    pub(crate) site: Option<String>,
    /// After how long a silent worker is taken for dead, if not after the usual time. It is recorded here so
    /// that the workflow does not depend on the settings of the worker that replays it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) heartbeat_timeout: Option<Duration>,
}

impl Placement {
    pub(crate) fn read(host: &serde_json::Value) -> Self {
        Self::deserialize(host).unwrap_or_default()
    }
}

/// The input of the activity that makes an attempt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Work {
    pub(crate) version: FlowVersion,
    pub(crate) assignment: Assignment,
}

impl Work {
    /// Its size as every release counts it. Sizes decide what is scheduled, so each replay must find the
    /// same, and release 0.1.0 knows no digest.
    pub(crate) fn size(&self) -> usize {
        size(self) - size(&self.version) + size(&self.version.without_digest())
    }
}

/// Which part of an execution's journal is wanted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JournalRequest {
    pub(crate) execution: String,
    pub(crate) from: usize,
    /// Whether to include requests and replies, which only a person needs.
    pub(crate) transcripts: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct JournalPage {
    pub(crate) entries: Vec<TimedEntry>,
    /// Where the next page starts, if there is one.
    pub(crate) next: Option<usize>,
    /// The execution before, and how many of the first entries were taken over from it.
    pub(crate) earlier: Option<(String, usize)>,
    /// Whether the run has nothing to do but wait for a person.
    pub(crate) idle: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EventPage {
    pub(crate) events: Vec<Event>,
    pub(crate) more: bool,
    pub(crate) idle: bool,
}

/// How many bytes a value takes as JSON.
pub(crate) fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Says that something of this size cannot be sent, unless it can.
pub(crate) fn refuse_size(what: &str, bytes: usize) -> Option<String> {
    (bytes > MAX_PAYLOAD_BYTES).then(|| {
        format!(
            "{what} {bytes} bytes as JSON, and Temporal takes {MAX_PAYLOAD_BYTES} at most; \
             keep large data in a file or a database, and pass its name"
        )
    })
}
