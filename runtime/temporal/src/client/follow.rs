//! Stands behind a run's handle: it watches the workflow's history, which costs a worker nothing, and
//! asks for events only when something has happened and somebody is listening.

use std::time::{Duration, SystemTime};

use preflow::__private::{Order, Watcher};
use preflow::conduct::Conductor;
use preflow::journal::{Entry, History};
use preflow::table::Flow;
use preflow::{Error, RunId, Status};
use temporalio_common::protos::temporal::api::failure::v1::failure::FailureInfo;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::watch::Watch;
use super::{Temporal, read};
use crate::wire;
use crate::workflow::RunWorkflow;

/// Events are fetched no more often than this, so that watching does not slow the run.
const BREATH: Duration = Duration::from_millis(100);

/// How long a run may go untaken before the user is told.
const UNTAKEN: Duration = Duration::from_secs(5);

/// How long it waits for a worker that fits, or for one to confirm a cancellation.
const STUCK: Duration = Duration::from_secs(25);

pub(super) struct Follower {
    pub(super) temporal: Temporal,
    pub(super) flow: &'static Flow,
    pub(super) run: RunId,
    pub(super) execution: String,
    /// How many of the execution's events have been passed on.
    pub(super) told: usize,
    pub(super) attended: bool,
    pub(super) orders: mpsc::UnboundedReceiver<Order>,
    pub(super) watcher: Watcher,
}

/// How following one execution ended.
enum End {
    Closed,
    Waiting,
    Continued(String),
}

/// What the follower means to do next, and when.
#[derive(Default)]
struct Agenda {
    look: Option<Instant>,
    warn: Option<Instant>,
    give_up: Option<(Instant, String)>,
    /// Whether the workflow has announced that it waits, for all that is known.
    may_wait: bool,
}

impl Follower {
    pub(super) async fn run(mut self) -> Result<Box<Conductor>, Error> {
        loop {
            match self.follow().await? {
                End::Continued(next) => (self.execution, self.told) = (next, 0),
                End::Closed => return self.restore().await,
                End::Waiting => {
                    let last = preflow::remote::finished(Status::Waiting, SystemTime::now());
                    preflow::remote::tell(last, &self.run, &self.watcher);
                    return self.restore().await;
                }
            }
        }
    }

    async fn follow(&mut self) -> Result<End, Error> {
        let mut history =
            Watch::new(self.temporal.execution(&self.run, Some(self.execution.clone())));
        let mut agenda = Agenda { warn: Some(Instant::now() + UNTAKEN), ..Agenda::default() };
        loop {
            let (give_up, cause) = agenda.give_up.clone().unzip();
            tokio::select! {
                Some(order) = self.orders.recv() => self.obey(order, &mut agenda).await?,
                event = history.next() => if let Some(end) = self.take(event?, &mut agenda)? {
                    if preflow::remote::is_watched(&self.watcher) && let Err(why) = self.look().await {
                        tracing::warn!("some of the run's events are missing here: {why}");
                    }
                    return Ok(end);
                },
                () = at(agenda.look) => {
                    // A fault of the server shows in the history's stream too, which waits for it to pass.
                    let idle = self.look().await;
                    agenda.look = idle.is_err().then(|| Instant::now() + UNTAKEN);
                    if matches!(idle, Ok(true)) && !self.attended && agenda.give_up.is_none() {
                        return Ok(End::Waiting);
                    }
                }
                () = at(agenda.warn) => {
                    agenda.warn = None;
                    tracing::warn!("no worker has taken the run yet from the task queue `{}`", self.temporal.queue);
                }
                () = at(give_up) => return Err(Error::Store(cause.unwrap_or_default())),
            }
        }
    }

