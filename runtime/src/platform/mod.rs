//! The one place for code that differs by platform.

pub(crate) mod files;
#[cfg(feature = "cli")]
pub(crate) mod host;

#[cfg(feature = "process")]
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
pub(crate) mod family;
#[cfg(all(feature = "process", unix))]
mod guardian;
#[cfg(all(feature = "process", unix))]
#[cfg_attr(target_os = "linux", path = "mark.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unmarked.rs")]
mod mark;
