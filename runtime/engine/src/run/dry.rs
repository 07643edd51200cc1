//! A run in which no task runs: each is given a made-up value, and the requests are kept.

use std::sync::Arc;

use preflow_core::coordinator::{AttemptEvent, Coordinator, RunOptions};
use preflow_core::flow::contract::{Choose, Schema, sample_by};
use preflow_core::flow::prompts;
use preflow_core::flow::table::{SlotId, Task};
use preflow_core::protocol::{Request, compose};
use preflow_core::schedule::{AttemptResult, Done};
use preflow_core::types::{Budget, Error, SharedValue, TaskId};
use serde_json::Value;

use super::Launch;

/// What a run would do, from [`RunBuilder::dry_run`](crate::run::RunBuilder::dry_run).
///
/// Every task that resolving keeps is here, as if each condition on a value held. A `repeat` has one
/// round, and a made-up list has one item. Each task reads values of which its conditions could hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DryRun {
    /// The tasks in an order in which they could run.
    pub tasks: Vec<DryTask>,
    /// The tasks that resolving dropped.
    pub dropped: Vec<String>,
}

/// One task of a [`DryRun`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DryTask {
    /// The task, with its item or round.
    pub task: TaskId,
    /// What its agent would be sent. Any other task has none.
    pub request: Option<Request>,
    /// What a person would be asked, for a task with an `ask`.
    pub question: Option<String>,
}

impl Launch {
    /// Works out the order of the tasks and their requests.
    pub fn dry_run(self) -> Result<DryRun, Error> {
        let options = RunOptions { dry_run: true, ..self.settings.run_options() };
        Ok(self.simulate(options, &|_| 0, &|_, value| value)?.0)
    }

    /// Goes through a run at once. `choose` varies the values, and which optional tasks are needed.
    /// `vary` may then change each value.
    pub(crate) fn simulate(
        self,
        options: RunOptions,
        choose: Choose<'_>,
        vary: &dyn Fn(SlotId, Value) -> Value,
    ) -> Result<(DryRun, Coordinator), Error> {
        let options = RunOptions {
            jobs: Some(usize::MAX),
            budget: Budget::default(),
            simulated: true,
            ..options
        };
        let (mut coordinator, run_env) = self.open(options, false, Box::new(|_, _| {}))?;
        coordinator.set_watched(false);
        let flow = run_env.params.flow();
        let mut tasks = Vec::new();
        let mut started = std::collections::VecDeque::new();
        loop {
            started.extend(std::iter::from_fn(|| coordinator.poll_start()));
            let Some(instance) = started.pop_front() else { break };
            let job = coordinator.job(instance);
            let task = flow.node(job.node).task().unwrap_or(&Task::RUST);
            let dir = run_env.own_dir(&job).or_else(|| run_env.dir.clone());
            let composed = task.is_agent().then(|| compose(run_env.request_context(), &job, dir));
            let request = composed.transpose().map_err(Error::Invalid)?.map(|(request, _)| request);
            let asked = task
                .ask
                .map(|_| prompts::question(flow, job.node, run_env.params.values(), &job.reads));
            let question =
                asked.transpose().map_err(Error::Invalid)?.map(|text| run_env.redactor.text(text));
            tasks.push(DryTask { task: job.id, request, question });

            let made_up = |key| {
                let schema = Schema::root(&flow.contract(key).schema);
                let mut json = vary(key, sample_by(schema, flow.slot(key).name, choose));
                json.sort_all_objects();
                Arc::new(SharedValue::new(json))
            };
            let queue = if task.planner { run_env.planning().own_queue() } else { Vec::new() };
            let result = if task.optional && choose(2) == 1 {
                AttemptResult::NotNeeded(String::new())
            } else {
                AttemptResult::Done(Done {
                    value: task.owns.map(made_up),
                    queue,
                    ..Done::default()
                })
            };
            coordinator.handle_attempt_event(instance, AttemptEvent::Ended(result));
        }
        let dropped = flow.tasks().filter(|&(id, _)| run_env.resolved.is_dropped(id));
        let dropped = dropped.map(|(id, _)| flow.node(id).name.to_owned()).collect();
        Ok((DryRun { tasks, dropped }, coordinator))
    }
}
