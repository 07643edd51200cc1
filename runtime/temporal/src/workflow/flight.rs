//! The attempts under way, each an activity, kept within Temporal's limits.

use std::collections::HashMap;
use std::future::Future;
use std::path::PathBuf;
use std::pin::Pin;
use std::task::Poll;
use std::time::Duration;

use preflow::GraphMode;
use preflow::conduct::{Conductor, Note};
use preflow::given::Blocks;
use preflow::remote::Assignment;
use preflow::schedule::{Outcome, Ticket};
use temporalio_common::RetryPolicy;
use temporalio_sdk::{
    ActivityCancellationType, ActivityExecutionError, ActivityOptions, WorkflowCancellationToken,
};

use super::{Context, conduct};
use crate::activities::Activities;
use crate::wire::{self, Placement, Start, Version, Work};

/// The most attempts under way. Temporal allows 2,000 pending activities.
const MOST_ATTEMPTS: usize = 200;

/// No attempt is added once the inputs under way take this much. With one more payload, the commands of
/// a workflow task still fit gRPC's 4 MiB.
const MOST_BYTES: usize = 2_000_000;

/// An execution hands over at this many events, well before Temporal's 51,200, so that a replay is quick.
const HISTORY_EVENTS: u32 = 4_000;

/// It also hands over once its attempts have added this much to its history.
const HISTORY_BYTES: usize = 12 << 20;

/// A worker that is silent for this long is taken for dead.
const SILENCE: Duration = Duration::from_secs(15);

/// How many workers may die under one task before it is blamed.
const MOST_LOSSES: u32 = 3;

/// An attempt enforces its task's own timeout, and Temporal insists on having one too.
const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 3600);

type Landing = Result<Vec<Note>, ActivityExecutionError>;

pub(super) struct Flight {
    version: Version,
    given: Blocks,
    dir: Option<PathBuf>,
    graph: GraphMode,
    queue: Option<String>,
    stop: WorkflowCancellationToken,
    attempts: Vec<Attempt>,
    /// What the attempts of this execution have added to its history.
    bytes: usize,
    losses: HashMap<Ticket, u32>,
}

struct Attempt {
    ticket: Ticket,
    bytes: usize,
    activity: Pin<Box<dyn Future<Output = Landing>>>,
}

