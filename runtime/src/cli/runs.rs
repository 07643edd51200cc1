//! `runs`: lists the stored runs, or removes some.

use std::time::{Duration, SystemTime};

use console::{StyledObject, style};

use super::table::table;
use super::{Exit, Failure, Home, Outcome, inert, output};
use crate::{Status, Store, StoredRun};

/// How many runs a person is shown, unless they ask for more.
const SHOWN: usize = 30;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only the runs of this program
    #[arg(long)]
    program: Option<String>,
    /// Only the runs that stand like this; several may be joined by commas
    #[arg(long, value_enum, value_delimiter = ',')]
    status: Vec<Standing>,
    /// Only the runs that have recorded nothing for this long, such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
    /// The most runs to list, or 0 for all [default: 30, and with --json all]
    #[arg(long, value_name = "N", conflicts_with = "prune")]
    limit: Option<usize>,
    /// Remove the runs instead of listing them. Without --status, only those that are done go
    #[arg(long)]
    pub(super) prune: bool,
    /// Print the runs as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Standing {
    Running,
    Waiting,
    Done,
    Failed,
    Interrupted,
}

impl Standing {
    fn of(run: &StoredRun) -> Self {
        match run.status {
            None => Self::Running,
            Some(Status::Waiting) => Self::Waiting,
            Some(Status::Done) => Self::Done,
            Some(Status::Failed) => Self::Failed,
            Some(Status::Interrupted) => Self::Interrupted,
        }
    }
}

impl Args {
    fn picks(&self, run: &StoredRun) -> bool {
        let standing = Standing::of(run);
        // Any other run can still be resumed, so it goes only when it is asked for by its status.
        let by_default = self.status.is_empty() && (!self.prune || standing == Standing::Done);
        (by_default || self.status.contains(&standing))
            && self.program.as_ref().is_none_or(|name| name.replace('_', "-") == run.program)
            && self.older_than.is_none_or(|least| age(run.updated) >= least)
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let store = Home::find()?.existing_store()?;
    match store {
        Some(store) if args.prune => prune(args, &store)?,
        Some(store) => list(args, store.runs()?)?,
        None => list(args, Vec::new())?,
    }
    Ok(Exit::Done)
}

pub(super) fn list(args: &Args, mut runs: Vec<StoredRun>) -> Result<(), Failure> {
    let stored = runs.len();
    runs.retain(|run| args.picks(run));
    let picked = runs.len();
    let limit = args.limit.or((!args.json).then_some(SHOWN)).filter(|&limit| limit > 0);
    runs.truncate(limit.unwrap_or(picked));
    if args.json {
        return output::print_json(&runs);
    }
    if runs.is_empty() {
        output::note(if stored == 0 { "there are no runs" } else { "no run matches" });
        return Ok(());
    }
    let row = |run: &StoredRun| {
        let dir =
            run.dir.as_ref().map(|dir| inert::line(&dir.to_string_lossy())).unwrap_or_default();
        let status = status(run.status).to_string();
        [run.id.to_string(), inert::line(&run.program), status, ago(age(run.updated)), dir]
    };
    let headings = ["RUN", "PROGRAM", "STATUS", "UPDATED", "FOLDER"];
    output::print(&table(headings, runs.iter().map(row).collect()))?;
    if picked > runs.len() {
        output::note(&format!("{} more; --limit 0 lists them all", picked - runs.len()));
    }
    Ok(())
}

fn prune(args: &Args, store: &Store) -> Result<(), Failure> {
    let removed = store.prune(|run| args.picks(run))?;
    let requests = Home::find()?.requests();
    for run in &removed {
        // Only a run with `--agent manual` has any.
        let _ = std::fs::remove_dir_all(requests.join(run.id.as_str()));
    }
    let left = store.runs()?;
    let plural = if removed.len() == 1 { "" } else { "s" };
    output::note(&format!("removed {} run{plural}; {} left", removed.len(), left.len()));
    let can_go_on = |run: &StoredRun| run.status.is_some_and(|status| status != Status::Done);
    if args.status.is_empty() && left.iter().any(can_go_on) {
        output::note(
            "runs that can be resumed stay, unless you add --status failed,waiting,interrupted",
        );
    }
    if args.json { output::print_json(&removed) } else { Ok(()) }
}

/// A run's status, in its colour.
pub(super) fn status(status: Option<Status>) -> StyledObject<String> {
    let word = style(status.map_or_else(|| "running".to_owned(), |status| status.to_string()));
    match status {
        None => word.cyan(),
        Some(Status::Done) => word.green(),
        Some(Status::Failed) => word.red(),
        Some(Status::Waiting | Status::Interrupted) => word.yellow(),
    }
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