    async fn obey(&mut self, order: Order, agenda: &mut Agenda) -> Result<(), Error> {
        let latest = self.temporal.execution(&self.run, None);
        match order {
            Order::Answer(word, receipt) => {
                let (task, answer) = *word;
                let refusal = match wire::refuse_size("the answer takes", wire::size(&answer)) {
                    None => {
                        read::answered(latest.execute_update(
                            RunWorkflow::answer,
                            (task, answer),
                            Default::default(),
                        ))
                        .await
                    }
                    too_large => Ok(too_large),
                };
                let _ = receipt.send(
                    refusal.and_then(|refusal| refusal.map(Error::Invalid).map_or(Ok(()), Err)),
                );
            }
            Order::Leave => {
                self.attended = false;
                agenda.look = agenda.look.or(agenda.may_wait.then(Instant::now));
            }
            Order::Cancel => {
                // A workflow that has just closed needs no cancelling, and its history is about to say so.
                let cause = match latest.cancel(Default::default()).await {
                    Ok(()) => {
                        "no worker has confirmed that the run is cancelled; the next to start will"
                            .to_owned()
                    }
                    Err(error) => {
                        format!("the run could not be cancelled: {}", read::cause(&error))
                    }
                };
                agenda.give_up = Some((Instant::now() + STUCK, cause));
            }
            Order::Dropped => return Err(Error::Invalid("nobody follows the run".to_owned())),
        }
        Ok(())
    }

    /// Takes in one event of the history.
    fn take(&self, event: Attributes, agenda: &mut Agenda) -> Result<Option<End>, Error> {
        let soon = || Some(Instant::now() + BREATH);
        match event {
            Attributes::WorkflowTaskCompletedEventAttributes(_) => {
                agenda.warn = None;
                agenda.give_up.take_if(|(_, cause)| cause.starts_with(wire::UNFIT));
                agenda.look = agenda
                    .look
                    .or_else(|| soon().filter(|_| preflow::remote::is_watched(&self.watcher)));
            }
            Attributes::WorkflowPropertiesModifiedEventAttributes(_) => {
                agenda.may_wait = true;
                agenda.look = agenda.look.or_else(soon);
            }
            Attributes::WorkflowTaskFailedEventAttributes(failed) => {
                let message = failed.failure.map(|failure| failure.message).unwrap_or_default();
                if let Some(start) = message.find(wire::UNFIT) {
                    let cause = format!(
                        "{}\nrun {} goes on once a worker fits it",
                        &message[start..],
                        self.run
                    );
                    agenda.give_up.get_or_insert((Instant::now() + STUCK, cause));
                    agenda.warn = None;
                }
            }
            Attributes::WorkflowExecutionContinuedAsNewEventAttributes(continued) => {
                return Ok(Some(End::Continued(continued.new_execution_run_id)));
            }
            Attributes::WorkflowExecutionFailedEventAttributes(failed) => {
                let failure = failed.failure.unwrap_or_default();
                return match failure.failure_info {
                    Some(FailureInfo::ApplicationFailureInfo(info))
                        if info.r#type == wire::REFUSED =>
                    {
                        Err(Error::Invalid(failure.message))
                    }
                    _ => Ok(Some(End::Closed)),
                };
            }
            Attributes::WorkflowExecutionCompletedEventAttributes(_)
            | Attributes::WorkflowExecutionCanceledEventAttributes(_)
            | Attributes::WorkflowExecutionTerminatedEventAttributes(_)
            | Attributes::WorkflowExecutionTimedOutEventAttributes(_) => {
                return Ok(Some(End::Closed));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Passes on the events that are new, and says whether the run only waits.
    async fn look(&mut self) -> Result<bool, Error> {
        loop {
            let from =
                if preflow::remote::is_watched(&self.watcher) { self.told } else { usize::MAX };
            let page = self.temporal.events(&self.run, &self.execution, from).await?;
            self.told += page.events.len();
            page.events
                .into_iter()
                .for_each(|event| preflow::remote::tell(event, &self.run, &self.watcher));
            if !page.more {
                return Ok(page.idle);
            }
        }
    }

    /// The sitting as it ended, worked out here from its journal.
    async fn restore(self) -> Result<Box<Conductor>, Error> {
        let entries = self.temporal.journal(&self.run, self.execution, false).await?.entries;
        let stopped = match entries.last().map(|last| &last.entry) {
            Some(Entry::Closed { status: Status::Waiting, .. }) => None,
            Some(Entry::Closed { reason, .. }) => Some(reason.clone()),
            _ => Some(None),
        };
        let history = History::read(entries)?;
        let given = preflow::remote::given(self.flow, &history.header.given)?;
        let mut conductor = Conductor::restore(self.run, &given, &history);
        stopped.into_iter().for_each(|reason| conductor.stop(reason));
        Ok(Box::new(conductor))
    }
}

/// Never ready if there is no time to wait for.
async fn at(when: Option<Instant>) {
    match when {
        Some(when) => sleep_until(when).await,
        None => std::future::pending().await,
    }
}
