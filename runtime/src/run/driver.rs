//! Drives the scheduler on tokio. It sleeps until a message comes, and holds none of the rules.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::log::Log;
use crate::agent::Usage;
use crate::attempt::{self, Note, Stage};
use crate::journal::{Entry, Unstarted};
use crate::schedule::{Answer, Notice, Scheduler, Ticket};
use crate::{Error, EventKind, RunId, Status, Summary, TaskId};

/// How many messages are taken in before the next commit, so that a chatty task cannot hold others up.
const BATCH: usize = 4096;

type Receipt = oneshot::Sender<Result<(), Error>>;

pub(super) enum Message {
    Note(Ticket, Note),
    Answer(TaskId, Answer, Receipt),
    /// Nobody is left who could answer.
    Unattended,
    Cancel,
}

pub(super) struct Driver {
    scheduler: Scheduler,
    stage: Arc<Stage>,
    inbox: mpsc::UnboundedReceiver<Message>,
    log: Log,
    attended: bool,
    /// What is left of the budget of time, if there is one.
    time_left: Option<Duration>,
    /// The budget that has run out.
    spent: Option<String>,
    store_error: Option<String>,
    /// Answers that are accepted, and not yet durable.
    receipts: Vec<Receipt>,
    usage: HashMap<Ticket, Usage>,
    retrying: HashMap<Ticket, String>,
}

/// A run that has stopped.
pub(crate) struct Stopped {
    pub(crate) scheduler: Scheduler,
    pub(crate) status: Status,
    run: RunId,
    reason: Option<String>,
    usage: Usage,
}

impl Stopped {
    pub(crate) fn summary(&self) -> Summary {
        Summary {
            run: self.run.clone(),
            status: self.status,
            reason: self.reason.clone(),
            tasks: self.scheduler.tasks(),
            values: self.scheduler.values(),
            usage: self.usage,
        }
    }
}

impl Driver {
    pub(super) fn new(
        scheduler: Scheduler,
        stage: Arc<Stage>,
        inbox: mpsc::UnboundedReceiver<Message>,
        log: Log,
        busy: Duration,
        attended: bool,
    ) -> Self {
        let time_left = stage.budget.time.map(|time| time.saturating_sub(busy));
        let (receipts, usage, retrying) = Default::default();
        let (spent, store_error) = (None, None);
        Self {
            scheduler,
            stage,
            inbox,
            log,
            attended,
            time_left,
            spent,
            store_error,
            receipts,
            usage,
            retrying,
        }
    }

    pub(super) async fn run(mut self) -> Result<Stopped, Error> {
        self.check_budgets();
        self.record_notices();
        let mut starting = Vec::new();
        loop {
            while let Some(ticket) = self.admit() {
                starting.push(ticket);
            }
            // Results and starts go to disk together, before anything that depends on them begins.
            self.commit().await;
            starting.drain(..).for_each(|ticket| self.spawn(ticket));
            if self.scheduler.running() == 0 && !self.stays_for_answers() {
                return self.close().await;
            }
            let first = self.receive().await;
            first.into_iter().for_each(|message| self.handle(message));
            for _ in 1..BATCH {
                let Ok(message) = self.inbox.try_recv() else { break };
                self.handle(message);
            }
        }
    }

    fn is_stopping(&self) -> bool {
        self.stage.stop.is_cancelled()
    }

    fn stays_for_answers(&self) -> bool {
        self.attended
            && self.spent.is_none()
            && self.scheduler.status() == Status::Waiting
            && !self.is_stopping()
    }

    fn admit(&mut self) -> Option<Ticket> {
        let ticket = if self.is_stopping() { None } else { self.scheduler.poll_start() }?;
        let (task, attempt) = (|| self.scheduler.id(ticket), self.scheduler.attempts(ticket));
        let retrying = if self.retrying.is_empty() { None } else { self.retrying.remove(&ticket) };
        self.log.entry(|| Entry::Started { task: task(), attempt });
        self.log.event(|| EventKind::TaskStarted { task: task(), attempt, retrying });
        Some(ticket)
    }

    fn spawn(&mut self, ticket: Ticket) {
        if self.store_error.is_some() {
            return self.scheduler.handle_outcome(ticket, crate::schedule::Outcome::Interrupted);
        }
        let (stage, job) = (Arc::clone(&self.stage), self.scheduler.job(ticket));
        // Two futures, so that a Rust task does not pay for the size of an agent's.
        if job.briefing.is_some() {
            tokio::spawn(async move {
                let outcome = attempt::by_agent(&stage, ticket, job).await;
                (stage.tell)(ticket, Note::Ended(outcome));
            });
        } else {
            tokio::spawn(async move {
                let outcome = attempt::by_rust(&stage, ticket, job).await;
                (stage.tell)(ticket, Note::Ended(outcome));
            });
        }
    }

    async fn commit(&mut self) {
        if let Err(error) = self.log.commit().await {
            self.store_error = Some(error);
            self.stage.stop.cancel();
        }
        for receipt in self.receipts.drain(..) {
            let _ = receipt.send(self.store_error.clone().map(Error::Store).map_or(Ok(()), Err));
        }
    }

