//! The one workflow. It drives the same coordinator as a local run, so it holds none of a run's rules.

mod activities;
mod execution;
mod log;
mod opening;
mod params_cache;
mod pending;

use std::convert::Infallible;
use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, SystemTime};

use preflow_engine::driver::{
    Answer, Coordinator, Params, ParamsJson, RunOptions, SlotId, Status, TaskId,
};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ApplicationFailure, ContinueAsNewOptions, MemoValue, WorkflowContext, WorkflowContextView,
    WorkflowResult, WorkflowTermination,
};

pub(crate) use self::activities::Activities;
pub(crate) use self::execution::{Execution, execution};
use self::log::Log;
use self::pending::PendingActivities;
use crate::catalog::Catalog;
use crate::wire::{self, Begin, EventPage, JournalPage, JournalRequest, Start, memo};

type Context = WorkflowContext<RunWorkflow>;

#[workflow]
#[derive(Default)]
pub(crate) struct RunWorkflow {
    catalog: Arc<Catalog>,
    log: Log,
    /// There once the opening has passed.
    active: Option<ActiveRun>,
    /// Whether the run has nothing to do but wait for a person.
    idle: bool,
    /// Whether an update has changed something that the main loop has not seen.
    dirty: bool,
    /// How many `answer` updates wait to hear what a `check` says.
    awaiting_verdict: usize,
    /// Whether the main loop has ended, after which no `check` runs in this execution.
    has_ended: bool,
}

struct ActiveRun {
    coordinator: Coordinator,
    params: Params,
}

impl ActiveRun {
    /// A client with another version of the flow may ask for any slot.
    fn is_settled(&self, key: SlotId) -> bool {
        let slot = self.params.flow().slots.get(key as usize);
        slot.is_some_and(|slot| slot.scope.is_none()) && self.coordinator.settled(key).is_some()
    }
}

#[workflow_methods]
impl RunWorkflow {
    #[run(name = "preflow-run")]
    pub(crate) async fn run(
        cx: &mut WorkflowContext<Self>,
        start: Start,
    ) -> WorkflowResult<Status> {
        let flow =
            match cx.state(|this| this.catalog.find(&start.version).map(|program| program.flow)) {
                Ok(flow) => flow,
                // Failing the workflow task, and not the workflow, leaves the run to a worker that fits.
                Err(cause) => {
                    cx.force_task_fail(cause);
                    return std::future::pending().await;
                }
            };
        let refuse =
            |cause| ApplicationFailure::builder(cause).type_name(wire::REFUSED.to_owned()).build();
        let (active, mut pending) = opening::open(cx, flow, &start).await.map_err(refuse)?;
        cx.state_mut(|this| this.active = Some(active));

        let end = drive(cx, &mut pending).await;
        cx.state_mut(|this| this.has_ended = true);
        // An update that outlives its execution fails, although its answer was taken.
        if cx.state(|this| this.awaiting_verdict > 0) {
            // A cancellation ends the updates' waits too.
            let _ = cx.wait_condition(|this| this.awaiting_verdict == 0).await;
        }
        if end == End::Full {
            let begin = Begin::Continue { earlier: cx.run_id().to_owned() };
            let continued: Infallible =
                cx.continue_as_new(Start { begin, ..start }, ContinueAsNewOptions::default())?;
            match continued {}
        }
        cx.state_mut(|this| this.idle = false);
        let summary = step(cx, |coordinator| {
            coordinator.close();
            coordinator.summary()
        });
        publish_status(cx, Some(summary.status));
        match summary.status {
            Status::Failed => Err(ApplicationFailure::new(shorten(&summary.to_string())).into()),
            Status::Interrupted => Err(WorkflowTermination::cancelled()),
            status => Ok(status),
        }
    }

    /// A person's answer for a waiting task. The result is why it was refused, if it was.
    #[update(name = "answer")]
    pub(crate) async fn answer(
        cx: &mut WorkflowContext<Self>,
        message: (TaskId, Answer),
    ) -> Option<String> {
        if cx.wait_condition(|this| this.active.is_some()).await.is_err() {
            return Some("the run has been cancelled".to_owned());
        }
        let taken = step(cx, |coordinator| coordinator.handle_answer(&message.0, message.1));
        cx.state_mut(|this| this.dirty = true);
        let instance = match taken {
            Ok(instance) => instance,
            Err(refusal) => return Some(refusal.to_string()),
        };
        let verdict = move |this: &Self| this.active.as_ref()?.coordinator.verdict(instance);
        if cx.state(verdict).is_none() {
            cx.state_mut(|this| this.awaiting_verdict += 1);
            let heard =
                cx.wait_condition(move |this| this.has_ended || verdict(this).is_some()).await;
            cx.state_mut(|this| this.awaiting_verdict -= 1);
            heard.ok()?;
        }
        cx.state(verdict)?.err().map(|refusal| refusal.to_string())
    }

    /// Resumes a run whose workflow is still open. The result is the index of its first new event.
    #[update(name = "resume")]
    pub(crate) async fn resume(
        cx: &mut WorkflowContext<Self>,
        options: RunOptions,
    ) -> Result<Result<usize, String>, Box<dyn std::error::Error + Send + Sync>> {
        cx.wait_condition(|this| this.active.is_some()).await?;
        let now = now(cx);
        Ok(cx.state_mut(|this| this.reopen(options, now)))
    }

