//! The command line, for any binary that has programs.

mod agent;
mod args;
#[cfg(feature = "remote")]
#[doc(hidden)]
pub mod cluster;
mod completions;
mod config;
mod describe;
mod document;
mod failure;
mod graph;
mod home;
mod inert;
mod new;
mod output;
mod progress;
mod prompts;
mod run;
mod runs;
mod show;
mod table;
#[cfg(feature = "otel")]
mod telemetry;
mod values;
mod warnings;

use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use self::args::{Cli, Command};
use self::config::Config;
use self::failure::{Exit, Failure, Outcome};
use self::home::Home;
use crate::{AnyProgram, wording};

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
    parse_and(Cli::command(), |matches| {
        dispatch(parsed::<Cli>(matches)?.command, Programs(programs))
    })
}

fn parse_and(command: clap::Command, carry_out: impl FnOnce(&ArgMatches) -> Outcome) -> ExitCode {
    let outcome = match command.try_get_matches() {
        Ok(matches) => {
            output::honour_no_color();
            warnings::install();
            carry_out(&matches)
        }
        Err(usage) => {
            // A reader that has gone away needs no help.
            let _ = usage.print();
            Ok(if usage.use_stderr() { Exit::Usage } else { Exit::Done })
        }
    };
    outcome.unwrap_or_else(Failure::report).into()
}

fn parsed<T: FromArgMatches>(matches: &ArgMatches) -> Result<T, Failure> {
    T::from_arg_matches(matches).map_err(Failure::usage)
}

fn dispatch(command: Command, programs: Programs<'_>) -> Outcome {
    match command {
        Command::List(args) => describe::list(&args, programs),
        Command::Run(args) => run::start(&args, programs),
        Command::Resume(args) => run::resume(&args, programs),
        Command::Runs(args) => runs::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Graph(args) => graph::show(&args, programs),
        Command::Detect(args) => describe::detect(&args, programs),
        Command::New(args) => new::new(&args),
        Command::Prompts(args) => prompts::run(&args, programs),
        Command::Trust(args) => config::trust(&args),
        Command::Completions { shell } => completions::print(shell, programs),
    }
}

/// The programs of this binary.
#[derive(Clone, Copy)]
struct Programs<'a>(&'a [&'static dyn AnyProgram]);

impl Programs<'_> {
    fn iter(self) -> impl Iterator<Item = &'static dyn AnyProgram> {
        self.0.iter().copied()
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|program| program.flow().name)
    }

    /// The program of a name, in either spelling.
    fn find(self, name: &str) -> Result<&'static dyn AnyProgram, Failure> {
        let spelled = name.replace('_', "-");
        let found = self.iter().find(|program| program.flow().name == spelled);
        found.ok_or_else(|| Failure::usage(wording::unknown("program", name, self.names())))
    }
}

/// Runs a future on a tokio runtime of its own, which only the commands that need one pay for.
fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build();
    let runtime = runtime.map_err(|why| Failure::failed(format!("cannot start tokio: {why}")))?;
    let result = runtime.block_on(future);
    // A blocking task that ignores its cancellation must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(500));
    Ok(result)
}
