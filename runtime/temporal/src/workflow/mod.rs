//! The one workflow. It drives the same conductor as a local run, so it holds none of a run's rules.

mod flight;
mod log;
mod opening;

use std::convert::Infallible;
use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, SystemTime};

use preflow::conduct::{Conductor, Terms};
use preflow::given::Given;
use preflow::schedule::Answer;
use preflow::{Status, TaskId};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ApplicationFailure, ContinueAsNewOptions, MemoValue, WorkflowContext, WorkflowContextView,
    WorkflowResult, WorkflowTermination,
};

use self::flight::Flight;
use self::log::Log;
use crate::catalog::Catalog;
use crate::wire::{self, Begin, EventPage, Excerpt, JournalPage, Start, memo};

type Context = WorkflowContext<RunWorkflow>;

#[workflow]
#[derive(Default)]
pub(crate) struct RunWorkflow {
    catalog: Arc<Catalog>,
    log: Log,
    /// There once the opening has passed.
    live: Option<Live>,
    /// Whether the run has nothing to do but wait for a person.
    idle: bool,
    /// Whether an update has changed something that the main loop has not seen.
    stirred: bool,
}

struct Live {
    conductor: Conductor,
    given: Given,
}

#[workflow_methods]
impl RunWorkflow {
    #[run(name = "preflow-run")]
    pub(crate) async fn run(
        cx: &mut WorkflowContext<Self>,
        start: Start,
    ) -> WorkflowResult<Status> {
        let flow = match cx.state(|this| this.catalog.find(&start.version).map(|post| post.flow()))
        {
            Ok(flow) => flow,
            // Failing the workflow task, and not the workflow, leaves the run to a worker that fits.
            Err(cause) => {
                cx.force_task_fail(cause);
                return std::future::pending().await;
            }
        };
        let refuse =
            |cause| ApplicationFailure::builder(cause).type_name(wire::REFUSED.to_owned()).build();
        let (live, mut flight) = opening::open(cx, flow, &start).await.map_err(refuse)?;
        cx.state_mut(|this| this.live = Some(live));

        if drive(cx, &mut flight).await == End::Full {
            let begin = Begin::Continue { earlier: cx.run_id().to_owned() };
            let continued: Infallible =
                cx.continue_as_new(Start { begin, ..start }, ContinueAsNewOptions::default())?;
            match continued {}
        }
        cx.state_mut(|this| this.idle = false);
        let summary = conduct(cx, |conductor| {
            conductor.close();
            conductor.summary()
        });
        announce(cx, Some(summary.status));
        match summary.status {
            Status::Failed => Err(ApplicationFailure::new(shorten(&summary.to_string())).into()),
            Status::Interrupted => Err(WorkflowTermination::cancelled()),
            status => Ok(status),
        }
    }

    /// A person's word for a waiting task. The result is why it was refused, if it was.
    #[update(name = "answer")]
    pub(crate) async fn answer(
        cx: &mut WorkflowContext<Self>,
        word: (TaskId, Answer),
    ) -> Option<String> {
        if cx.wait_condition(|this| this.live.is_some()).await.is_err() {
            return Some("the run has been cancelled".to_owned());
        }
        let refusal = conduct(cx, |conductor| conductor.handle_answer(&word.0, word.1)).err();
        cx.state_mut(|this| this.stirred = true);
        refusal
    }

    /// Resumes a run whose workflow is still open. The result is its first event that is news.
    #[update(name = "resume")]
    pub(crate) async fn resume(
        cx: &mut WorkflowContext<Self>,
        terms: Terms,
    ) -> Result<Result<usize, String>, Box<dyn std::error::Error + Send + Sync>> {
        cx.wait_condition(|this| this.live.is_some()).await?;
        let now = now(cx);
        Ok(cx.state_mut(|this| this.reopen(terms, now)))
    }

    /// How each task stands, as `run --json` would print it. It is null until the run has begun.
    #[query(name = "state")]
    pub(crate) fn state(&self, _: &WorkflowContextView) -> serde_json::Value {
        let mut state = serde_json::json!(self.live.as_ref().map(|live| live.conductor.summary()));
        if let Some(state) = state.as_object_mut().filter(|_| !self.idle && !self.log.is_closed()) {
            state.insert("status".to_owned(), "running".into());
        }
        state
    }

