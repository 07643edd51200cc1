//! Carries a run out in this process.

use super::attend;
use super::event_file::EventFile;
use crate::cli::Outcome;
use crate::cli::progress::Progress;
use crate::run::Launch;

pub(super) fn carry_out(launch: Launch, events: Option<EventFile>, json: bool) -> Outcome {
    let flow = launch.given.flow();
    let progress = Progress::new(&launch.given, launch.options.terms(), launch.history.as_ref());
    let start = async {
        #[cfg(feature = "otel")]
        let launch = crate::cli::telemetry::observe(launch);
        launch.start()
    };
    attend::carry_out(flow, start, progress, events, json)
}
