//! `trust`: allows the `preflow.toml` of a folder to be loaded, or withdraws that.

use std::path::PathBuf;

use preflow_engine::run::existing_dir;

use crate::config::{PROJECT_FILE, trust};
use crate::failure::{CommandResult, Exit};
use crate::home::{self, Home};
use crate::terminal::{output, sanitize};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Withdraw the trust
    #[arg(long)]
    revoke: bool,
}

pub(super) fn run(args: &Args) -> CommandResult {
    let dir = match existing_dir(&args.dir) {
        Err(_) if args.revoke => home::absolute(&args.dir)?,
        dir => dir?,
    };
    trust::set(&Home::find()?, &dir, !args.revoke)?;
    let verb = if args.revoke { "no longer trusting" } else { "trusting" };
    output::note(&sanitize::line(&format!("{verb} {}", dir.join(PROJECT_FILE).display())));
    Ok(Exit::Done)
}
