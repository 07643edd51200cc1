//! The state of a run that has stopped.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::types::{RunId, State, TaskId, Usage, Wait, wording};

/// The outcome of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Every required task is done or skipped.
    Done,
    /// A required task failed, or a budget ran out.
    Failed,
    /// Nothing more can run until a person answers.
    Waiting,
    /// It was cancelled.
    Interrupted,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A run that has stopped, for good or for now. As JSON, it is what `run --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its id.
    pub run: RunId,
    /// Its outcome.
    pub status: Status,
    /// The budget that stopped it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Every task, dropped ones too. A block that failed by itself is here under its header.
    pub tasks: Vec<TaskSummary>,
    /// Each key that has a value.
    pub values: Map<String, Value>,
    /// What its agents say they spent, over all resumes.
    #[serde(skip_serializing_if = "Usage::is_zero")]
    pub usage: Usage,
}

/// The state of one task.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaskSummary {
    /// The task.
    #[serde(flatten, with = "crate::types::id_fields")]
    pub task: TaskId,
    /// Its state.
    pub state: State,
    /// How many attempts were started, over all resumes.
    pub attempts: u32,
    /// Why it was skipped, failed or was not reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its agent's one-line summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// What it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Wait>,
}

impl Summary {
    /// The task with this id, such as `draft` or `write-job[2]`. Where the rounds are left out, it is
    /// the last round's.
    pub fn task(&self, id: &str) -> Option<&TaskSummary> {
        let id = id.parse().ok()?;
        self.tasks.iter().rfind(|task| task.task.matches(&id))
    }

    fn tasks_that_are(&self, state: State) -> impl Iterator<Item = &TaskSummary> {
        self.tasks.iter().filter(move |task| task.state == state)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.status, &self.reason) {
            (_, Some(reason)) => write!(f, "the run stopped: {reason}"),
            (Status::Done, None) => f.write_str("the run is done"),
            (Status::Interrupted, None) => f.write_str("the run was interrupted"),
            (Status::Waiting, None) => {
                let waiting = self.tasks_that_are(State::Waiting).map(|task| &task.task);
                write!(f, "the run waits for a person at {}", wording::list(waiting))
            }
            (Status::Failed, None) => {
                f.write_str("the run failed")?;
                self.tasks_that_are(State::Failed).take(10).try_for_each(|task| {
                    write!(f, "\n`{}`: {}", task.task, task.reason.as_deref().unwrap_or_default())
                })
            }
        }
    }
}
