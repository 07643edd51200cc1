//! A process that carries out runs: it holds the programs, the agent, the state and the secrets.

use std::future::Future;
use std::sync::Arc;
use std::time::Duration;

use preflow_engine::driver::{
    Agent, AnyAgent, Error, Overrides, Program, Secret, Signature, WorkerProgram, error, route,
    route_path,
};
use prost::Message;
use temporalio_common::protos::temporal::api::history::v1::History;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};
use temporalio_sdk::{Runtime, WorkerOptions};

use crate::catalog::Catalog;
use crate::client::Temporal;
use crate::workflow::{Activities, RunWorkflow};
use crate::{heartbeat, wire};

/// Carries out the runs of some programs. Any number of workers may share a task queue.
///
/// ```no_run
/// # preflow::flow! { program greet; task wave { run: wave } }
/// # async fn wave(_: &Context) -> std::io::Result<()> { Ok(()) }
/// use preflow_temporal::{Server, Worker};
///
/// # #[tokio::main] async fn main() -> Result<(), preflow::Error> {
/// let temporal = Server::at("localhost:7233").connect().await?;
/// let stop = async { tokio::signal::ctrl_c().await.expect("signals work") };
/// Worker::new().program(&PROGRAM, ()).run(&temporal, stop).await
/// # }
/// ```
#[must_use = "a worker does nothing until it is run"]
pub struct Worker {
    programs: Vec<WorkerProgram>,
    agent: Option<AnyAgent>,
    routes: Vec<(String, AnyAgent)>,
    secrets: Vec<(String, Secret)>,
    overrides: Option<Overrides>,
    site: Option<String>,
    slots: usize,
    heartbeat: Duration,
}

impl Default for Worker {
    fn default() -> Self {
        Self {
            programs: Vec::new(),
            agent: None,
            routes: Vec::new(),
            secrets: Vec::new(),
            overrides: None,
            site: None,
            slots: 100,
            heartbeat: heartbeat::DEFAULT_INTERVAL,
        }
    }
}

impl Worker {
    /// A worker with no programs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a program. Each attempt gets a clone of `state`, which is `()` for a program with none.
    pub fn program<S: Signature<State: Clone>>(
        self,
        program: &'static Program<S>,
        state: S::State,
    ) -> Self {
        self.add(WorkerProgram::new(program, state))
    }

    pub(crate) fn add(mut self, program: WorkerProgram) -> Self {
        self.programs.push(program);
        self
    }

    /// Sets who answers the agent tasks.
    pub fn agent(self, agent: impl Agent) -> Self {
        Self { agent: Some(AnyAgent::new(agent)), ..self }
    }

    /// Gives the task of this name an agent of its own, in each program that has one. The name of a call means
    /// all the tasks inside it, and one of those is named like `review/fix`.
    pub fn agent_for(mut self, task: impl ToString, agent: impl Agent) -> Self {
        self.routes.push((task.to_string(), AnyAgent::new(agent)));
        self
    }

    /// Gives the secret input of this name to each program that has one. It never leaves the worker.
    pub fn secret(mut self, input: &str, secret: impl Into<Secret>) -> Self {
        self.secrets.push((input.to_owned(), secret.into()));
        self
    }

    /// Lets files replace the embedded prompts. They are read and checked when the worker starts.
    pub fn overrides(self, overrides: Overrides) -> Self {
        Self { overrides: Some(overrides), ..self }
    }

    /// Names the files that this worker sees. A run that works in a folder stays on the site that took
    /// it, so give one name to workers that share a volume, and to no others. The default is the name
    /// of the host.
    pub fn site(self, name: impl Into<String>) -> Self {
        Self { site: Some(name.into()), ..self }
    }

    /// Caps the attempts that it makes at once, for runs that have a site and again for runs that have
    /// none. The default is 100, and the least is 1.
    pub fn slots(self, slots: usize) -> Self {
        Self { slots: slots.max(1), ..self }
    }

    /// Sets how often a running attempt shows that it is alive, which is also when it hears of a
    /// cancellation. The default is 5 seconds, the least is 1, and the most is 10 minutes.
    ///
    /// In the runs that this worker takes, a worker counts as dead after three intervals with no
    /// heartbeat, and no sooner than after 15 seconds.
    pub fn heartbeat(self, interval: Duration) -> Self {
        Self { heartbeat: interval.clamp(heartbeat::MIN_INTERVAL, heartbeat::MAX_INTERVAL), ..self }
    }

