//! The state of a task, what it can wait for, and how it can fail.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::TaskId;

/// The state of a task.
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
    /// A reply that a person gives in place of an agent.
    #[non_exhaustive]
    Reply {
        /// The file that holds the request.
        request: PathBuf,
    },
    /// The value of a task that a person does.
    #[non_exhaustive]
    Value {
        /// Its `ask` text, rendered.
        question: String,
        /// The JSON Schema of its key. With no key it is `{}`, and any answer will do.
        schema: Arc<Value>,
        /// What it reads, by the names that its question would use. What is absent is left out.
        reads: Arc<Map<String, Value>>,
        /// Whether it may be rejected, which skips it.
        optional: bool,
        /// Why its `check` refused the last answer, if it did.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        faults: Vec<String>,
    },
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
