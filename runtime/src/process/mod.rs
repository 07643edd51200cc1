//! Child processes that end with all their descendants.
//!
//! A [`Tree`] leaves nothing behind when its command exits, when it is dropped, or when this process is
//! killed outright. On Linux that includes descendants that start a session of their own, fork twice or
//! clear their environment. On other Unix systems it covers the command's process group, and elsewhere
//! the command alone.
//!
//! This is housekeeping, not a sandbox: a program that sets out to escape can.

mod command_line;
mod env;
mod output;
mod tree;

pub use self::command_line::{CommandLine, CommandLineError};
pub use self::env::Env;
pub use self::output::output;
pub(crate) use self::output::{Tail, for_each_chunk};
pub use self::tree::Tree;
use crate::RunId;
use crate::platform::family;
pub use crate::platform::family::shell;

/// Kills whatever an earlier process started for this run and left running, and counts it.
///
/// Call it before picking a run up again, once no other process owns the run. It finds processes on
/// Linux only.
#[doc(hidden)]
pub fn end_leftovers(run: &RunId) -> usize {
    family::end_leftovers(run)
}
