//! `runs`: lists the stored runs, or removes some.

use std::time::{Duration, SystemTime};

use preflow_core::inspect::StoredRun;
use preflow_core::types::Status;
use preflow_engine::store::Store;

use crate::failure::{CommandResult, Exit, Failure};
use crate::home::Home;
use crate::terminal::table::table;
use crate::terminal::{labels, output, sanitize};

/// How many runs a person is shown, unless they ask for more.
const DEFAULT_LIMIT: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the runs of this program
    #[arg(long)]
    program: Option<String>,
    /// Only the runs that stand like this; several may be joined by commas
    #[arg(long, value_enum, value_delimiter = ',')]
    status: Vec<RunState>,
    /// Only the runs that have recorded nothing for this long, such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
    /// The most runs to list, or 0 for all [default: 30, and with --json all]
    #[arg(long, value_name = "N", conflicts_with = "prune")]
    limit: Option<usize>,
    /// Remove the runs instead of listing them. Without --status, only those that are done go
    #[arg(long)]
    pub(crate) prune: bool,
    /// Print the runs as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RunState {
    Running,
    Waiting,
    Done,
    Failed,
    Interrupted,
}

impl RunState {
    fn of(run: &StoredRun) -> Self {
        match run.status {
            None => Self::Running,
            Some(Status::Waiting) => Self::Waiting,
            Some(Status::Done) => Self::Done,
            Some(Status::Failed) => Self::Failed,
            Some(_) => Self::Interrupted,
        }
    }
}

impl Args {
    fn matches(&self, run: &StoredRun) -> bool {
        let state = RunState::of(run);
        // Any other run can still be resumed, so it is pruned only if --status names it.
        let by_default = self.status.is_empty() && (!self.prune || state == RunState::Done);
        (by_default || self.status.contains(&state))
            && self.program.as_ref().is_none_or(|name| name.replace('_', "-") == run.program)
            && self.older_than.is_none_or(|least| age(run.updated) >= least)
    }
}

pub(crate) fn run(args: &Args) -> CommandResult {
    let store = Home::find()?.existing_store()?;
    match store {
        Some(store) if args.prune => prune(args, &store)?,
        Some(store) => list(args, store.runs()?)?,
        None => list(args, Vec::new())?,
    }
    Ok(Exit::Done)
}

pub(crate) fn list(args: &Args, mut runs: Vec<StoredRun>) -> Result<(), Failure> {
    let stored = runs.len();
    runs.retain(|run| args.matches(run));
    let matching = runs.len();
    let limit = args.limit.or((!args.json).then_some(DEFAULT_LIMIT)).filter(|&limit| limit > 0);
    runs.truncate(limit.unwrap_or(matching));
    if args.json {
        return output::print_json(&runs);
    }
    if runs.is_empty() {
        output::note(if stored == 0 { "there are no runs" } else { "no run matches" });
        return Ok(());
    }
    let row = |run: &StoredRun| {
        let dir =
            run.dir.as_ref().map(|dir| sanitize::line(&dir.to_string_lossy())).unwrap_or_default();
        let status = labels::status(run.status).to_string();
        [run.id.to_string(), sanitize::line(&run.program), status, ago(age(run.updated)), dir]
    };
    let headings = ["RUN", "PROGRAM", "STATUS", "UPDATED", "FOLDER"];
    output::print(&table(headings, runs.iter().map(row).collect()))?;
    if matching > runs.len() {
        output::note(&format!("{} more; --limit 0 lists them all", matching - runs.len()));
    }
    Ok(())
}

fn prune(args: &Args, store: &Store) -> Result<(), Failure> {
    let removed = store.prune(|run| args.matches(run))?;
    let requests = Home::find()?.requests();
    for run in &removed {
        // Only a run with `--agent manual` has any.
        let _ = std::fs::remove_dir_all(requests.join(run.id.as_str()));
    }
    let left = store.runs()?;
    let plural = if removed.len() == 1 { "" } else { "s" };
    output::note(&format!("removed {} run{plural}; {} left", removed.len(), left.len()));
    let can_resume = |run: &StoredRun| run.status.is_some_and(|status| status != Status::Done);
    if args.status.is_empty() && left.iter().any(can_resume) {
        output::note(
            "runs that can be resumed stay, unless you add --status failed,waiting,interrupted",
        );
    }
    if args.json { output::print_json(&removed) } else { Ok(()) }
}

fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

fn ago(age: Duration) -> String {
    match age.as_secs() {
        seconds @ 0..60 => format!("{seconds}s ago"),
        seconds @ 60..3600 => format!("{}m ago", seconds / 60),
        seconds @ 3600..86_400 => format!("{}h ago", seconds / 3600),
        seconds => format!("{}d ago", seconds / 86_400),
    }
}
