//! What a program's author and its user put into a request, apart from preflow's wording around it.

use std::fmt;
use std::sync::Arc;

use crate::types::SharedValue;

/// The parts of a request that are the same under every release. Secrets have not been removed from them.
#[derive(Default)]
pub struct Authored {
    /// The task's prompt, rendered.
    pub prompt: String,
    /// The task's reads, by the names that a prompt uses. One may be absent.
    pub reads: Vec<(String, Option<Arc<SharedValue>>)>,
    /// The inputs that a frame shows through `task.inputs`.
    pub inputs: Vec<(&'static str, Arc<SharedValue>)>,
    /// What the program's own frames print of the inputs, traits and flags.
    pub framed: Vec<String>,
    /// A person's answers to the task's questions, oldest first.
    pub answers: Vec<String>,
}

/// A request may be logged, and its text has all this without the secrets.
impl fmt::Debug for Authored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Authored").finish_non_exhaustive()
    }
}
