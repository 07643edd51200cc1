//! Stands in for `mark.rs` on Unix systems other than Linux, where a tree is known by its process group.

use std::fmt;

use preflow_core::types::RunId;
use rustix::process::Pid;

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark;

impl Mark {
    pub(super) const NONE: Self = Self;

    pub(super) fn next(_: &RunId) -> Self {
        Self
    }

    pub(super) fn apply(self) {}

    pub(super) fn processes(self) -> Vec<Pid> {
        Vec::new()
    }

    pub(super) fn processes_of_run(_: &RunId) -> Vec<Pid> {
        Vec::new()
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("none")
    }
}
