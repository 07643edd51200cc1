//! The commands. Each keeps its own options beside its code.

use clap::{Parser, Subcommand};

use super::{config, describe, graph, new, run, runs, show};

/// Runs agent programs whose tasks, data and prompts were checked when they were built.
#[derive(Parser)]
#[command(name = "preflow", version, after_help = EXIT_CODES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 done, 1 failed, 2 bad usage or input (nothing ran), \
                          3 waiting, 130 interrupted";

#[derive(Subcommand)]
pub(super) enum Command {
    /// List the programs, or show what one of them takes
    List(describe::ListArgs),
    /// Run a program
    Run(Box<run::StartArgs>),
    /// Go on with a run that waits, failed or was interrupted
    Resume(Box<run::ResumeArgs>),
    /// List the stored runs, or remove some
    Runs(runs::Args),
    /// Show what happened in a run
    Show(show::Args),
    /// Show a program's tasks and their order
    Graph(Box<graph::Args>),
    /// Show the traits that a program detects in a folder
    Detect(describe::DetectArgs),
    /// Start a program of your own
    New(new::Args),
    /// List, show, eject, diff, check or scan prompts
    Prompts(super::prompts::Args),
    /// Allow the preflow.toml of a folder to be loaded
    Trust(config::TrustArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}
