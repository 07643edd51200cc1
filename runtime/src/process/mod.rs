//! Child processes that end with all their descendants. This is the one place for code that differs by
//! platform.
//!
//! A [`Tree`] leaves nothing behind when its command exits, when it is dropped, or when this process is
//! killed outright. On Linux that includes descendants that start a session of their own, fork twice or
//! clear their environment. On other Unix systems it covers the command's process group, and elsewhere
//! the command alone.
//!
//! This is housekeeping, not a sandbox: a program that sets out to escape can.

mod command_line;
mod env;
#[cfg(feature = "cli")]
pub(crate) mod host;
mod output;
mod tree;

#[cfg(unix)]
mod guardian;
#[cfg_attr(target_os = "linux", path = "mark.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unmarked.rs")]
#[cfg(unix)]
mod mark;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod platform;

pub use self::command_line::{CommandLine, CommandLineError};
pub use self::env::Env;
pub use self::output::output;
pub(crate) use self::output::{Tail, for_each_chunk};
pub use self::platform::shell;
pub use self::tree::Tree;
use crate::RunId;

/// Kills whatever an earlier process started for this run and left running, and counts it.
///
/// Call it before picking a run up again, once no other process owns the run. It finds processes on
/// Linux only.
pub fn end_leftovers(run: &RunId) -> usize {
    platform::end_leftovers(run)
}
