//! The attempts under way, each an activity, and the waits before retries, each a timer. They are kept within Temporal's limits.

use std::future::Future;
use std::path::PathBuf;
use std::pin::Pin;
use std::task::Poll;
use std::time::Duration;

use preflow_engine::driver::{
    Assignment, Attachment, Attachments, AttemptEvent, AttemptResult, Coordinator, EncodedParams,
    FlowVersion, GraphMode, InstanceId, ParamsJson, WorkerReport,
};
use temporalio_common::RetryPolicy;
use temporalio_sdk::{
    ActivityCancellationType, ActivityExecutionError, ActivityOptions, WorkflowCancellationToken,
};

use super::activities::Activities;
use super::{Context, step};
use crate::heartbeat;
use crate::wire::{self, Placement, Start, Work};

/// The most attempts under way. Temporal allows 2,000 pending activities.
const MAX_ATTEMPTS: usize = 200;

/// No attempt is added once the inputs under way take this much. With one more payload, the commands of
/// a workflow task still fit gRPC's 4 MiB.
const MAX_PENDING_BYTES: usize = 2_000_000;

/// Once the attempts under way hold this much of the run's parameters, further ones are sent without, and a worker
/// that lacks them asks the workflow. Copies in all the items of a `for` would slow the server, and fill the history.
const MAX_PENDING_PARAMS_BYTES: usize = 16 << 10;

/// An execution hands over at this many events, well before Temporal's 51,200, so that a replay is quick.
const MAX_HISTORY_EVENTS: u32 = 4_000;

/// It also hands over once its attempts have added this much to its history.
const MAX_HISTORY_BYTES: usize = 12 << 20;

/// An attempt enforces its task's own timeout, and Temporal insists on having one too.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

type Timer = Pin<Box<dyn Future<Output = ()>>>;

type ActivityResult = Result<Vec<AttemptEvent>, ActivityExecutionError>;

pub(super) struct PendingActivities {
    version: FlowVersion,
    params: EncodedParams,
    /// Those among the parameters.
    attachments: Attachments,
    dir: Option<PathBuf>,
    graph: GraphMode,
    queue: Option<String>,
    /// A worker that is silent for this long is taken for dead.
    heartbeat_timeout: Duration,
    stop: WorkflowCancellationToken,
    attempts: Vec<Attempt>,
    backoffs: Vec<(InstanceId, Timer)>,
    /// What the attempts of this execution have added to its history.
    bytes: usize,
}

struct Attempt {
    instance: InstanceId,
    bytes: usize,
    has_params: bool,
    activity: Pin<Box<dyn Future<Output = ActivityResult>>>,
}