    /// Works until `stop` is ready. The attempts under way are then ended, and other workers go on
    /// with them. The future is not `Send`, as Temporal's own is not.
    ///
    /// # Errors
    ///
    /// If an override is broken, no program has a task that was given an agent, or Temporal refuses the
    /// worker, as for a namespace that does not exist.
    pub async fn run(
        mut self,
        temporal: &Temporal,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let site = self
            .site
            .clone()
            .unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into());
        if let Some(overrides) = &self.overrides {
            for program in &mut self.programs {
                program.load(overrides).await?;
            }
        }
        let Self { slots, heartbeat, .. } = self;
        let catalog = self.into_catalog()?;
        let options = |queue: &str| {
            let fixed = FixedSizeSlotSupplier::new;
            let tuner = TunerHolder::builder()
                .activity_task_slot_supplier(fixed(slots))
                .workflow_task_slot_supplier(fixed(100))
                .local_activity_task_slot_supplier(fixed(1))
                .nexus_task_slot_supplier(fixed(1));
            WorkerOptions::new(queue)
                .register_activities(Activities {
                    catalog: Arc::clone(&catalog),
                    site: site.clone(),
                    heartbeat,
                    params: Default::default(),
                })
                .tuner(tuner.build())
                // An attempt paces its own heartbeats, so the SDK need hold none back.
                .max_heartbeat_throttle_interval(heartbeat::MIN_INTERVAL)
                .graceful_shutdown_period(Duration::ZERO)
        };
        let for_all = options(&temporal.queue).register_workflow_with_factory(factory(&catalog));
        let for_site = options(&wire::site_queue(&temporal.queue, &site));

        let runtime = Runtime::from_current_tokio(Default::default()).map_err(broken)?;
        let worker =
            |options| temporalio_sdk::Worker::new(&runtime, temporal.client.clone(), options);
        let mut for_all = worker(for_all.map_err(broken)?.build()).map_err(broken)?;
        let mut for_site = worker(for_site.build()).map_err(broken)?;
        let shut_down = (for_all.shutdown_handle(), for_site.shutdown_handle());
        let stopping = async {
            stop.await;
            shut_down.0();
            shut_down.1();
            std::future::pending().await
        };
        tokio::select! {
            ended = async { tokio::try_join!(for_all.run(), for_site.run()) } => ended.map(drop).map_err(broken),
            never = stopping => never,
        }
    }

    /// Checks that this worker could carry on a run, from what [`Temporal::history`] gave of it. It needs
    /// no server, and runs no task.
    ///
    /// # Errors
    ///
    /// If the flow has changed, or the history is not one that this release would have made.
    pub async fn replay(self, history: &[u8]) -> Result<(), Error> {
        let options = WorkflowReplayerOptions::new()
            .register_workflow_with_factory(factory(&self.into_catalog()?));
        let replayer = WorkflowReplayer::new(options.map_err(broken)?.build()).map_err(broken)?;
        replayer
            .replay_workflow(History::decode(history).map_err(broken)?.into())
            .await
            .map_err(broken)
    }

    fn into_catalog(self) -> Result<Arc<Catalog>, Error> {
        let flows = Vec::from_iter(self.programs.iter().map(|program| program.flow));
        self.routes.iter().try_for_each(|(task, _)| route_path(&flows, task).map(drop))?;
        let complete = |program: WorkerProgram| {
            let mut program = program.with_defaults(self.agent.clone(), &self.secrets);
            let own =
                self.routes.iter().filter(|(task, _)| route_path(&[program.flow], task).is_ok());
            program.agent = route(program.flow, program.agent.clone(), own.cloned().collect())?;
            Ok(program)
        };
        let programs =
            self.programs.into_iter().map(complete).collect::<Result<Vec<_>, Error>>()?;
        Ok(Arc::new(Catalog::new(programs)))
    }
}

impl std::fmt::Debug for Worker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Worker").field("site", &self.site).finish_non_exhaustive()
    }
}

fn factory(catalog: &Arc<Catalog>) -> impl Fn() -> RunWorkflow + Send + Sync + use<> {
    let catalog = Arc::clone(catalog);
    move || RunWorkflow::new(Arc::clone(&catalog))
}

fn broken(error: impl std::error::Error + 'static) -> Error {
    Error::Broken(format!("the worker cannot go on: {}", error::chain(&error)))
}
