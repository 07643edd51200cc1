//! A run in which no task runs: each is given a made-up value, and the requests are kept.

use std::collections::HashMap;
use std::sync::Arc;

use preflow_core::coordinator::{AttemptEvent, Coordinator, RunOptions};
use preflow_core::flow::contract::{Choose, Schema, sample_by};
use preflow_core::flow::prompts;
use preflow_core::flow::table::{Call, Flow, ParamKind, SlotId};
use preflow_core::protocol::{Request, compose};
use preflow_core::schedule::{AttemptResult, Done};
use preflow_core::types::{Budget, Error, SharedValue, TaskId, Tool, error};
use serde_json::Value;

use super::Launch;
use super::attempt::detect;
use crate::agent::Assessment;

/// What a run would do, from [`RunBuilder::dry_run`](crate::run::RunBuilder::dry_run).
///
/// Every task that resolving keeps is here, as if each condition on a value held. A `repeat` has one
/// round, and a made-up list has one item. Each task reads values of which its conditions could hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DryRun {
    /// The tasks in an order in which they could run. In the place of a call stand its own.
    pub tasks: Vec<DryTask>,
    /// The tasks that resolving dropped. One inside a call is named like `grade/extract`.
    pub dropped: Vec<String>,
    /// If it was given an agent: why a real run would not start, such as a `needs` that is not met.
    pub errors: Vec<String>,
    /// What a real run would warn of about that agent.
    pub warnings: Vec<String>,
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
    /// The Rust tools that its agent would be offered.
    pub rust_tools: Vec<Tool>,
    /// Why it may act on untrusted text with nobody looking, if it may.
    pub unreviewed: Option<String>,
    /// What its agent has said of it.
    #[doc(hidden)]
    pub assessment: Option<Assessment>,
}

/// Changes the made-up value of a slot of some flow.
pub(crate) type Vary<'a> = &'a dyn Fn(&'static Flow, SlotId, Value) -> Value;

impl Launch {
    /// Works out the order of the tasks and their requests.
    pub fn dry_run(self) -> Result<DryRun, Error> {
        let options = RunOptions { dry_run: true, ..self.settings.run_options() };
        Ok(self.simulate(options, &|_| 0, &|_, _, value| value)?.0)
    }

    /// Goes through a run at once. `choose` varies the values, and which optional tasks are needed.
    /// `vary` may then change each value.
    pub(crate) fn simulate(
        self,
        options: RunOptions,
        choose: Choose<'_>,
        vary: Vary<'_>,
    ) -> Result<(DryRun, Coordinator), Error> {
        let is_dry_run = options.dry_run;
        let options = RunOptions {
            jobs: Some(usize::MAX),
            budget: Budget::default(),
            simulated: true,
            ..options
        };
        let (mut coordinator, run_env, readiness) =
            self.open(options, false, Box::new(|_, _| {}))?;
        coordinator.set_watched(false);
        let made_up = |flow: &'static Flow, slot| {
            let schema = Schema::root(&flow.contract(slot).schema);
            let mut json = vary(flow, slot, sample_by(schema, flow.slot(slot).name, choose));
            json.sort_all_objects();
            json
        };
        let assessments: HashMap<_, _> =
            readiness.0.iter().map(|(path, it)| (path.as_str(), it)).collect();
        let (mut tasks, mut warnings) = (Vec::new(), readiness.warnings());
        let mut started = std::collections::VecDeque::new();
        loop {
            started.extend(std::iter::from_fn(|| coordinator.poll_start()));
            let Some(instance) = started.pop_front() else { break };
            let job = coordinator.job(instance);
            let program = run_env.program(&job);
            let (flow, task) = (program.params.flow(), program.task(job.node));
            let dir = run_env.own_dir(&job).or_else(|| run_env.dir.clone());
            if let Some(call) = task.call {
                // A folder that is made up has nothing to detect.
                let dir = dir.filter(|dir| dir.is_dir());
                let detected = is_dry_run
                    .then(|| detect::prepare(program, call, dir, run_env.redactor.clone())());
                // An earlier task may be meant to write what `detect` has missed.
                if let Some(Err(why)) = &detected {
                    let why = run_env.redactor.text(error::chain(&**why));
                    warnings
                        .push(format!("warning: the traits of `{}` are made up: {why}", job.id));
                }
                let traits = match detected {
                    Some(Ok(traits)) => traits,
                    Some(Err(_)) | None => Some(SharedValue::new(sampled(call, choose, &made_up))),
                };
                let done = Done { value: traits.map(Arc::new), ..Done::default() };
                coordinator
                    .handle_attempt_event(instance, AttemptEvent::Ended(AttemptResult::Done(done)));
                continue;
            }
            let context = run_env.request_context(job.call.as_deref());
            let composed = task.is_agent().then(|| compose(context, &job, dir));
            let request = composed.transpose().map_err(Error::Invalid)?.map(|(request, _)| request);
            let asked = task
                .ask
                .map(|_| prompts::question(flow, job.node, program.params.values(), &job.reads));
            let question =
                asked.transpose().map_err(Error::Invalid)?.map(|text| run_env.redactor.text(text));
            let assessment = assessments.get(&*job.id.path()).copied().cloned();
            let rust_tools = flow.tools_of(task);
            tasks.push(DryTask {
                task: job.id.clone(),
                request,
                question,
                rust_tools,
                unreviewed: task.unreviewed.map(str::to_owned),
                assessment,
            });

            let queue = if task.planner { context.planning.own_queue() } else { Vec::new() };
            let result = if task.optional && choose(2) == 1 {
                AttemptResult::NotNeeded(String::new())
            } else {
                AttemptResult::Done(Done {
                    value: task.owns.map(|key| Arc::new(SharedValue::new(made_up(flow, key)))),
                    queue,
                    ..Done::default()
                })
            };
            coordinator.handle_attempt_event(instance, AttemptEvent::Ended(result));
        }
        let dropped = run_env.root.params.expanded().dropped();
        Ok((DryRun { tasks, dropped, errors: readiness.errors(), warnings }, coordinator))
    }
}

/// Made-up values for the traits that a call leaves to be detected.
fn sampled(
    call: &Call,
    choose: Choose<'_>,
    made_up: &dyn Fn(&'static Flow, SlotId) -> Value,
) -> Value {
    let callee = call.flow();
    let traits = ParamKind::Traits.slots(callee);
    let traits = traits.filter(|&(id, _)| call.filled().all(|(given, _)| given != id));
    let present = traits.filter(|(_, slot)| !slot.is_optional() || choose(2) == 0);
    present.map(|(id, slot)| (slot.name, made_up(callee, id))).collect()
}
