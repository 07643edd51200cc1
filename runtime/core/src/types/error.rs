//! What can go wrong with a run.

use crate::types::{RunId, Summary};

/// Why a run did not start, or did not get to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that was given is wrong: an input, a folder, a prompt, an answer. Nothing ran
    /// because of it.
    #[error("{0}")]
    Invalid(String),
    /// The run has agent tasks, and was given no agent.
    #[error("`{task}` is an agent task, and no agent was chosen")]
    #[non_exhaustive]
    NoAgent {
        /// The first such task.
        task: String,
    },
    /// The store or the server has no such run.
    #[error("there is no run `{run}`")]
    #[non_exhaustive]
    UnknownRun {
        /// What was asked for.
        run: String,
    },
    /// The run is under way, in this process or another.
    #[error("run {run} is already running; one process at a time owns a run")]
    #[non_exhaustive]
    InUse {
        /// The run.
        run: RunId,
    },
    /// The store could not be read or written. What it had recorded is safe.
    #[error("{0}")]
    Store(String),
    /// The server that was to carry the run out cannot be reached. Nothing ran.
    #[error("{0}")]
    Unreachable(String),
    /// What was carrying the run out has failed: a worker, or the tokio runtime.
    #[error("{0}")]
    Broken(String),
    /// The run failed, waits for a person, or was interrupted. The summary says which, and why.
    #[error("{0}")]
    Unfinished(Box<Summary>),
}

/// Any error.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Makes an [`Error::NoAgent`].
pub fn no_agent(task: &str) -> Error {
    Error::NoAgent { task: task.to_owned() }
}

/// Makes an [`Error::UnknownRun`].
pub fn unknown_run(run: &impl ToString) -> Error {
    Error::UnknownRun { run: run.to_string() }
}

/// Makes an [`Error::InUse`].
pub fn in_use(run: &RunId) -> Error {
    Error::InUse { run: run.clone() }
}

/// The message of an error and of each of its sources.
pub fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut text = error.to_string();
    for source in std::iter::successors(error.source(), |error| error.source()) {
        let message = source.to_string();
        if !text.contains(&message) {
            text = format!("{text}: {message}");
        }
    }
    text
}
