//! The commands. Each has a module with its options and its code.

mod completions;
mod detect;
mod eval;
mod graph;
mod list;
mod new;
mod prompts;
pub(crate) mod run;
pub(crate) mod runs;
pub(crate) mod show;
mod suggest;
mod trust;

use std::process::ExitCode;

use clap::{ArgMatches, FromArgMatches, Parser, Subcommand};

use crate::executor::outside_any_runtime;
use crate::extension::Extension;
use crate::failure::{CommandResult, Exit, Failure};
use crate::programs::Programs;
use crate::terminal::{output, warnings};

/// Runs agent programs whose tasks, data and prompts were checked when they were built.
#[derive(Parser)]
#[command(name = "preflow", version, after_help = EXIT_CODES)]
pub(crate) struct Root {
    #[command(subcommand)]
    pub(crate) command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 done, 1 failed, 2 bad usage or input (nothing ran), \
                          3 waiting, 130 interrupted";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the programs, or show what one of them takes
    List(list::Args),
    /// Run a program
    Run(Box<run::StartArgs>),
    /// Go on with a run that waits, failed or was interrupted
    Resume(Box<run::ResumeArgs>),
    /// List the stored runs, or remove some
    Runs(runs::Args),
    /// Show what happened in a run
    Show(show::Args),
    /// Run cases against an agent, and score them
    Eval(Box<eval::Args>),
    /// Show a program's tasks and their order
    Graph(Box<graph::Args>),
    /// Show the traits that a program detects in a folder
    Detect(detect::Args),
    /// Start a program of your own
    New(new::Args),
    /// List, show, eject, diff, check or scan prompts
    Prompts(prompts::Args),
    /// Allow the preflow.toml of a folder to be loaded
    Trust(trust::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Parses the arguments, sets up the terminal, calls `execute`, and prints its error if it fails.
pub(crate) fn parse_and_run(
    command: clap::Command,
    programs: Programs<'_>,
    extensions: &[Extension],
    execute: impl FnOnce(&ArgMatches) -> CommandResult + Send,
) -> ExitCode {
    let mut command = extended(command, extensions);
    let result = match command.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => {
            output::honour_no_color();
            warnings::install();
            let extension = extensions.iter().find_map(|Extension { command, run }| {
                Some((run, matches.subcommand_matches(command.get_name())?))
            });
            outside_any_runtime(|| match extension {
                Some((run, arguments)) => run(arguments, programs.0),
                None => execute(&matches),
            })
        }
        Err(usage) => {
            let usage = suggest::with_tip(usage, &command, programs);
            // A closed pipe is not an error.
            let _ = usage.print();
            Ok(if usage.use_stderr() { Exit::Usage } else { Exit::Done })
        }
    };
    result.unwrap_or_else(output::error).into()
}

fn extended(root: clap::Command, extensions: &[Extension]) -> clap::Command {
    root.subcommands(extensions.iter().map(|extension| extension.command.clone()))
}

pub(crate) fn from_matches<T: FromArgMatches>(matches: &ArgMatches) -> Result<T, Failure> {
    T::from_arg_matches(matches).map_err(Failure::usage)
}

pub(crate) fn dispatch(
    command: Command,
    programs: Programs<'_>,
    extensions: &[Extension],
) -> CommandResult {
    match command {
        Command::List(args) => list::run(&args, programs),
        Command::Run(args) => run::start(&args, programs),
        Command::Resume(args) => run::resume(&args, programs),
        Command::Runs(args) => runs::run(&args),
        Command::Show(args) => show::run(&args, programs),
        Command::Eval(args) => eval::run(&args, programs),
        Command::Graph(args) => graph::run(&args, programs),
        Command::Detect(args) => detect::run(&args, programs),
        Command::New(args) => new::run(&args),
        Command::Prompts(args) => prompts::run(&args, programs),
        Command::Trust(args) => trust::run(&args),
        Command::Completions { shell } => completions::print(shell, programs, extensions),
    }
}
