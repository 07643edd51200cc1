//! `preflow check` and `preflow lsp`: the build's own checks, on a crate's source and without cargo.
//!
//! This crate is internal to the `preflow` command, and may change in any release. It links the compiler, so
//! no binary that only runs programs depends on it.
//!
//! `workspace` finds the crates in some folders, reads them through `files`, and asks the compiler and the prompt
//! checker for each `problem`. `check` prints those. `assist` answers an editor's other questions, in paths and offsets, and
//! `server` puts both into the Language Server Protocol.

mod assist;
mod check;
mod files;
mod problem;
mod server;
mod text;
mod tokens;
mod watch;
mod workspace;

use clap::{Args, FromArgMatches};
use preflow_cli::Cli;
use preflow_cli::extension::{Extension, Failure};

/// Adds `check` and `lsp` to a command line.
pub fn add_commands(cli: Cli) -> Cli {
    let check = Extension {
        command: check::Args::augment_args(clap::Command::new("check")),
        run: |matches, programs| {
            check::run(&check::Args::from_arg_matches(matches).map_err(Failure::usage)?, programs)
        },
    };
    let lsp = Extension {
        command: server::Args::augment_args(clap::Command::new("lsp")),
        run: |_, programs| server::run(programs),
    };
    cli.extend(check).extend(lsp)
}
