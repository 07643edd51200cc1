//! Child processes that end with all their descendants. `preflow::process` documents the guarantees.

mod command_line;
mod env;
mod output;
mod tree;

use preflow_core::types::RunId;

pub use self::command_line::{CommandLine, CommandLineError};
pub use self::env::Env;
pub use self::output::{Tail, for_each_chunk, output};
pub use self::tree::Tree;
use crate::sys::platform::os;
pub use crate::sys::platform::os::shell;

/// Kills whatever an earlier process started for this run and left running, and counts it.
///
/// Call it before picking a run up again, once no other process owns the run. It finds processes on
/// Linux only.
pub fn end_leftovers(run: &RunId) -> usize {
    os::end_leftovers(run)
}
