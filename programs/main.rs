//! The `preflow` command.

use std::process::ExitCode;

use preflow_programs as programs;

fn main() -> ExitCode {
    preflow::cli::main(&[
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
