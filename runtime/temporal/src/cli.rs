//! preflow's command line, with `worker` and `--temporal`.

use std::process::ExitCode;

use preflow::__private::Handle;
use preflow::cli::cluster::{Cluster, Stop};
use preflow::conduct::Terms;
use preflow::journal::Timed;
use preflow::remote::{Departure, Post};
use preflow::table::Flow;
use preflow::{AnyProgram, Error, RunId, StoredRun};

use crate::client::Described;
use crate::{Server, Temporal, Worker};

/// All of `preflow::cli::main`, plus `worker --temporal ADDR`, and `--temporal ADDR` on `run`, `resume`,
/// `show` and `runs`.
pub fn main(programs: &[&'static dyn AnyProgram]) -> ExitCode {
    preflow::cli::cluster::main(programs, |way: Way| way.temporal.is_some().then_some(way))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Temporal")]
struct Way {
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

impl Way {
    async fn connect(&self) -> Result<Temporal, Error> {
        let server = Server::at(self.temporal.clone().unwrap_or_default());
        let server = self.namespace.iter().fold(server, Server::namespace);
        self.task_queue.iter().fold(server, Server::task_queue).connect().await
    }
}

impl Cluster for Way {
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

    async fn start(&self, departure: Departure) -> Result<Handle, Error> {
        self.connect().await?.depart(departure).await
    }

    async fn resume(
        &self,
        flow: &'static Flow,
        run: RunId,
        terms: Terms,
        attended: bool,
    ) -> Result<Handle, Error> {
        self.connect().await?.pick_up(flow, run, terms, attended).await
    }

    async fn runs(&self) -> Result<Vec<StoredRun>, Error> {
        Ok(self.connect().await?.list().await?.into_iter().map(stored).collect())
    }

    async fn run(&self, run: &RunId) -> Result<Option<StoredRun>, Error> {
        Ok(self.connect().await?.look_up(run).await?.map(stored))
    }

    async fn journal(&self, run: &RunId, transcripts: bool) -> Result<Vec<Timed>, Error> {
        let temporal = self.connect().await?;
        let latest = temporal.describe(run).await?.execution;
        Ok(temporal.journal(run, latest, transcripts).await?.entries)
    }

    async fn work(
        &self,
        posts: Vec<Post>,
        site: Option<String>,
        slots: usize,
        stop: Stop,
    ) -> Result<(), Error> {
        let worker = posts.into_iter().fold(Worker::new().slots(slots), Worker::post);
        site.into_iter().fold(worker, Worker::site).run(&self.connect().await?, stop).await
    }
}

fn stored(run: Described) -> StoredRun {
    StoredRun::elsewhere(run.run, run.program, run.status, run.dir, run.started, run.updated)
}
