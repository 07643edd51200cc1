//! Runs that survive: the store, resume, `runs`, `show` and telemetry, through the real binary and the
//! library.

#[path = "../harness/mod.rs"]
mod harness;

mod crashes;
mod cuts;
mod faults;
mod format;
mod json;
mod library;
mod page;
mod resume;
mod runs;
mod scenes;
mod show;
mod telemetry;
