//! Executes a run in this process.

use preflow_engine::run::Launch;

use super::event_file::EventFile;
use super::supervise;
use crate::failure::CommandResult;
use crate::progress::Progress;

pub(super) fn run(launch: Launch, events: Option<EventFile>, json: bool) -> CommandResult {
    let flow = launch.params.flow();
    let progress =
        Progress::new(&launch.params, launch.settings.run_options(), launch.history.as_ref());
    let start = async {
        #[cfg(feature = "otel")]
        let launch = preflow_engine::telemetry::observe(launch, crate::terminal::output::warn);
        launch.start()
    };
    supervise::run(flow, start, progress, events, json)
}
