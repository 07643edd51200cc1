//! Supervises a run until it stops: shows its events, asks its questions, and passes on Ctrl-C.

use std::time::{Duration, Instant};

use preflow_agents::Manual;
use preflow_core::coordinator::EventKind;
use preflow_core::flow::table::Flow;
use preflow_core::types::{Error, Summary, Wait};
use preflow_engine::run::Handle;
use preflow_engine::sys::platform::terminal::Interrupts;
use tokio::task::JoinSet;

use super::ask::{QuestionQueue, Response, can_ask, to_see_attachments};
use super::event_file::EventFile;
use crate::executor::block_on;
use crate::failure::{CommandResult, Exit, Failure};
use crate::home::Home;
use crate::progress::Progress;
use crate::terminal::output;

/// One signal may arrive twice, for the process and for its group. Only a later one is a second request.
pub(crate) const DUPLICATE_SIGNAL_WINDOW: Duration = Duration::from_secs(1);

/// Starts a run, supervises it, and prints its outcome. The handle may come from any driver.
pub(crate) fn run(
    flow: &'static Flow,
    start: impl Future<Output = Result<Handle, Error>>,
    mut progress: Progress,
    events: Option<EventFile>,
    json: bool,
) -> CommandResult {
    let summary = block_on(async {
        // Before the first task, so that no signal can orphan an agent's process.
        let interrupts = interrupts()?;
        Ok::<_, Failure>(supervise(flow, start.await?, interrupts, &mut progress, events).await?)
    })??;
    progress.finish(&summary);
    put_away_requests(&summary);
    super::outcome::report(flow, &summary, progress.elapsed(), json)
}

/// A request of `--agent manual` also stops waiting when an agent takes it over, or `--from` goes back before it.
fn put_away_requests(summary: &Summary) {
    let Ok(home) = Home::find() else { return };
    let waiting =
        summary.tasks.iter().filter(|task| matches!(task.waiting, Some(Wait::Reply { .. })));
    Manual::new(home.requests()).keep_only(&summary.run, waiting.map(|task| &task.task));
}

pub(crate) fn interrupts() -> Result<Interrupts, Failure> {
    Interrupts::listen().map_err(|why| Failure::failed(format!("cannot listen for signals: {why}")))
}

async fn supervise(
    flow: &'static Flow,
    mut run: Handle,
    mut interrupts: Interrupts,
    progress: &mut Progress,
    mut events: Option<EventFile>,
) -> Result<Summary, Error> {
    let mut questions = QuestionQueue::new(flow);
    let mut interrupted = None::<Instant>;
    // An answer's `check` may take any time.
    let mut giving = JoinSet::new();
    loop {
        tokio::select! {
            event = run.next_event() => {
                let Some(event) = event else { break };
                if let Some(Err(why)) = events.as_mut().map(|file| file.write(&event)) {
                    output::warn(&why);
                    events = None;
                }
                progress.observe(&event);
                match event.kind {
                    EventKind::TaskWaiting { task, waiting, .. } => {
                        if can_ask() && let Some(save) = to_see_attachments(flow, run.control.id(), &task, &waiting) {
                            output::note(&format!("to see the attachments of {task}: {save}"));
                        }
                        questions.add(task, waiting);
                    }
                    EventKind::TaskFinished { task, .. } => questions.withdraw(&task),
                    _ => {}
                }
            }
            Some(Ok(verdict)) = giving.join_next() => if let Err::<(), Error>(why) = verdict {
                output::warn(&why.to_string());
                questions.refused();
            },
            response = questions.next_response(), if giving.is_empty() => match response {
                Response::Answer(task, answer) => {
                    let control = run.control.clone();
                    giving.spawn(async move { control.give(task, answer).await });
                }
                Response::Later => run.control.stop_when_waiting(),
            },
            () = interrupts.next() => match interrupted {
                None => {
                    interrupted = Some(Instant::now());
                    questions.end();
                    progress.stopping();
                    run.control.cancel();
                }
                Some(first) if first.elapsed() < DUPLICATE_SIGNAL_WINDOW => {}
                Some(_) => std::process::exit(Exit::Interrupted as i32),
            },
            () = progress.animate() => {}
        }
    }
    questions.end();
    run.summary().await
}
