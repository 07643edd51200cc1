//! What becomes of a task: how an attempt comes out, what it waits for, and how it ends.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::TaskId;
use crate::agent::Repair;
use crate::data::Datum;
use crate::plan::Queued;

/// Where a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It has not started.
    Pending,
    /// An attempt is under way.
    Running,
    /// It waits for a person.
    Waiting,
    /// Its value, if it owns one, passed the contract.
    Done,
    /// It did not have to run. Its dependents go on.
    Skipped,
    /// It failed. If it is optional, its dependents go on.
    Failed,
    /// A required task before it failed.
    Unreached,
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What a task waits for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Wait {
    /// An answer to its agent's questions.
    #[non_exhaustive]
    Answer {
        /// What the agent asks.
        questions: Vec<String>,
        /// What the agent said of its work so far.
        summary: String,
    },
    /// Approval, before it starts.
    #[non_exhaustive]
    Approval {
        /// Its `confirm` text, rendered.
        text: String,
    },
    /// A reply that a person brings.
    #[non_exhaustive]
    Reply {
        /// The file that holds the request.
        request: PathBuf,
    },
}

/// What a person gives a waiting task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Text(String),
    Approve,
    /// An approval that `--yes` gave.
    ApproveAll,
    Reject,
    Reply(String),
}

/// A task that failed, as an `always` task is told of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The task, or the header of a block that failed by itself.
    pub task: TaskId,
    /// Why.
    pub cause: String,
    /// Whether the run could go on without it.
    pub optional: bool,
}

/// How one attempt came out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done(Done),
    NotNeeded(String),
    Wait(Wait),
    /// The reply will be brought by hand, to a request that may already be a repair.
    Later {
        request: PathBuf,
        repairs: Vec<Repair>,
    },
    Failed {
        cause: String,
        retry: bool,
    },
    /// The run stopped it. That is no fault of the task, which is pending again.
    Interrupted,
    /// Whoever was making it has died. That is no fault of the task either, which starts again.
    Lost,
}

/// What a task that is done leaves behind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Done {
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub value: Option<Arc<Datum>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub handoff: String,
    /// A planner's queue.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queue: Vec<Queued>,
}

fn even_null<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Arc<Datum>>, D::Error> {
    Arc::deserialize(from).map(Some)
}

/// How a task ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done(Done),
    Skipped(Skip),
    Failed { cause: String, optional: bool },
    Unreached,
}

/// Why a task was skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// This condition was false.
    Condition(String),
    /// Its agent said so, for this reason.
    NotNeeded(String),
    LeftOut,
    Declined,
    /// Its `for` had an empty list.
    NoItems,
}

impl Ending {
    pub fn state(&self) -> State {
        match self {
            Self::Done(_) => State::Done,
            Self::Skipped(_) => State::Skipped,
            Self::Failed { .. } => State::Failed,
            Self::Unreached => State::Unreached,
        }
    }

    /// Why it is not done.
    pub fn reason(&self) -> Option<String> {
        Some(match self {
            Self::Done(_) => return None,
            Self::Skipped(Skip::Condition(text)) => format!("its condition is false: {text}"),
            Self::Skipped(Skip::NotNeeded(why)) if why.is_empty() => "not needed".to_owned(),
            Self::Skipped(Skip::NotNeeded(why)) => format!("not needed: {why}"),
            Self::Skipped(Skip::LeftOut) => "left out by the planner".to_owned(),
            Self::Skipped(Skip::Declined) => "declined".to_owned(),
            Self::Skipped(Skip::NoItems) => "the list is empty".to_owned(),
            Self::Failed { cause, .. } => cause.clone(),
            Self::Unreached => "a task before it failed".to_owned(),
        })
    }

    pub fn done(&self) -> Option<&Done> {
        match self {
            Self::Done(done) => Some(done),
            Self::Skipped(_) | Self::Failed { .. } | Self::Unreached => None,
        }
    }

    /// Its line for a person, if it gave one.
    pub fn summary(&self) -> Option<String> {
        self.done().map(|done| done.summary.clone()).filter(|summary| !summary.is_empty())
    }

    /// Whether it came of the task's own work or a person's word, so that a resume must keep it.
    /// Other endings follow from the flow, and are worked out again.
    pub fn is_earned(&self) -> bool {
        matches!(
            self,
            Self::Done(_)
                | Self::Skipped(Skip::NotNeeded(_) | Skip::Declined)
                | Self::Failed { optional: true, .. }
        )
    }
}
