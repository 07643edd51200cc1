//! `prompts`: shows, copies out, checks and scans the prompts that a run would use.

mod catalogue;
mod eject;
mod inspect;
mod scan;

use crate::failure::CommandResult;
use crate::programs::Programs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the prompts, and where each comes from
    List(inspect::ListArgs),
    /// Print a prompt, and the names that it may use
    Show(inspect::ShowArgs),
    /// Copy built-in prompts out, to edit as overrides
    Eject(eject::Args),
    /// Show how the prompts in use differ from the embedded ones
    Diff(catalogue::Selection),
    /// Check the overrides as a run would
    Check(catalogue::Selection),
    /// Look for credentials, hidden instructions and ways to carry data out
    Scan(scan::Args),
}

pub(super) fn run(args: &Args, programs: Programs<'_>) -> CommandResult {
    match &args.command {
        Command::List(args) => inspect::list(args, programs),
        Command::Show(args) => inspect::show(args, programs),
        Command::Eject(args) => eject::run(args, programs),
        Command::Diff(selection) => inspect::diff(selection, programs),
        Command::Check(selection) => inspect::check(selection, programs),
        Command::Scan(args) => scan::run(args, programs),
    }
}