    /// The next message, or `None` when the budget of time runs out first.
    async fn receive(&mut self) -> Option<Message> {
        let counting = self.scheduler.running() > 0 && !self.is_stopping();
        let Some(left) = self.time_left.filter(|_| counting) else {
            return self.inbox.recv().await;
        };
        let since = Instant::now();
        let message = tokio::time::timeout(left, self.inbox.recv()).await;
        self.time_left = Some(left.saturating_sub(since.elapsed()));
        self.check_budgets();
        message.ok().flatten()
    }

    fn check_budgets(&mut self) {
        if let (Some(Duration::ZERO), Some(time)) = (self.time_left, self.stage.budget.time) {
            self.spent =
                Some(format!("the budget of {} is spent", humantime::format_duration(time)));
            self.stage.stop.cancel();
        } else if let Some(reason) = self.stage.spent_budget() {
            self.spent = Some(reason);
            self.scheduler.hold_agents();
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Note(ticket, note) => self.take_note(ticket, note),
            Message::Answer(task, answer, receipt) => {
                match self.scheduler.handle_answer(&task, self.stage.redactor.answer(answer)) {
                    Ok(()) => self.receipts.push(receipt),
                    Err(why) => drop(receipt.send(Err(Error::Invalid(why)))),
                }
            }
            Message::Unattended => self.attended = false,
            Message::Cancel => self.stage.stop.cancel(),
        }
        self.record_notices();
    }

    fn take_note(&mut self, ticket: Ticket, note: Note) {
        let task = || self.scheduler.id(ticket);
        match note {
            Note::Output(text) => self.log.event(|| EventKind::TaskOutput { task: task(), text }),
            Note::Requested { contract, brief } => {
                self.log.entry(|| Entry::Requested { task: task(), contract, brief });
            }
            Note::Replied { reply, faults } => {
                if !faults.is_empty() {
                    self.log.event(|| EventKind::ReportRefused {
                        task: task(),
                        faults: faults.clone(),
                    });
                }
                self.log.entry(|| Entry::Replied { task: task(), reply, faults });
            }
            Note::Spent(usage) => {
                self.log.entry(|| Entry::Spent { task: task(), usage });
                *self.usage.entry(ticket).or_default() += usage;
                self.check_budgets();
            }
            Note::Ended(outcome) => self.scheduler.handle_outcome(ticket, outcome),
        }
    }

    fn record_notices(&mut self) {
        while let Some(notice) = self.scheduler.poll_notice() {
            self.log.notice(&notice, &self.scheduler);
            match notice {
                Notice::Waiting { ticket, wait, .. } if self.scheduler.is_waiting(ticket) => {
                    let task = self.scheduler.id(ticket);
                    self.log.event(|| EventKind::TaskWaiting { task, waiting: wait });
                }
                Notice::Retrying { ticket, cause } => drop(self.retrying.insert(ticket, cause)),
                Notice::Finished { ticket, new: true } => self.record_ending(ticket),
                Notice::Waiting { .. } | Notice::Answered { .. } | Notice::Finished { .. } => {}
            }
        }
    }

    fn record_ending(&mut self, ticket: Ticket) {
        let Some(ending) = self.scheduler.ending(ticket) else { return };
        let task = || self.scheduler.id(ticket);
        self.log.event(|| EventKind::TaskFinished {
            task: task(),
            state: ending.state(),
            attempts: self.scheduler.attempts(ticket),
            reason: ending.reason(),
            summary: ending.summary(),
            usage: self.usage.remove(&ticket).unwrap_or_default(),
        });
        if let Some(done) = ending.done().filter(|_| self.scheduler.is_planner(ticket)) {
            let (diff, exclusions) = self.scheduler.planning().compare(&done.queue);
            let (diff, exclusions) = (diff.map(Box::new), exclusions.map(Box::new));
            self.log
                .entry(|| Entry::Compared { diff: diff.clone(), exclusions: exclusions.clone() });
            let events =
                [diff.map(EventKind::GraphDiff), exclusions.map(EventKind::ExclusionsDiffer)];
            events.into_iter().flatten().for_each(|event| self.log.event(|| event));
        }
    }

    async fn close(mut self) -> Result<Stopped, Error> {
        let (status, reason) = match (self.scheduler.status(), self.spent.take()) {
            (ended @ (Status::Done | Status::Failed), _) => (ended, None),
            (_, Some(budget)) => (Status::Failed, Some(budget)),
            (_, None) if self.is_stopping() => (Status::Interrupted, None),
            (open, None) => (open, None),
        };
        self.log.entry(|| {
            let unstarted = self.scheduler.unstarted().into_iter();
            let unstarted =
                unstarted.map(|t| Unstarted { task: t.task, state: t.state, reason: t.reason });
            Entry::Closed { status, reason: reason.clone(), unstarted: unstarted.collect() }
        });
        self.commit().await;
        if let Some(error) = self.store_error {
            let last =
                EventKind::RunFinished { status: Status::Failed, reason: Some(error.clone()) };
            self.log.finish(last).await;
            return Err(Error::Store(error));
        }
        self.log.finish(EventKind::RunFinished { status, reason: reason.clone() }).await;
        let (run, usage) = (self.stage.run.clone(), self.stage.usage());
        Ok(Stopped { scheduler: self.scheduler, status, run, reason, usage })
    }
}
