//! A run in which no task runs: each is given a made-up value, and the requests are kept.

use std::sync::Arc;

use super::Launch;
use crate::agent::Request;
use crate::conduct::{Conductor, Note, Terms};
use crate::contract::{Choose, Schema, sample_by};
use crate::data::Datum;
use crate::schedule::{Done, Outcome};
use crate::table::Task;
use crate::{Error, TaskId, request};

/// What a run would do, from [`RunBuilder::dry_run`](crate::RunBuilder::dry_run).
///
/// Every task that resolving keeps is here, as if each condition on a value held. A `repeat` has one
/// round, and a made-up list has one item.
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
    /// What its agent would be sent. A Rust task has none.
    pub request: Option<Request>,
}

impl Launch {
    pub(crate) fn rehearse(self) -> Result<DryRun, Error> {
        let terms = Terms { rehearsal: true, ..self.options.terms() };
        Ok(self.pretend(terms, &|_| 0)?.0)
    }

    /// Goes through a run at once. `choose` varies the values, and which optional tasks are needed.
    pub(crate) fn pretend(
        self,
        terms: Terms,
        choose: Choose<'_>,
    ) -> Result<(DryRun, Conductor), Error> {
        let terms = Terms { jobs: Some(usize::MAX), budget: crate::Budget::default(), ..terms };
        let (mut conductor, stage) = self.open(terms, false, Box::new(|_, _| {}))?;
        conductor.events.wanted = false;
        let flow = stage.given.flow();
        let mut tasks = Vec::new();
        let mut started = std::collections::VecDeque::new();
        loop {
            started.extend(std::iter::from_fn(|| conductor.poll_start()));
            let Some(ticket) = started.pop_front() else { break };
            let job = conductor.scheduler().job(ticket);
            let task = flow.node(job.node).task().unwrap_or(&Task::RUST);
            let dir = stage.own_dir(&job).or_else(|| stage.dir.clone());
            let composed = task.is_agent().then(|| request::compose(&stage, &job, dir));
            let request = composed.transpose().map_err(Error::Invalid)?.map(|(request, _)| request);
            tasks.push(DryTask { task: job.id, request });

            let made_up = |key| {
                let schema = Schema::root(&flow.contract(key).schema);
                let mut json = sample_by(schema, flow.slot(key).name, choose);
                json.sort_all_objects();
                Arc::new(Datum::new(json))
            };
            let queue = if task.planner { stage.planning().own_queue() } else { Vec::new() };
            let outcome = if task.optional && choose(2) == 1 {
                Outcome::NotNeeded(String::new())
            } else {
                Outcome::Done(Done { value: task.owns.map(made_up), queue, ..Done::default() })
            };
            conductor.handle_note(ticket, Note::Ended(outcome));
        }
        let dropped = flow.tasks().filter(|&(id, _)| stage.resolved.is_dropped(id));
        let dropped = dropped.map(|(id, _)| flow.node(id).name.to_owned()).collect();
        Ok((DryRun { tasks, dropped }, conductor))
    }
}
