//! One sitting of a run, still with no I/O: the scheduler, the budgets, and the entries and events that
//! follow from each step. A driver only has to make attempts, keep time, and put those somewhere.

mod open;

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::open::Terms;
use crate::agent::Usage;
use crate::journal::{Entry, Unstarted};
use crate::schedule::{Answer, Notice, Outcome, Scheduler, Ticket};
use crate::secret::Redactor;
use crate::{Budget, EventKind, RunId, Status, Summary, TaskId};

/// What an attempt tells its run. No note holds a secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    Output(String),
    Requested {
        contract: String,
        brief: String,
    },
    Replied {
        reply: String,
        faults: Vec<String>,
    },
    Spent(Usage),
    /// The last note of an attempt.
    Ended(Outcome),
}

/// Entries or events that a driver has yet to take. While nobody wants them, they are not even made.
#[derive(Debug)]
pub struct Outbox<T> {
    pub wanted: bool,
    pub items: Vec<T>,
}

impl<T> Outbox<T> {
    fn new(wanted: bool) -> Self {
        Self { wanted, items: Vec::new() }
    }

    fn put(&mut self, item: impl FnOnce() -> T) {
        if self.wanted {
            self.items.push(item());
        }
    }
}

/// A sitting under way.
pub struct Conductor {
    pub entries: Outbox<Entry>,
    pub events: Outbox<EventKind>,
    run: RunId,
    scheduler: Scheduler,
    redactor: Redactor,
    budget: Budget,
    /// Over all sittings.
    usage: Usage,
    busy: Duration,
    /// Why the run cannot go on, if that is no task's fault.
    halted: Option<String>,
    stopping: bool,
    usage_by_task: HashMap<Ticket, Usage>,
    retrying: HashMap<Ticket, String>,
}

impl Conductor {
    pub fn run(&self) -> &RunId {
        &self.run
    }

    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Whether the attempts under way should be ended.
    pub fn is_stopping(&self) -> bool {
        self.stopping
    }

    /// Whether, with nothing running, an answer could still move the run on.
    pub fn awaits_answers(&self) -> bool {
        !self.stopping && self.halted.is_none() && self.scheduler.status() == Status::Waiting
    }

    /// How much longer tasks may run, while that has to be watched.
    pub fn time_left(&self) -> Option<Duration> {
        let counting = self.scheduler.running() > 0 && !self.stopping;
        self.budget.time.filter(|_| counting).map(|time| time.saturating_sub(self.busy))
    }

    /// The next attempt to make. It must not begin before the entries so far are durable.
    pub fn poll_start(&mut self) -> Option<Ticket> {
        let ticket = if self.stopping { None } else { self.scheduler.poll_start() }?;
        let (task, attempt) = (|| self.scheduler.id(ticket), self.scheduler.attempts(ticket));
        let retrying = if self.retrying.is_empty() { None } else { self.retrying.remove(&ticket) };
        self.entries.put(|| Entry::Started { task: task(), attempt });
        self.events.put(|| EventKind::TaskStarted { task: task(), attempt, retrying });
        Some(ticket)
    }

    pub fn handle_note(&mut self, ticket: Ticket, note: Note) {
        let task = || self.scheduler.id(ticket);
        match note {
            Note::Output(text) => self.events.put(|| EventKind::TaskOutput { task: task(), text }),
            Note::Requested { contract, brief } => {
                self.entries.put(|| Entry::Requested { task: task(), contract, brief });
            }
            Note::Replied { reply, faults } => {
                if !faults.is_empty() {
                    self.events
                        .put(|| EventKind::ReportRefused { task: task(), faults: faults.clone() });
                }
                self.entries.put(|| Entry::Replied { task: task(), reply, faults });
            }
            Note::Spent(usage) => {
                self.entries.put(|| Entry::Spent { task: task(), usage });
                *self.usage_by_task.entry(ticket).or_default() += usage;
                self.usage += usage;
                self.check_budgets();
            }
            Note::Ended(outcome) => {
                self.scheduler.handle_outcome(ticket, outcome);
                self.record_notices();
            }
        }
    }

