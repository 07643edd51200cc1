//! The `preflow` command.

use std::process::ExitCode;

#[cfg(not(feature = "temporal"))]
use preflow::cli;
use preflow_programs as programs;
#[cfg(feature = "temporal")]
use preflow_temporal::cli;

fn main() -> ExitCode {
    cli::main(&[
        &programs::project_brief::PROGRAM,
        &programs::work_item::PROGRAM,
        &programs::posthog_integration::PROGRAM,
        &programs::error_tracking::PROGRAM,
        &programs::feature_flags::PROGRAM,
        &programs::metrics::PROGRAM,
        &programs::replay_vision::PROGRAM,
        &programs::workflow_builder::PROGRAM,
        &programs::workflow_check::PROGRAM,
    ])
}
