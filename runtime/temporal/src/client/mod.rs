//! Starts and resumes runs on Temporal, behind the same handle as a local run.

mod follow;
mod list;
mod read;
mod watch;

use std::time::{Duration, SystemTime};

use preflow_engine::driver::{
    Answer, Budget, Coordinator, Error, Flow, FlowVersion, Handle, History, Params, Program, Run,
    RunBuilder, RunId, RunOptions, RunRequest, Signature, check_program, error, flow_of,
};
use temporalio_client::errors::WorkflowStartError;
use temporalio_client::{Client, WorkflowStartOptions};
use temporalio_common::MemoValues;

use self::follow::Follower;
use crate::wire::{self, Begin, Start, memo};
use crate::workflow::{Execution, RunWorkflow, execution};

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
    options: RunOptions,
    answers: Vec<(String, Answer)>,
    stop_when_waiting: bool,
}

impl Resume {
    /// Forgets the values, skips and approvals of this task and of all after it, so that they run again.
    pub fn from(mut self, task: impl ToString) -> Self {
        self.options.from = Some(task.to_string());
        self
    }

    /// Answers the questions of a waiting task, named as in `"draft"` or `"write-job[2]"`.
    pub fn answer(self, task: impl ToString, text: impl Into<String>) -> Self {
        self.give(task, Answer::Text(text.into()))
    }

    /// Lets a task start that waits for its `confirm`.
    pub fn approve(self, task: impl ToString) -> Self {
        self.give(task, Answer::Approve)
    }

    /// Refuses a task that waits for its `confirm`.
    pub fn reject(self, task: impl ToString) -> Self {
        self.give(task, Answer::Reject)
    }

    /// Gives the reply that an agent left to a person.
    pub fn reply(self, task: impl ToString, reply: impl Into<String>) -> Self {
        self.give(task, Answer::Reply(reply.into()))
    }

    /// Replaces the limits that this budget sets. What was spent before still counts.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.options.budget = budget;
        self
    }

    /// Gives every approval that is asked for until the run is next resumed.
    pub fn approve_all(mut self) -> Self {
        self.options.yes = true;
        self
    }

    /// Ends the handle's events as soon as the run has nothing to do but wait.
    pub fn stop_when_waiting(self) -> Self {
        Self { stop_when_waiting: true, ..self }
    }

    fn give(mut self, task: impl ToString, answer: Answer) -> Self {
        self.answers.push((task.to_string(), answer));
        self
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
        let (program, request) = RunRequest::from_builder(run).await?;
        Ok(self.submit(request).await?.typed(program))
    }

    /// Picks a run up. One that is under way is just followed. Any other tries its failed required
    /// tasks again and goes on, and repeats no task that has finished. An answer among the changes goes to the
    /// task that waits, before any failure is tried again.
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
        let Resume { mut options, answers, stop_when_waiting } = changes;
        for (task, answer) in answers {
            options.answers.push((task.parse()?, answer));
        }
        let resumed = self.resume_flow(flow_of(program), run, options, !stop_when_waiting);
        Ok(resumed.await?.typed(program))
    }

    pub(crate) async fn submit(&self, request: RunRequest) -> Result<Handle, Error> {
        let RunRequest { flow, run, params, options, wait_for_answers } = request;
        let memo = memo_of(flow, SystemTime::now(), &options);
        let id = self.begin(flow, &run, Begin::New { params, options }, memo).await?;
        Ok(self.follow(flow, run, id, 0, wait_for_answers))
    }

    pub(crate) async fn resume_flow(
        &self,
        flow: &'static Flow,
        run: RunId,
        mut options: RunOptions,
        wait_for_answers: bool,
    ) -> Result<Handle, Error> {
        let latest = self.describe(&run).await?;
        check_program(&latest.run.program, flow)?;
        if let Some(cause) = wire::refuse_size("the answers take", wire::size(&options)) {
            return Err(Error::Invalid(cause));
        }
        if latest.is_open {
            let open = self.execution(&run, Some(latest.execution.clone()));
            let resumed = read::with_worker_timeout(open.execute_update(
                RunWorkflow::resume,
                options,
                Default::default(),
            ))
            .await?;
            return Ok(self.follow(
                flow,
                run,
                latest.execution,
                resumed.map_err(Error::Invalid)?,
                wait_for_answers,
            ));
        }

        // Whatever the workflow would refuse is refused here, before a new execution exists.
        let journal = self.journal(&run, latest.execution, false).await?;
        let history = History::read(journal.entries)?;
        options.inherit(&history);
        let params = Params::with_placeholders(flow, &history.header.params)?;
        Coordinator::open(run.clone(), &params, options.clone(), Some(history), true)?;
        let memo = memo_of(flow, latest.run.started, &options);
        let id = self
            .begin(flow, &run, Begin::Resume { earlier: journal.execution, options }, memo)
            .await?;
        Ok(self.follow(flow, run, id, 0, wait_for_answers))
    }

    /// Starts an execution, and returns its id.
    async fn begin(
        &self,
        flow: &Flow,
        run: &RunId,
        begin: Begin,
        memo: MemoValues,
    ) -> Result<String, Error> {
        let start = Start { version: FlowVersion::of(flow), run: run.clone(), begin };
        if let Some(cause) = wire::refuse_size("the run's inputs take", wire::size(&start)) {
            return Err(Error::Invalid(cause));
        }
        let options = WorkflowStartOptions::new(&self.queue, wire::workflow_id(run))
            .memo(memo)
            .static_summary(flow.name.to_owned())
            .task_timeout(Duration::from_secs(30));
        match self.client.start_workflow(RunWorkflow::run, start, options.build()).await {
            Ok(started) => Ok(started.info().run_id.clone().unwrap_or_default()),
            Err(WorkflowStartError::AlreadyStarted { .. }) => Err(error::in_use(run)),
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
        events_sent: usize,
        wait_for_answers: bool,
    ) -> Handle {
        let temporal = self.clone();
        Handle::spawn(run.clone(), move |commands, events_out, keys| {
            Follower {
                keys,
                temporal,
                flow,
                run,
                execution,
                events_sent,
                wait_for_answers,
                commands,
                events_out,
            }
            .run()
        })
    }

    fn execution(&self, run: &RunId, id: Option<String>) -> Execution {
        execution(&self.client, wire::workflow_id(run), id)
    }
}

fn memo_of(flow: &Flow, started: SystemTime, options: &RunOptions) -> MemoValues {
    let mut values = MemoValues::new();
    values.insert(memo::PROGRAM, flow.name.to_owned());
    values.insert(memo::STARTED, started);
    if let Some(dir) = &options.dir {
        values.insert(memo::DIR, dir.clone());
    }
    values
}