    pub fn handle_answer(&mut self, task: &TaskId, answer: Answer) -> Result<(), String> {
        self.scheduler.handle_answer(task, self.redactor.answer(answer))?;
        self.record_notices();
        Ok(())
    }

    /// Counts time during which a task was running.
    pub fn handle_time(&mut self, passed: Duration) {
        self.busy += passed;
        self.check_budgets();
    }

    /// Starts nothing more. With a reason the run has failed, and without one it was interrupted.
    pub fn stop(&mut self, reason: Option<String>) {
        self.stopping = true;
        self.halted = self.halted.take().or(reason);
    }

    /// Ends the sitting, once nothing is running.
    pub fn close(&mut self) {
        let (status, reason) = self.verdict();
        self.entries.put(|| {
            let unstarted = self.scheduler.unstarted().into_iter();
            let unstarted =
                unstarted.map(|t| Unstarted { task: t.task, state: t.state, reason: t.reason });
            Entry::Closed { status, reason: reason.clone(), unstarted: unstarted.collect() }
        });
        self.events.put(|| EventKind::RunFinished { status, reason });
    }

    /// What the run comes to if it goes no further, and what halted it.
    pub fn verdict(&self) -> (Status, Option<String>) {
        match (self.scheduler.status(), &self.halted) {
            (ended @ (Status::Done | Status::Failed), _) => (ended, None),
            (_, Some(reason)) => (Status::Failed, Some(reason.clone())),
            (_, None) if self.stopping => (Status::Interrupted, None),
            (open, None) => (open, None),
        }
    }

    pub fn summary(&self) -> Summary {
        let (status, reason) = self.verdict();
        let (tasks, values) = (self.scheduler.tasks(), self.scheduler.values());
        Summary { run: self.run.clone(), status, reason, tasks, values, usage: self.usage }
    }

    fn check_budgets(&mut self) {
        if let Some(time) = self.budget.time.filter(|&time| self.busy >= time) {
            self.stop(Some(format!("the budget of {} is spent", humantime::format_duration(time))));
        } else if let Some(reason) = self.budget.reached_by(self.usage) {
            self.halted = Some(reason);
            self.scheduler.hold_agents();
        }
    }

    fn record_notices(&mut self) {
        while let Some(notice) = self.scheduler.poll_notice() {
            if self.entries.wanted {
                self.entries.items.extend(Entry::of(notice.clone(), &self.scheduler));
            }
            match notice {
                Notice::Waiting { ticket, wait, .. } if self.scheduler.is_waiting(ticket) => {
                    let task = self.scheduler.id(ticket);
                    self.events.put(|| EventKind::TaskWaiting { task, waiting: wait });
                }
                Notice::Retrying { ticket, cause } => drop(self.retrying.insert(ticket, cause)),
                Notice::Finished { ticket, new: true } => self.tell_ending(ticket),
                Notice::Waiting { .. } | Notice::Answered { .. } | Notice::Finished { .. } => {}
            }
        }
    }

    fn tell_ending(&mut self, ticket: Ticket) {
        let Some(ending) = self.scheduler.ending(ticket) else { return };
        self.events.put(|| EventKind::TaskFinished {
            task: self.scheduler.id(ticket),
            state: ending.state(),
            attempts: self.scheduler.attempts(ticket),
            reason: ending.reason(),
            summary: ending.summary(),
            usage: self.usage_by_task.get(&ticket).copied().unwrap_or_default(),
        });
        if let Some(done) = ending.done().filter(|_| self.scheduler.is_planner(ticket)) {
            let (diff, exclusions) = self.scheduler.planning().compare(&done.queue);
            let (diff, exclusions) = (diff.map(Box::new), exclusions.map(Box::new));
            self.entries.put(|| Entry::Compared {
                diff: diff.clone(),
                exclusions: exclusions.clone(),
                rewired: self.scheduler.rewired(),
            });
            let events =
                [diff.map(EventKind::GraphDiff), exclusions.map(EventKind::ExclusionsDiffer)];
            events.into_iter().flatten().for_each(|event| self.events.put(|| event));
        }
    }
}
