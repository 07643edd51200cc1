//! `preflow check`.

mod report;

use std::path::PathBuf;
use std::sync::mpsc;

use preflow_cli::extension::{CommandResult, Exit, Failure, note, warn};
use preflow_engine::run::AnyProgram;

use crate::watch::{SETTLING_TIME, Watcher};
use crate::workspace::Workspace;

/// Check the flows and prompts of a crate or workspace, without cargo
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A crate, a folder in one, or a folder of several
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Print the errors and warnings as JSON
    #[arg(long)]
    json: bool,
    /// Check again after each change, until interrupted
    #[arg(long)]
    watch: bool,
}

pub(crate) fn run(args: &Args, installed: &[&'static dyn AnyProgram]) -> CommandResult {
    let shown = args.dir.display();
    let dir =
        dunce::canonicalize(&args.dir).map_err(|why| Failure::usage(format!("{shown}: {why}")))?;
    if !dir.is_dir() {
        return Err(Failure::usage(format!("{shown} is not a folder"))
            .with_help("name the folder of its crate"));
    }
    let mut workspace = Workspace::new(&[dir], installed);
    workspace.load();
    if workspace.programs().next().is_none() && workspace.problems().is_empty() {
        return Err(Failure::usage(format!("there is no flow in {shown}"))
            .with_help("name a crate that has a `flow!`, or a folder that holds such crates"));
    }
    if args.watch {
        return watch(workspace, args.json);
    }
    report::print(&workspace, args.json, false)?;
    Ok(if workspace.problems().iter().any(|it| it.is_error) { Exit::Failed } else { Exit::Done })
}

fn watch(mut workspace: Workspace, json: bool) -> CommandResult {
    let (sender, changes) = mpsc::channel();
    let mut watcher = Watcher::new(move || _ = sender.send(()));
    let cannot_watch = |why| format!("cannot watch for changes: {why}");
    watcher.watch(workspace.watched()).map_err(|why| Failure::failed(cannot_watch(why)))?;
    loop {
        workspace.load();
        match watcher.watch(workspace.watched()) {
            // A change between the reading and the watching of a new folder would be missed.
            Ok(true) => workspace.load(),
            Ok(false) => {}
            Err(why) => warn(&cannot_watch(why)),
        }
        report::print(&workspace, json, true)?;
        changes.recv().map_err(Failure::failed)?;
        while changes.recv_timeout(SETTLING_TIME).is_ok() {}
        if !json {
            note("");
        }
    }
}
