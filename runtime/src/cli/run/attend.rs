//! Stays with a run until it stops: shows its events, puts its questions, and passes on Ctrl-C.

use std::time::{Duration, Instant};

use super::ask::{Interview, Response};
use super::event_file::EventFile;
use crate::cli::progress::Progress;
use crate::cli::{Exit, output};
use crate::process::host::Interrupts;
use crate::run::Handle;
use crate::{Error, EventKind, Summary};

/// One signal may arrive twice, for the process and for its group. Only a later one is a second request.
const ECHO: Duration = Duration::from_secs(1);

/// Any driver may stand behind the handle.
pub(super) async fn attend(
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
