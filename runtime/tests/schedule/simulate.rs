//! Drives the real scheduler with random timing, and checks each start against the model.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use preflow::data::Datum;
use preflow::journal::{Entry, Header, History, Sitting, Timed};
use preflow::schedule::{Answer, Done, Job, Notice, Outcome, Scheduler, Ticket};
use preflow::table::Task;
use preflow::{State, Status, TaskSummary, Wait};
use serde_json::{Map, Value, json};

use crate::flows::{Case, Dice, Habit};
use crate::model::Model;

pub(crate) struct Simulated {
    pub(crate) status: Status,
    pub(crate) values: Map<String, Value>,
    pub(crate) journal: Vec<Entry>,
    tasks: Vec<TaskSummary>,
}

impl Simulated {
    pub(crate) fn states(&self) -> BTreeMap<String, State> {
        self.tasks.iter().map(|task| (task.task.to_string(), task.state)).collect()
    }
}

/// Runs a case to its end, from its start or from what a journal kept.
pub(crate) fn simulate(case: &Case, model: &Model<'_>, timing: u64, kept: &[Entry]) -> Simulated {
    let mut journal = opened(case, kept);
    // Through JSON, as a store would take it.
    let stored = journal.iter().map(|entry| serde_json::from_value(json!(entry)).unwrap());
    let history =
        History::read(stored.map(|entry| Timed { time: SystemTime::UNIX_EPOCH, entry })).unwrap();
    let mut scheduler = Scheduler::new(&case.given, case.rules, history.tasks);
    let mut dice = Dice(timing);
    let mut running: Vec<(Ticket, Job)> = Vec::new();
    let mut waiting: Vec<(Ticket, Wait)> = Vec::new();
    let mut ended = HashSet::new();
    loop {
        while let Some(notice) = scheduler.poll_notice() {
            match &notice {
                Notice::Waiting { ticket, wait, .. } => waiting.push((*ticket, wait.clone())),
                Notice::Finished { ticket, .. } => {
                    assert!(ended.insert(scheduler.id(*ticket).to_string()), "a task ended twice");
                }
                Notice::Answered { .. } | Notice::Retrying { .. } => {}
            }
            journal.extend(Entry::of(notice, &scheduler));
        }
        while let Some(ticket) = scheduler.poll_start() {
            let job = scheduler.job(ticket);
            let expected = &model.tasks[&job.id.to_string()];
            assert!(
                expected.ancestors.iter().all(|task| ended.contains(task)),
                "{} began early",
                job.id
            );
            assert_eq!(Some(reads(&job)), expected.reads, "what {} reads", job.id);
            assert!(may_start(case, model, expected.task, &running), "{} broke a limit", job.id);
            journal.push(Entry::Started { task: job.id.clone(), attempt: job.attempt });
            running.push((ticket, job));
        }
        let busy = running.iter().map(|r| r.0).chain(waiting.iter().map(|w| w.0));
        let busy: HashSet<_> = busy.map(|ticket| scheduler.id(ticket).to_string()).collect();
        for (id, task) in
            model.tasks.iter().filter(|(id, _)| !ended.contains(*id) && !busy.contains(*id))
        {
            let is_ready =
                task.reads.is_some() && task.ancestors.iter().all(|task| ended.contains(task));
            assert!(
                !is_ready || !may_start(case, model, task.task, &running),
                "{id} is kept waiting"
            );
        }

        if busy.is_empty() {
            let (status, values, tasks) =
                (scheduler.status(), scheduler.values(), scheduler.tasks());
            return Simulated { status, values, journal, tasks };
        }
        let next = dice.below(busy.len());
        if next < running.len() {
            let (ticket, job) = running.swap_remove(next);
            scheduler
                .handle_outcome(ticket, outcome(case, model.tasks[&job.id.to_string()].task, &job));
        } else {
            let (ticket, wait) = waiting.swap_remove(next - running.len());
            let id = scheduler.id(ticket);
            let answer = match wait {
                Wait::Approval { .. } if case.approves(&id.to_string()) => Answer::Approve,
                Wait::Approval { .. } => Answer::Reject,
                _ => Answer::Text("yes".to_owned()),
            };
            scheduler.handle_answer(&id, answer).unwrap();
        }
    }
}

fn opened(case: &Case, kept: &[Entry]) -> Vec<Entry> {
    let header = Header {
        program: "random".into(),
        dir: None,
        given: case.given.blocks(),
        graph: case.rules.graph,
    };
    let (outline, budget, yes, prompts, overrides, host) = Default::default();
    let sitting = Sitting { outline, jobs: case.rules.jobs, budget, yes, prompts, overrides, host };
    let mut journal =
        if kept.is_empty() { vec![Entry::Created(header.into())] } else { kept.to_vec() };
    journal.push(Entry::Opened(sitting.into()));
    journal
}

fn reads(job: &Job) -> Vec<Option<Value>> {
    job.reads.iter().map(|read| read.as_ref().map(|value| value.json().clone())).collect()
}

fn may_start(case: &Case, model: &Model<'_>, task: &Task, running: &[(Ticket, Job)]) -> bool {
    let mut others = running.iter().map(|(_, job)| model.tasks[&job.id.to_string()].task);
    let agents = others.clone().filter(|other| other.function.is_none()).count();
    (task.function.is_some() || agents < case.rules.jobs)
        && !others.any(|other| task.exclusive && other.edits || task.edits && other.exclusive)
}

fn outcome(case: &Case, task: &Task, job: &Job) -> Outcome {
    let failed = Outcome::Failed { cause: "bad luck".to_owned(), retry: true };
    match case.habit(&job.id.to_string(), task, &reads(job)) {
        Habit::Stumbles(_) if job.attempt == 1 && task.retries > 0 => failed,
        Habit::Stumbles(_) if job.attempt == 1 => {
            let wait = json!({ "for": "answer", "questions": ["Which?"], "summary": "" });
            Outcome::Wait(serde_json::from_value(wait).unwrap())
        }
        Habit::Succeeds(value) | Habit::Stumbles(value) => Outcome::Done(Done {
            value: task.owns.map(|_| Arc::new(Datum::new(value.into()))),
            queue: if task.planner { case.queue.clone() } else { Vec::new() },
            ..Done::default()
        }),
        Habit::Fails => failed,
        Habit::IsNotNeeded => Outcome::NotNeeded(String::new()),
    }
}