impl Flight {
    pub(super) fn new(
        cx: &Context,
        start: &Start,
        given: Blocks,
        dir: Option<PathBuf>,
        graph: GraphMode,
        placement: Placement,
    ) -> Self {
        Self {
            version: start.version.clone(),
            given,
            dir,
            graph,
            queue: placement.site.map(|site| wire::site_queue(cx.task_queue(), &site)),
            stop: WorkflowCancellationToken::new(),
            attempts: Vec::new(),
            bytes: 0,
            losses: HashMap::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.attempts.is_empty()
    }

    /// Whether this execution should start no more, and hand over once its attempts have ended.
    pub(super) fn is_full(&self, cx: &Context) -> bool {
        cx.history_length() >= HISTORY_EVENTS || self.bytes >= HISTORY_BYTES
    }

    fn has_room(&self, cx: &Context) -> bool {
        self.attempts.len() < MOST_ATTEMPTS
            && self.attempts.iter().map(|attempt| attempt.bytes).sum::<usize>() < MOST_BYTES
            && !self.is_full(cx)
    }

    /// Starts as many attempts as the scheduler gives and there is room for.
    pub(super) fn launch(&mut self, cx: &Context) {
        while self.has_room(cx)
            && let Some((ticket, work)) = conduct(cx, |conductor| self.next_work(conductor))
        {
            let bytes = wire::size(&work);
            if let Some(cause) = wire::refuse_size("what it reads takes", bytes) {
                let failed = Note::Ended(Outcome::Failed { cause, retry: false });
                conduct(cx, |conductor| conductor.handle_note(ticket, failed));
                continue;
            }
            let options = ActivityOptions::with_start_to_close_timeout(FOR_EVER)
                .summary(work.assignment.job.id.to_string())
                .maybe_task_queue(self.queue.clone())
                .heartbeat_timeout(SILENCE)
                // Only a worker that does not fit is tried again by Temporal. A dead one is ours to count.
                .retry_policy(patience(15, &["TemporalTimeout:Heartbeat"]))
                .cancellation_token(self.stop.clone())
                .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
                .build();
            let cx = cx.clone();
            let activity =
                Box::pin(
                    async move { cx.execute_activity(Activities::attempt, work, options).await },
                );
            self.attempts.push(Attempt { ticket, bytes, activity });
            self.bytes += bytes;
        }
    }

    fn next_work(&self, conductor: &mut Conductor) -> Option<(Ticket, Work)> {
        let ticket = conductor.poll_start()?;
        let assignment = Assignment {
            run: conductor.run().clone(),
            given: self.given.clone(),
            dir: self.dir.clone(),
            graph: self.graph,
            budget: conductor.budget(),
            spent: conductor.usage(),
            job: conductor.scheduler().job(ticket),
        };
        Some((ticket, Work { version: self.version.clone(), assignment }))
    }

    /// Takes in each attempt that has ended, and says whether any had.
    pub(super) fn land(&mut self, cx: &Context, waker: &mut std::task::Context<'_>) -> bool {
        let mut landed = Vec::new();
        self.attempts.retain_mut(|attempt| match attempt.activity.as_mut().poll(waker) {
            Poll::Ready(landing) => {
                landed.push((attempt.ticket, landing));
                false
            }
            Poll::Pending => true,
        });
        let any = !landed.is_empty();
        for (ticket, landing) in landed {
            conduct(cx, |conductor| self.take_in(conductor, ticket, landing));
        }
        any
    }

    fn take_in(&mut self, conductor: &mut Conductor, ticket: Ticket, landing: Landing) {
        let notes = landing
            .unwrap_or_else(|error| vec![Note::Ended(self.explain(conductor, ticket, &error))]);
        self.bytes += wire::size(&notes);
        for note in notes {
            let note = match note {
                // The run did not ask for that, so its worker is shutting down, and another goes on.
                Note::Ended(Outcome::Interrupted) if !conductor.is_stopping() => {
                    Note::Ended(Outcome::Lost)
                }
                note => note,
            };
            conductor.handle_note(ticket, note);
        }
    }

    /// What becomes of an attempt whose activity gave no result.
    fn explain(
        &mut self,
        conductor: &mut Conductor,
        ticket: Ticket,
        error: &ActivityExecutionError,
    ) -> Outcome {
        if error.as_timeout().is_some() {
            let losses = self.losses.entry(ticket).or_default();
            *losses += 1;
            if *losses >= MOST_LOSSES {
                let cause = format!("{MOST_LOSSES} workers died or fell silent while they ran it");
                return Outcome::Failed { cause, retry: false };
            }
        } else if !matches!(error, ActivityExecutionError::Cancelled(_)) {
            conductor.stop(Some(cause(error)));
        }
        Outcome::Interrupted
    }

    pub(super) fn cancel(&self) {
        self.stop.cancel();
    }
}

/// Offers an activity so many times, soon at first, so that it may reach another worker.
pub(super) fn patience(attempts: u32, except: &[&str]) -> RetryPolicy {
    RetryPolicy::builder()
        .initial_interval(Duration::from_millis(100))
        .backoff_coefficient(1.5)
        .maximum_interval(Duration::from_secs(2))
        .maximum_attempts(attempts)
        .non_retryable_error_types(except.iter().copied())
        .build()
}

/// What the worker said, without Temporal's wrapping.
pub(super) fn cause(error: &ActivityExecutionError) -> String {
    let chain = std::iter::successors(error.failure(), |failure| failure.cause.as_deref());
    chain.take(2).last().map_or_else(|| error.to_string(), |failure| failure.message.clone())
}
