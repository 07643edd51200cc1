//! The command line for runs that are stored on a server and executed by workers. `preflow-temporal`
//! implements [`Cluster`].

mod run;
mod worker;

use std::pin::Pin;
use std::process::ExitCode;

use clap::{ArgMatches, Args};
use preflow_core::coordinator::RunOptions;
use preflow_core::coordinator::journal::TimedEntry;
use preflow_core::flow::table::Flow;
use preflow_core::inspect::{Record, StoredRun};
use preflow_core::types::{Error, RunId};
use preflow_engine::run::Handle;
use preflow_engine::run::remote::{RunRequest, WorkerProgram};

pub use self::worker::WorkerOptions;
use crate::builder::Cli;
use crate::commands::{Command, Root, dispatch, from_matches, parse_and_run, runs, show};
use crate::executor::block_on;
use crate::extension::Extension;
use crate::failure::{CommandResult, Exit, Failure};
use crate::programs::Programs;
use crate::terminal::output;

/// A server that stores runs, and its workers. Each call may come from another tokio runtime.
pub trait Cluster {
    /// The options that select this cluster, to repeat in commands that the user is told to type.
    fn options(&self) -> Vec<String>;

    /// Starts a run.
    fn start(&self, request: RunRequest) -> impl Future<Output = Result<Handle, Error>>;

    /// Resumes a run. Without `wait_for_answers`, it stops once only waiting tasks are left.
    fn resume(
        &self,
        flow: &'static Flow,
        run: RunId,
        options: RunOptions,
        wait_for_answers: bool,
    ) -> impl Future<Output = Result<Handle, Error>>;

    /// Every run, newest first.
    fn runs(&self) -> impl Future<Output = Result<Vec<StoredRun>, Error>>;

    /// The run with exactly this id.
    fn run(&self, run: &RunId) -> impl Future<Output = Result<Option<StoredRun>, Error>>;

    /// A run's journal. Requests and replies are included only with `transcripts`.
    fn journal(
        &self,
        run: &RunId,
        transcripts: bool,
    ) -> impl Future<Output = Result<Vec<TimedEntry>, Error>>;

    /// Runs a worker until `stop` is ready.
    fn work(
        &self,
        programs: Vec<WorkerProgram>,
        options: &WorkerOptions,
        stop: Stop,
    ) -> impl Future<Output = Result<(), Error>>;
}

/// Becomes ready when a worker should stop.
pub type Stop = Pin<Box<dyn Future<Output = ()>>>;

/// [`Cli::run`] with a `worker` command, and with the options `W` wherever a run is named.
/// `choose` returns the cluster that those options select, if they were given.
pub fn main<W: Args, C: Cluster>(
    Cli { command, programs, extensions, before_run }: Cli,
    choose: fn(W) -> Option<C>,
) -> ExitCode {
    let worker = worker::Args::augment_args(clap::Command::new("worker"))
        .about("Carry out the runs that others start, until interrupted");
    let mut command = command.subcommand(worker);
    for name in ["run", "resume", "runs", "show", "worker"] {
        command = command.mut_subcommand(name, |command| {
            let about = command.get_about().cloned().unwrap_or_default();
            W::augment_args(command).about(about)
        });
    }
    let programs = Programs(&programs, &before_run);
    parse_and_run(command, programs, &extensions, |matches| {
        route(matches, programs, &extensions, choose)
    })
}

fn route<W: Args, C: Cluster>(
    matches: &ArgMatches,
    programs: Programs<'_>,
    extensions: &[Extension],
    choose: fn(W) -> Option<C>,
) -> CommandResult {
    let cluster = match matches.subcommand() {
        Some(("run" | "resume" | "runs" | "show" | "worker", arguments)) => {
            choose(from_matches(arguments)?)
        }
        _ => None,
    };
    cluster.iter().for_each(|cluster| output::set_cluster_options(&cluster.options()));
    if let Some(("worker", arguments)) = matches.subcommand() {
        let cluster = cluster.ok_or_else(|| {
            Failure::usage("a worker must be told where its runs come from; see --help")
        })?;
        return worker::run(&from_matches(arguments)?, programs, &cluster);
    }
    match (from_matches::<Root>(matches)?.command, cluster) {
        (Command::Run(args), Some(cluster)) => run::start(&args, programs, &cluster),
        (Command::Resume(args), Some(cluster)) => run::resume(&args, programs, &cluster),
        (Command::Runs(args), Some(_)) if args.prune => Err(Failure::usage(
            "these runs are not in the store, and their server removes them by itself",
        )),
        (Command::Runs(args), Some(cluster)) => {
            runs::list(&args, block_on(cluster.runs())??).map(|()| Exit::Done)
        }
        (Command::Show(args), Some(cluster)) => {
            let (run, entries) = block_on(read_run(&cluster, &args.run, true))??;
            show::present(&args, Record::whole(run, entries), programs)
        }
        (command, _) => dispatch(command, programs, extensions),
    }
}

/// The run that an id, the start of one or `last` names, and its journal.
async fn read_run(
    cluster: &impl Cluster,
    name: &str,
    transcripts: bool,
) -> Result<(StoredRun, Vec<TimedEntry>), Error> {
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
