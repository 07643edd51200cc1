//! Carries a run out in this process.

use super::attend::attend;
use super::event_file::EventFile;
use super::outcome;
use crate::cli::progress::Progress;
use crate::cli::{self, Failure, Outcome};
use crate::process::host::Interrupts;
use crate::run::Launch;

pub(super) fn carry_out(launch: Launch, events: Option<EventFile>, json: bool) -> Outcome {
    let flow = launch.given.flow();
    let mut progress = Progress::new(&launch);
    let summary = cli::block_on(async {
        // Before the first task, so that no signal can leave an agent behind.
        let interrupts = Interrupts::listen()
            .map_err(|why| Failure::failed(format!("cannot listen for signals: {why}")))?;
        #[cfg(feature = "otel")]
        let launch = cli::telemetry::observe(launch);
        Ok::<_, Failure>(attend(launch.start()?, interrupts, &mut progress, events).await?)
    })??;
    progress.finish(&summary);
    outcome::report(flow, &summary, progress.elapsed(), json)
}
