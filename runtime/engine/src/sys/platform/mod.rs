//! The one place for code that differs by platform.

pub mod files;
mod folder_lock;
#[cfg(feature = "process")]
pub mod sandbox;
#[cfg(feature = "terminal")]
pub mod terminal;

#[cfg(all(feature = "process", unix))]
#[cfg_attr(target_os = "linux", path = "mark.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unmarked.rs")]
mod mark;
#[cfg(feature = "process")]
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(crate) mod os;
#[cfg(all(feature = "process", unix))]
mod watchdog;

pub use self::folder_lock::FolderLock;
#[cfg(feature = "process")]
pub use self::os::quote;

/// Whether the main thread has a smaller stack than any other that the standard library starts.
pub const MAIN_STACK_IS_SMALL: bool = cfg!(windows);

/// Whether `Path` and `PATH` name one variable of the environment.
#[cfg(feature = "process")]
pub(crate) const VARIABLES_IGNORE_CASE: bool = cfg!(windows);
