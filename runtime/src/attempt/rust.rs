//! An attempt at a task that is a Rust function.

use std::pin::pin;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Stage;
use super::guard::{Cut, guard};
use crate::context::Scene;
use crate::glue::Returned;
use crate::program::Called;
use crate::schedule::{Done, Job, Outcome, Ticket};

pub(crate) async fn attempt(stage: &Arc<Stage>, ticket: Ticket, job: Job) -> Outcome {
    let task = stage.task(&job);
    let timed_out = task.timeout.map(|_| stage.stop.child_token());
    let called = match call(stage, ticket, job, timed_out.clone()) {
        Ok(called) => called,
        Err(failed) => return failed,
    };
    let result = match called {
        Called::Async(work) => {
            let result = guard(pin!(work), task.timeout, &stage.stop).await;
            timed_out.iter().filter(|_| result.is_err()).for_each(CancellationToken::cancel);
            result
        }
        Called::Blocking(work) => {
            let mut thread = pin!(tokio::task::spawn_blocking(work));
            let joined = match guard(thread.as_mut(), task.timeout, &stage.stop).await {
                Ok(joined) => Ok(joined),
                // A thread cannot be ended, and no attempt may start while the one before still runs.
                Err(cut) => {
                    timed_out.iter().for_each(CancellationToken::cancel);
                    match (thread.await, cut) {
                        (finished @ Ok(Ok(_)), Cut::Stopped) => Ok(finished),
                        (_, cut) => Err(cut),
                    }
                }
            };
            joined.and_then(|joined| {
                joined.map_err(|error| {
                    error.try_into_panic().map_or(Cut::Stopped, |p| Cut::panicked(&*p))
                })
            })
        }
    };
    match result {
        // A task that sees the run stop may well return an error, which is then no failure of its own.
        Ok(Err(_)) if stage.stop.is_cancelled() => Outcome::Interrupted,
        Ok(returned) => match without_secrets(stage, task.owns, returned) {
            Ok(value) => Outcome::Done(Done { value: value.map(Arc::new), ..Done::default() }),
            Err(error) => stage.failed(crate::error::chain(&*error), true),
        },
        Err(cut) => stage.cut_short(cut),
    }
}

fn call(
    stage: &Arc<Stage>,
    ticket: Ticket,
    job: Job,
    own_stop: Option<CancellationToken>,
) -> Result<Called, Outcome> {
    let (function, dir) = (stage.task(&job).function.unwrap_or(0), stage.checked_dir(&job)?);
    let Job { id, attempt, reads, failures, .. } = job;
    let scene = Scene { stage: Arc::clone(stage), ticket, id, attempt, dir, failures, own_stop };
    Ok(Arc::clone(&stage.bound).call(function, scene, reads))
}

fn without_secrets(
    stage: &Stage,
    key: Option<crate::table::SlotId>,
    returned: Returned,
) -> Returned {
    match (returned?, key) {
        (Some(value), Some(key)) if !stage.redactor.is_empty() => {
            let decode = stage.given.flow().slot(key).codec.decode;
            decode(&stage.redactor.json(value.json().clone())).map(Some)
        }
        (value, _) => Ok(value),
    }
}
