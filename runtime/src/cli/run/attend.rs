//! Stays with a run until it stops: shows its events, puts its questions, and passes on Ctrl-C.

use std::time::{Duration, Instant};

use super::ask::{Interview, Response};
use super::event_file::EventFile;
use crate::cli::progress::Progress;
use crate::cli::{self, Exit, Failure, Outcome, output};
use crate::platform::host::Interrupts;
use crate::run::Handle;
use crate::table::Flow;
use crate::{Error, EventKind, Summary};

/// One signal may arrive twice, for the process and for its group. Only a later one is a second request.
const ECHO: Duration = Duration::from_secs(1);

/// Starts a run, stays with it, and says what came of it. Any driver may stand behind the handle.
pub(super) fn carry_out(
    flow: &Flow,
    start: impl Future<Output = Result<Handle, Error>>,
    mut progress: Progress,
    events: Option<EventFile>,
    json: bool,
) -> Outcome {
    let summary = cli::block_on(async {
        // Before the first task, so that no signal can leave an agent behind.
        let interrupts = interrupts()?;
        Ok::<_, Failure>(attend(start.await?, interrupts, &mut progress, events).await?)
    })??;
    progress.finish(&summary);
    super::outcome::report(flow, &summary, progress.elapsed(), json)
}

pub(super) fn interrupts() -> Result<Interrupts, Failure> {
    Interrupts::listen().map_err(|why| Failure::failed(format!("cannot listen for signals: {why}")))
}

async fn attend(
    mut run: Handle,
    mut interrupts: Interrupts,
    progress: &mut Progress,
    mut events: Option<EventFile>,
) -> Result<Summary, Error> {
    let mut interview = Interview::new();
    let mut interrupted = None::<Instant>;
    loop {
        tokio::select! {
            event = run.next_event() => {
                let Some(event) = event else { break };
                if let Some(Err(why)) = events.as_mut().map(|file| file.write(&event)) {
                    output::warn(&why);
                    events = None;
                }
                progress.observe(&event);
                if let EventKind::TaskWaiting { task, waiting } = event.kind {
                    interview.add(task, waiting);
                }
            }
            response = interview.next_response() => match response {
                Response::Given(task, answer) => {
                    if let Err(why) = run.control.give(task, answer).await {
                        output::warn(&why.to_string());
                    }
                }
                Response::Later => run.control.leave(),
            },
            () = interrupts.next() => match interrupted {
                None => {
                    interrupted = Some(Instant::now());
                    interview.end();
                    progress.stopping();
                    run.control.cancel();
                }
                Some(first) if first.elapsed() < ECHO => {}
                Some(_) => std::process::exit(Exit::Interrupted as i32),
            },
            () = progress.animate() => {}
        }
    }
    interview.end();
    run.summary().await
}