    #[query(name = "journal")]
    pub(crate) fn journal(&self, _: &WorkflowContextView, excerpt: Excerpt) -> JournalPage {
        JournalPage { idle: self.idle, ..self.log.journal(&excerpt) }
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

    /// A run that only waits gets a new sitting. One that is under way just takes the answers.
    fn reopen(&mut self, mut terms: Terms, now: SystemTime) -> Result<usize, String> {
        let Live { conductor, given } = self.live.as_mut().ok_or("the run has not begun")?;
        self.stirred = true;
        if !self.idle {
            if terms.from.is_some()
                || terms.yes
                || terms.jobs.is_some()
                || terms.budget != Default::default()
            {
                return Err(
                    "the run is under way, so it takes answers and no other change".to_owned()
                );
            }
            let answered = terms
                .answers
                .into_iter()
                .try_for_each(|(task, answer)| conductor.handle_answer(&task, answer));
            self.log.take(conductor, now);
            return answered.map(|()| 0);
        }
        let history = self.log.history()?;
        if let Some(last) = &history.sitting {
            (terms.host, terms.prompts, terms.overrides) =
                (last.host.clone(), last.prompts, last.overrides.clone());
        }
        let next = Conductor::open(conductor.run().clone(), given, terms, Some(history), true);
        let mut last = std::mem::replace(conductor, next.map_err(|why| why.to_string())?);
        last.close();
        // Whoever follows the run should not hear that it is over.
        last.events.items.clear();
        self.log.take(&mut last, now);
        let first = self.log.event_count();
        self.log.take(conductor, now);
        Ok(first)
    }
}

/// Why the main loop ended.
#[derive(PartialEq)]
enum End {
    Over,
    /// The history is long enough, and the sitting goes on in a new execution.
    Full,
}

async fn drive(cx: &Context, flight: &mut Flight) -> End {
    let mut alarm = None;
    let mut cancelled = pin!(cx.cancelled());
    loop {
        flight.launch(cx);
        let (stopping, waits, time_left) = conduct(cx, |conductor| {
            (conductor.is_stopping(), conductor.awaits_answers(), conductor.time_left())
        });
        if stopping {
            flight.cancel();
        }
        if flight.is_empty() && flight.is_full(cx) && !stopping {
            return End::Full;
        }
        if flight.is_empty() && !waits {
            return End::Over;
        }
        let idle = flight.is_empty();
        if idle != cx.state(|this| this.idle) {
            announce(cx, idle.then_some(Status::Waiting));
        }
        cx.state_mut(|this| (this.idle, this.stirred) = (idle, false));
        if let (None, Some(left)) = (&alarm, time_left) {
            alarm = Some(Box::pin(cx.timer(left.max(Duration::from_millis(1)))));
        }

        // Each source is polled in a fixed order, so that a replay sees what the first run did.
        let since = now(cx);
        let mut stirred = pin!(cx.wait_condition(|this| this.stirred));
        poll_fn(|waker| {
            let mut woken = flight.land(cx, waker);
            if !stopping && cancelled.as_mut().poll(waker).is_ready() {
                conduct(cx, |conductor| conductor.stop(None));
                woken = true;
            }
            woken |= alarm.take_if(|alarm| alarm.as_mut().poll(waker).is_ready()).is_some();
            woken |= !stopping && !woken && stirred.as_mut().poll(waker).is_ready();
            if woken { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        if !idle {
            conduct(cx, |conductor| {
                conductor.handle_time(now(cx).duration_since(since).unwrap_or_default())
            });
        }
    }
}

/// Takes a step with the conductor, and logs what follows from it.
fn conduct<T>(cx: &Context, step: impl FnOnce(&mut Conductor) -> T) -> T {
    let now = now(cx);
    cx.state_mut(|this| {
        let Live { conductor, .. } =
            this.live.as_mut().expect("steps are taken only after the opening");
        let result = step(conductor);
        this.log.take(conductor, now);
        result
    })
}

/// Puts the run's status where a list of runs finds it. The event that this adds to the history also
/// wakes whoever follows the run.
fn announce(cx: &Context, status: Option<Status>) {
    // A status is a word, and always converts.
    let _ = cx.upsert_memo([(memo::STATUS, status.map(MemoValue::new))]);
}

fn now(cx: &Context) -> SystemTime {
    cx.workflow_time().unwrap_or(SystemTime::UNIX_EPOCH)
}

fn shorten(text: &str) -> String {
    text[..text.floor_char_boundary(4 << 10)].to_owned()
}
