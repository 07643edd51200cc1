//! The command line, for any binary that has programs.
//!
//! This crate is internal: use it through [`preflow`](https://docs.rs/preflow), which re-exports
//! [`main`] and [`Cli`]. The rest may change in any release.
//!
//! `commands` has a module for each command, and `cluster` adds those for runs on workers. They share
//! `options`, `config`, `params` and `progress`, and the modules below those. The manifest lists the
//! layers.

mod before_run;
mod builder;
#[cfg(feature = "remote")]
pub mod cluster;
mod commands;
mod config;
mod document;
pub mod drawing;
mod executor;
#[doc(hidden)]
pub mod extension;
mod failure;
mod home;
mod options;
mod params;
mod programs;
mod progress;
mod terminal;
mod typing;

use std::process::ExitCode;

use preflow_engine::run::AnyProgram;

pub use self::builder::Cli;

/// Runs the command that the process was given, and returns its exit code.
///
/// ```no_run
/// preflow::flow! {
///     /// Says hello.
///     program hello;
///
///     task greet -> greeting: String { run: greet }
/// }
///
/// async fn greet(_: &Context) -> std::io::Result<String> {
///     Ok("Hello!".to_owned())
/// }
///
/// fn main() -> std::process::ExitCode {
///     preflow::cli::main(&[&PROGRAM])
/// }
/// ```
///
/// Warnings that are sent to `tracing` go to stderr, unless a subscriber has been set already.
pub fn main(programs: &[&'static dyn AnyProgram]) -> ExitCode {
    Cli::of(programs).run()
}