impl PendingActivities {
    pub(super) fn new(
        cx: &Context,
        start: &Start,
        params: ParamsJson,
        dir: Option<PathBuf>,
        graph: GraphMode,
        placement: Placement,
    ) -> Result<Self, String> {
        Ok(Self {
            version: start.version.clone(),
            params: EncodedParams::new(&params).map_err(|why| why.to_string())?,
            attachments: params.attachments,
            dir,
            graph,
            queue: placement.site.map(|site| wire::site_queue(cx.task_queue(), &site)),
            heartbeat_timeout: placement.heartbeat_timeout.unwrap_or(heartbeat::MIN_TIMEOUT),
            stop: WorkflowCancellationToken::new(),
            attempts: Vec::new(),
            backoffs: Vec::new(),
            bytes: 0,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.attempts.is_empty()
    }

    /// Whether this execution should start no more, and hand over once its attempts have ended.
    pub(super) fn is_full(&self, cx: &Context) -> bool {
        cx.history_length() >= MAX_HISTORY_EVENTS || self.bytes >= MAX_HISTORY_BYTES
    }

    fn has_room(&self, cx: &Context) -> bool {
        self.attempts.len() < MAX_ATTEMPTS
            && self.attempts.iter().map(|attempt| attempt.bytes).sum::<usize>() < MAX_PENDING_BYTES
            && !self.is_full(cx)
    }

    /// A run that release 0.1.0 began may have workers of that release, which cannot fetch them.
    fn has_room_for_params(&self) -> bool {
        let copies = self.attempts.iter().filter(|attempt| attempt.has_params).count();
        copies * self.params.size() < MAX_PENDING_PARAMS_BYTES || self.version.is_of_first_release()
    }

    /// Starts as many attempts as the scheduler gives and there is room for.
    pub(super) fn launch(&mut self, cx: &Context) {
        while let Some((instance, wait)) = step(cx, Coordinator::poll_backoff) {
            let (cx, wait) = (cx.clone(), wait.max(Duration::from_millis(1)));
            self.backoffs.push((instance, Box::pin(async move { _ = cx.timer(wait).await })));
        }
        while self.has_room(cx)
            && let Some((instance, mut work)) = step(cx, |coordinator| self.next_work(coordinator))
        {
            if let Some(cause) = wire::refuse_size("what it reads takes", work.size()) {
                let failed = AttemptEvent::Ended(AttemptResult::Failed { cause, retry: false });
                step(cx, |coordinator| coordinator.handle_attempt_event(instance, failed));
                continue;
            }
            let has_params = self.has_room_for_params();
            work.assignment.params.take_if(|_| !has_params);
            let bytes = work.size();
            let options = ActivityOptions::with_start_to_close_timeout(NO_TIMEOUT)
                .summary(work.assignment.job.id.to_string())
                .maybe_task_queue(self.queue.clone())
                .heartbeat_timeout(self.heartbeat_timeout)
                // Only a worker that does not fit is tried again by Temporal. The coordinator counts dead ones.
                .retry_policy(retry_policy(15, &["TemporalTimeout:Heartbeat"]))
                .cancellation_token(self.stop.clone())
                .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
                .build();
            let cx = cx.clone();
            let activity =
                Box::pin(
                    async move { cx.execute_activity(Activities::attempt, work, options).await },
                );
            self.attempts.push(Attempt { instance, bytes, has_params, activity });
            self.bytes += bytes;
        }
    }

    fn next_work(&self, coordinator: &mut Coordinator) -> Option<(InstanceId, Work)> {
        let instance = coordinator.poll_start()?;
        let job = coordinator.job(instance);
        let is_given =
            |read: &&Attachment| self.attachments.iter().any(|given| given.id() == read.id());
        let assignment = Assignment {
            attachments: job.attachments().iter().filter(|read| !is_given(read)).cloned().collect(),
            run: coordinator.run().clone(),
            params: Some(self.params.clone()),
            dir: self.dir.clone(),
            graph: self.graph,
            budget: coordinator.budget(),
            spent: coordinator.usage(),
            job,
        };
        Some((instance, Work { version: self.version.clone(), assignment }))
    }

    /// Takes in each attempt and each backoff that has ended, and says whether any had.
    pub(super) fn poll_completed(
        &mut self,
        cx: &Context,
        waker: &mut std::task::Context<'_>,
    ) -> bool {
        let mut completed = Vec::new();
        self.attempts.retain_mut(|attempt| match attempt.activity.as_mut().poll(waker) {
            Poll::Ready(result) => {
                completed.push((attempt.instance, result));
                false
            }
            Poll::Pending => true,
        });
        let passed =
            self.backoffs.extract_if(.., |(_, timer)| timer.as_mut().poll(waker).is_ready());
        let passed: Vec<_> = passed.map(|(instance, _)| instance).collect();
        let any = !(completed.is_empty() && passed.is_empty());
        for instance in passed {
            step(cx, |coordinator| coordinator.handle_backoff_over(instance));
        }
        for (instance, result) in completed {
            step(cx, |coordinator| coordinator.handle_worker_report(instance, self.report(result)));
        }
        any
    }

    fn report(&mut self, result: ActivityResult) -> WorkerReport {
        self.bytes += match &result {
            Ok(events) => wire::size(events),
            Err(_) => wire::size(&[AttemptEvent::Ended(AttemptResult::Interrupted)]),
        };
        match result {
            Ok(events) => WorkerReport::Finished(events),
            Err(error) if error.as_timeout().is_some() => WorkerReport::Lost,
            Err(ActivityExecutionError::Cancelled(_)) => WorkerReport::Cancelled,
            Err(error) => WorkerReport::Refused(cause(&error)),
        }
    }

    pub(super) fn cancel(&self) {
        self.stop.cancel();
    }
}

/// Offers an activity so many times, soon at first, so that it may reach another worker.
pub(super) fn retry_policy(attempts: u32, except: &[&str]) -> RetryPolicy {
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
