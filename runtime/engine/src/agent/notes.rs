//! What the runtime and its own back ends leave for each other in [`Session::kept`](super::Session::kept).

use super::{RunId, TaskId};

/// From the runtime: a person has brought the reply that this attempt waited for.
#[derive(Debug)]
pub struct Brought {
    /// The run.
    pub run: RunId,
    /// The task that waited.
    pub task: TaskId,
}

/// From a replay: the recorded run refused this reply. Should it pass today, it is dropped and the agent is
/// asked again, since the later tasks were recorded with what replaced it.
#[derive(Debug)]
pub struct Superseded;

/// The trial of an eval that an attempt is part of. Many trials share one recording.
#[derive(Clone, Debug)]
pub struct InTrial(pub String);