    /// How each task stands, as `run --json` would print it. It is null until the run has begun.
    #[query(name = "state")]
    pub(crate) fn state(&self, _: &WorkflowContextView) -> serde_json::Value {
        let mut state =
            serde_json::json!(self.active.as_ref().map(|active| active.coordinator.summary()));
        if let Some(state) = state.as_object_mut().filter(|_| !self.idle && !self.log.is_closed()) {
            state.insert("status".to_owned(), "running".into());
        }
        state
    }

    /// Whether this invocation has settled any of these keys.
    #[query(name = "settled")]
    pub(crate) fn settled(&self, _: &WorkflowContextView, keys: Vec<SlotId>) -> bool {
        let mut active = self.active.iter();
        active.any(|it| keys.iter().any(|&key| it.is_settled(key)))
    }

    /// For an attempt that was sent without them.
    #[query(name = "params")]
    pub(crate) fn params(&self, _: &WorkflowContextView) -> Option<ParamsJson> {
        self.active.as_ref().map(|active| active.params.to_json())
    }

    #[query(name = "journal")]
    pub(crate) fn journal(&self, _: &WorkflowContextView, request: JournalRequest) -> JournalPage {
        JournalPage { idle: self.idle, ..self.log.journal(&request) }
    }

    #[query(name = "events")]
    pub(crate) fn events(&self, _: &WorkflowContextView, from: usize) -> EventPage {
        EventPage { idle: self.idle, ..self.log.events(from) }
    }
}

impl RunWorkflow {
    pub(crate) fn new(catalog: Arc<Catalog>) -> Self {
        Self { catalog, ..Self::default() }
    }

    /// A run that only waits gets a new invocation. One that is under way just takes the answers.
    fn reopen(&mut self, options: RunOptions, now: SystemTime) -> Result<usize, String> {
        let ActiveRun { coordinator, params } =
            self.active.as_mut().ok_or("the run has not begun")?;
        self.dirty = true;
        let (handled, first) = if self.idle {
            (
                coordinator.handle_resume(params, options, self.log.history()?),
                self.log.event_count(),
            )
        } else {
            (coordinator.handle_join(options), 0)
        };
        self.log.take(coordinator, now);
        handled.map(|()| first).map_err(|error| error.to_string())
    }
}

/// Why the main loop ended.
#[derive(PartialEq)]
enum End {
    Over,
    /// The history is long enough, and the invocation goes on in a new execution.
    Full,
}

async fn drive(cx: &Context, pending: &mut PendingActivities) -> End {
    let mut timer = None;
    let mut cancelled = pin!(cx.cancelled());
    loop {
        pending.launch(cx);
        let (stopping, waits, timeout) = step(cx, |coordinator| {
            (coordinator.is_stopping(), coordinator.awaits_answers(), coordinator.poll_timeout())
        });
        if stopping {
            pending.cancel();
        }
        // A new execution would retry at once, so a backoff is waited out in this one.
        let idle = pending.is_empty() && !step(cx, |coordinator| coordinator.awaits_retries());
        if idle && pending.is_full(cx) && !stopping {
            return End::Full;
        }
        if idle && !waits {
            return End::Over;
        }
        let is_busy = !pending.is_empty();
        if idle != cx.state(|this| this.idle) {
            publish_status(cx, idle.then_some(Status::Waiting));
        }
        cx.state_mut(|this| (this.idle, this.dirty) = (idle, false));
        if let (None, Some(left)) = (&timer, timeout) {
            timer = Some(Box::pin(cx.timer(left.max(Duration::from_millis(1)))));
        }

        // Each source is polled in a fixed order, so that a replay sees what the first run did.
        let since = now(cx);
        let mut dirty = pin!(cx.wait_condition(|this| this.dirty));
        poll_fn(|waker| {
            let mut woken = pending.poll_completed(cx, waker);
            if !stopping && cancelled.as_mut().poll(waker).is_ready() {
                step(cx, |coordinator| coordinator.handle_stop(None));
                woken = true;
            }
            woken |= timer.take_if(|timer| timer.as_mut().poll(waker).is_ready()).is_some();
            woken |= !stopping && !woken && dirty.as_mut().poll(waker).is_ready();
            if woken { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        if is_busy {
            step(cx, |coordinator| {
                coordinator.handle_elapsed(now(cx).duration_since(since).unwrap_or_default())
            });
        }
    }
}

/// Takes a step with the coordinator, and logs what follows from it.
fn step<T>(cx: &Context, call: impl FnOnce(&mut Coordinator) -> T) -> T {
    let now = now(cx);
    cx.state_mut(|this| {
        let ActiveRun { coordinator, .. } =
            this.active.as_mut().expect("steps are taken only after the opening");
        let result = call(coordinator);
        this.log.take(coordinator, now);
        result
    })
}

/// Puts the run's status where a list of runs finds it. The event that this adds to the history also
/// wakes whoever follows the run.
fn publish_status(cx: &Context, status: Option<Status>) {
    // A status is a word, and always converts.
    let _ = cx.upsert_memo([(memo::STATUS, status.map(MemoValue::new))]);
}

fn now(cx: &Context) -> SystemTime {
    cx.workflow_time().unwrap_or(SystemTime::UNIX_EPOCH)
}

fn shorten(text: &str) -> String {
    text[..text.floor_char_boundary(4 << 10)].to_owned()
}
