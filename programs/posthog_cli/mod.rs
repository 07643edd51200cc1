//! What the command line adds to the PostHog programs: a look at each new run, and `posthog-listener`.

mod before_run;
mod listener;

use preflow::AnyProgram;
use preflow::cli::Cli;
use preflow_programs::{
    error_tracking, feature_flags, metrics, posthog_integration, replay_vision,
};

pub(crate) fn add(cli: Cli) -> Cli {
    let programs: [&'static dyn AnyProgram; 5] = [
        &posthog_integration::PROGRAM,
        &error_tracking::PROGRAM,
        &feature_flags::PROGRAM,
        &metrics::PROGRAM,
        &replay_vision::PROGRAM,
    ];
    let cli = cli.extend(listener::command());
    programs.into_iter().fold(cli, |cli, program| cli.before_run(program, before_run::look))
}
