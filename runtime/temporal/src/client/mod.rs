//! Starts and resumes runs on Temporal, behind the same handle as a local run.

mod follow;
mod read;
mod watch;

use std::time::{Duration, SystemTime};

use preflow::__private::Handle;
use preflow::conduct::{Conductor, Terms};
use preflow::journal::History;
use preflow::remote::Departure;
use preflow::table::Flow;
use preflow::{Budget, Error, Program, Run, RunBuilder, RunId, Signature};
use temporalio_client::errors::WorkflowStartError;
use temporalio_client::{
    Client, NamespacedClient, WorkflowExecutionInfo, WorkflowHandle, WorkflowStartOptions,
};
use temporalio_common::MemoValues;

use self::follow::Follower;
#[cfg(feature = "cli")]
pub(crate) use self::read::Described;
use crate::wire::{self, Begin, Start, Version, memo};
use crate::workflow::RunWorkflow;

pub(crate) type Execution =
    WorkflowHandle<Client, <RunWorkflow as temporalio_sdk::workflows::WorkflowImplementation>::Run>;

/// One execution of a run's workflow, or with no id the latest.
pub(crate) fn execution(client: &Client, workflow_id: String, id: Option<String>) -> Execution {
    let info = WorkflowExecutionInfo::builder()
        .namespace(client.namespace())
        .workflow_id(workflow_id)
        .maybe_run_id(id);
    WorkflowHandle::new(client.clone(), info.build())
}

/// A connection to Temporal, and the task queue that the workers poll. Clones share the connection.
///
/// Its runs have the same handle as local ones, with one difference: dropping it leaves the run going.
#[derive(Clone, Debug)]
pub struct Temporal {
    pub(crate) client: Client,
    pub(crate) queue: String,
}

/// What a resume changes. The default changes nothing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Resume {
    terms: Terms,
    unattended: bool,
}

impl Resume {
    /// Forgets the values, skips and approvals of this task and of all after it, so that they run again.
    pub fn from(mut self, task: impl ToString) -> Self {
        self.terms.from = Some(task.to_string());
        self
    }

    /// Replaces the limits that this budget sets. What was spent before still counts.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.terms.budget = budget;
        self
    }

    /// Gives every approval that is asked for until the run is next resumed.
    pub fn approve_all(mut self) -> Self {
        self.terms.yes = true;
        self
    }

    /// Ends the handle's events as soon as the run has nothing to do but wait.
    pub fn stop_when_waiting(self) -> Self {
        Self { unattended: true, ..self }
    }
}

impl Temporal {
    /// Uses a client that is already connected. [`Server`](crate::Server) makes one.
    pub fn new(client: Client, task_queue: impl Into<String>) -> Self {
        Self { client, queue: task_queue.into() }
    }

    /// Starts a run that was set up as a local one would be.
    ///
    /// The agent, the state and the secrets are the workers'. Secrets in the inputs are not sent.
    ///
    /// # Errors
    ///
    /// If something that the run was given is wrong, or Temporal does not take it. If no worker can, the
    /// error comes from [`Run::finish`].
    pub async fn start<S: Signature>(&self, run: RunBuilder<S>) -> Result<Run<S>, Error> {
        let (program, departure) = preflow::remote::depart(run).await?;
        Ok(self.depart(departure).await?.typed(program))
    }

    /// Picks a run up. One that is under way is just followed. Any other tries its failed required
    /// tasks again and goes on, and repeats no task that has finished.
    ///
    /// # Errors
    ///
    /// If there is no such run, no worker answers for it, or the changes do not fit it.
    pub async fn resume<S: Signature>(
        &self,
        program: &'static Program<S>,
        run: RunId,
        changes: Resume,
    ) -> Result<Run<S>, Error> {
        let flow = preflow::remote::flow(program);
        Ok(self.pick_up(flow, run, changes.terms, !changes.unattended).await?.typed(program))
    }

    pub(crate) async fn depart(&self, departure: Departure) -> Result<Handle, Error> {
        let Departure { flow, run, given, terms, attended } = departure;
        let memo = memo_of(flow, SystemTime::now(), &terms);
        let id = self.begin(flow, &run, Begin::New { given, terms }, memo).await?;
        Ok(self.follow(flow, run, id, 0, attended))
    }

    pub(crate) async fn pick_up(
        &self,
        flow: &'static Flow,
        run: RunId,
        mut terms: Terms,
        attended: bool,
    ) -> Result<Handle, Error> {
        let latest = self.describe(&run).await?;
        if latest.program != flow.name {
            return Err(Error::Invalid(format!(
                "that is a run of `{}`, not of `{}`",
                latest.program, flow.name
            )));
        }
        if let Some(cause) = wire::refuse_size("the answers take", wire::size(&terms)) {
            return Err(Error::Invalid(cause));
        }
        if latest.is_open {
            let open = self.execution(&run, Some(latest.execution.clone()));
            let resumed =
                read::answered(open.execute_update(RunWorkflow::resume, terms, Default::default()))
                    .await?;
            return Ok(self.follow(
                flow,
                run,
                latest.execution,
                resumed.map_err(Error::Invalid)?,
                attended,
            ));
        }

        // Whatever the workflow would refuse is refused here, before a new execution exists.
        let journal = self.journal(&run, latest.execution, false).await?;
        let history = History::read(journal.entries)?;
        terms.inherit(&history);
        let given = preflow::remote::given(flow, &history.header.given)?;
        Conductor::open(run.clone(), &given, terms.clone(), Some(history), true)?;
        let memo = memo_of(flow, latest.started, &terms);
        let id = self
            .begin(flow, &run, Begin::Resume { earlier: journal.execution, terms }, memo)
            .await?;
        Ok(self.follow(flow, run, id, 0, attended))
    }

    /// Starts an execution, and returns its id.
    async fn begin(
        &self,
        flow: &Flow,
        run: &RunId,
        begin: Begin,
        memo: MemoValues,
    ) -> Result<String, Error> {
        let start = Start { version: Version::of(flow), run: run.clone(), begin };
        if let Some(cause) = wire::refuse_size("the run's inputs take", wire::size(&start)) {
            return Err(Error::Invalid(cause));
        }
        let options = WorkflowStartOptions::new(&self.queue, wire::workflow_id(run))
            .memo(memo)
            .static_summary(flow.name.to_owned())
            .task_timeout(Duration::from_secs(30));
        match self.client.start_workflow(RunWorkflow::run, start, options.build()).await {
            Ok(started) => Ok(started.info().run_id.clone().unwrap_or_default()),
            Err(WorkflowStartError::AlreadyStarted { .. }) => Err(preflow::remote::in_use(run)),
            Err(error) => Err(Error::Unreachable(format!(
                "Temporal did not start the run: {}",
                read::cause(&error)
            ))),
        }
    }

    fn follow(
        &self,
        flow: &'static Flow,
        run: RunId,
        execution: String,
        told: usize,
        attended: bool,
    ) -> Handle {
        let temporal = self.clone();
        Handle::spawn(run.clone(), move |orders, watcher| {
            Follower { temporal, flow, run, execution, told, attended, orders, watcher }.run()
        })
    }

    fn execution(&self, run: &RunId, id: Option<String>) -> Execution {
        execution(&self.client, wire::workflow_id(run), id)
    }
}

fn memo_of(flow: &Flow, started: SystemTime, terms: &Terms) -> MemoValues {
    let mut values = MemoValues::new();
    values.insert(memo::PROGRAM, flow.name.to_owned());
    values.insert(memo::STARTED, started);
    if let Some(dir) = &terms.dir {
        values.insert(memo::DIR, dir.clone());
    }
    values
}
