//! The command line with runs that workers carry out. The crate that knows the way to them supplies it.

use std::future::Future;
use std::pin::Pin;
use std::process::ExitCode;

use clap::{ArgMatches, Args, CommandFactory};

use super::args::{Cli, Command};
use super::run::remote::{self, WorkerArgs};
use super::{Exit, Failure, Outcome, Programs, block_on, dispatch, output, parsed};
use crate::conduct::Terms;
use crate::journal::Timed;
use crate::remote::{Departure, Post};
use crate::run::Handle;
use crate::store::Record;
use crate::table::Flow;
use crate::{AnyProgram, Error, RunId, StoredRun};

/// Where runs are kept and carried out. Each call may come from another tokio runtime.
pub trait Cluster {
    /// The options that lead here, for a command that the user is told to type.
    fn options(&self) -> Vec<String>;

    fn start(&self, departure: Departure) -> impl Future<Output = Result<Handle, Error>>;

    fn resume(
        &self,
        flow: &'static Flow,
        run: RunId,
        terms: Terms,
        attended: bool,
    ) -> impl Future<Output = Result<Handle, Error>>;

    /// Newest first.
    fn runs(&self) -> impl Future<Output = Result<Vec<StoredRun>, Error>>;

    /// The run with just this id.
    fn run(&self, run: &RunId) -> impl Future<Output = Result<Option<StoredRun>, Error>>;

    fn journal(
        &self,
        run: &RunId,
        transcripts: bool,
    ) -> impl Future<Output = Result<Vec<Timed>, Error>>;

    /// Carries runs out until `stop` is ready.
    fn work(
        &self,
        posts: Vec<Post>,
        site: Option<String>,
        slots: usize,
        stop: Stop,
    ) -> impl Future<Output = Result<(), Error>>;
}

pub type Stop = Pin<Box<dyn Future<Output = ()>>>;

/// [`main`](super::main) with a `worker` command, and with the options `W` wherever a run is named.
/// `choose` says where those lead, if they were given.
pub fn main<W: Args, C: Cluster>(
    programs: &[&'static dyn AnyProgram],
    choose: fn(W) -> Option<C>,
) -> ExitCode {
    let worker = WorkerArgs::augment_args(clap::Command::new("worker"))
        .about("Carry out the runs that others start, until interrupted");
    let mut command = Cli::command().subcommand(worker);
    for name in ["run", "resume", "runs", "show", "worker"] {
        command = command.mut_subcommand(name, |command| {
            let about = command.get_about().cloned().unwrap_or_default();
            W::augment_args(command).about(about)
        });
    }
    super::parse_and(command, |matches| route(matches, Programs(programs), choose))
}

fn route<W: Args, C: Cluster>(
    matches: &ArgMatches,
    programs: Programs<'_>,
    choose: fn(W) -> Option<C>,
) -> Outcome {
    let cluster = match matches.subcommand() {
        Some(("run" | "resume" | "runs" | "show" | "worker", own)) => choose(parsed(own)?),
        _ => None,
    };
    cluster.iter().for_each(|cluster| output::lead_to_runs_with(&cluster.options()));
    if let Some(("worker", own)) = matches.subcommand() {
        let cluster = cluster.ok_or_else(|| {
            Failure::usage("a worker must be told where its runs come from; see --help")
        })?;
        return remote::work(&parsed(own)?, programs, &cluster);
    }
    match (parsed::<Cli>(matches)?.command, cluster) {
        (Command::Run(args), Some(cluster)) => remote::start(&args, programs, &cluster),
        (Command::Resume(args), Some(cluster)) => remote::resume(&args, programs, &cluster),
        (Command::Runs(args), Some(_)) if args.prune => Err(Failure::usage(
            "these runs are not in the store, and their server removes them by itself",
        )),
        (Command::Runs(args), Some(cluster)) => {
            super::runs::list(&args, block_on(cluster.runs())??).map(|()| Exit::Done)
        }
        (Command::Show(args), Some(cluster)) => {
            let (run, entries) = block_on(read(&cluster, &args.run, true))??;
            super::show::present(&args, Record::whole(run, entries))
        }
        (command, _) => dispatch(command, programs),
    }
}

/// The run that an id, the start of one or `last` names, and its journal.
pub(super) async fn read(
    cluster: &impl Cluster,
    name: &str,
    transcripts: bool,
) -> Result<(StoredRun, Vec<Timed>), Error> {
    let prefix = name.trim().to_ascii_lowercase();
    // A list may lag behind, so a whole id is looked up by itself.
    let run = match cluster.run(&prefix.parse()?).await? {
        Some(run) => run,
        None => {
            let mut runs = cluster.runs().await?;
            match prefix.as_str() {
                "last" => runs.truncate(1),
                _ => runs.retain(|run| run.id.as_str().starts_with(&prefix)),
            }
            let listed = StoredRun::only(runs, name)?;
            cluster.run(&listed.id).await?.unwrap_or(listed)
        }
    };
    let entries = cluster.journal(&run.id, transcripts).await?;
    Ok((run, entries))
}
