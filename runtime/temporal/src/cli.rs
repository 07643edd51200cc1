//! preflow's command line, with `worker` and `--temporal`.

use std::process::ExitCode;

use preflow_cli::Cli;
use preflow_cli::cluster::{Cluster, Stop, WorkerOptions};
use preflow_engine::driver::{
    AnyProgram, Error, Flow, Handle, RunId, RunOptions, RunRequest, StoredRun, TimedEntry,
    WorkerProgram,
};

use crate::{Server, Temporal, Worker};

/// All of `preflow::cli::main`, plus `worker --temporal ADDR`, and `--temporal ADDR` on `run`, `resume`,
/// `show` and `runs`.
pub fn main(programs: &[&'static dyn AnyProgram]) -> ExitCode {
    run(Cli::of(programs))
}

/// The same as [`main`], for a `preflow::cli::Cli`.
pub fn run(cli: Cli) -> ExitCode {
    preflow_cli::cluster::main(cli, |args: ServerArgs| args.temporal.is_some().then_some(args))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Temporal")]
struct ServerArgs {
    /// Use the Temporal server at this host:port
    #[arg(long, value_name = "ADDR")]
    temporal: Option<String>,
    /// Its namespace [default: TEMPORAL_NAMESPACE, or `default`]
    #[arg(long, value_name = "NAME", requires = "temporal")]
    namespace: Option<String>,
    /// The task queue [default: TEMPORAL_TASK_QUEUE, or `preflow`]
    #[arg(long, value_name = "NAME", requires = "temporal")]
    task_queue: Option<String>,
}

impl ServerArgs {
    async fn connect(&self) -> Result<Temporal, Error> {
        let server = Server::at(self.temporal.clone().unwrap_or_default());
        let server = self.namespace.iter().fold(server, Server::namespace);
        self.task_queue.iter().fold(server, Server::task_queue).connect().await
    }
}

impl Cluster for ServerArgs {
    fn options(&self) -> Vec<String> {
        let options = [
            ("--temporal", &self.temporal),
            ("--namespace", &self.namespace),
            ("--task-queue", &self.task_queue),
        ];
        options
            .into_iter()
            .filter_map(|(name, value)| Some([name.to_owned(), value.clone()?]))
            .flatten()
            .collect()
    }

    async fn start(&self, request: RunRequest) -> Result<Handle, Error> {
        self.connect().await?.submit(request).await
    }

    async fn resume(
        &self,
        flow: &'static Flow,
        run: RunId,
        options: RunOptions,
        wait_for_answers: bool,
    ) -> Result<Handle, Error> {
        self.connect().await?.resume_flow(flow, run, options, wait_for_answers).await
    }

    async fn runs(&self) -> Result<Vec<StoredRun>, Error> {
        self.connect().await?.runs().await
    }

    async fn run(&self, run: &RunId) -> Result<Option<StoredRun>, Error> {
        Ok(self.connect().await?.find(run).await?.map(|found| found.run))
    }

    async fn journal(&self, run: &RunId, transcripts: bool) -> Result<Vec<TimedEntry>, Error> {
        let temporal = self.connect().await?;
        let latest = temporal.describe(run).await?.execution;
        Ok(temporal.journal(run, latest, transcripts).await?.entries)
    }

    async fn work(
        &self,
        programs: Vec<WorkerProgram>,
        WorkerOptions { site, slots, heartbeat }: &WorkerOptions,
        stop: Stop,
    ) -> Result<(), Error> {
        let worker = programs.into_iter().fold(Worker::new().slots(slots.get()), Worker::add);
        let worker = heartbeat.iter().copied().fold(worker, Worker::heartbeat);
        site.iter().fold(worker, Worker::site).run(&self.connect().await?, stop).await
    }
}
