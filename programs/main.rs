//! The `preflow` command.

mod posthog_cli;

use std::process::ExitCode;

use preflow_programs as programs;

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

/// The command line of any binary, and the commands that this one's features add.
mod cli {
    use std::process::ExitCode;

    use preflow::AnyProgram;
    use preflow::cli::Cli;

    pub(crate) fn main(programs: &[&'static dyn AnyProgram]) -> ExitCode {
        let cli = Cli::new("preflow", env!("CARGO_PKG_VERSION"));
        let cli = programs.iter().copied().fold(cli, Cli::program);
        let cli = crate::posthog_cli::add(cli);
        #[cfg(feature = "editor")]
        let cli = preflow_editor::add_commands(cli);
        #[cfg(feature = "temporal")]
        return preflow_temporal::cli::run(cli);
        #[cfg(not(feature = "temporal"))]
        cli.run()
    }
}
