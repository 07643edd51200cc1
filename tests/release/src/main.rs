//! The command line, with this crate's programs and those that ship.
//!
//! `in-library STORE` is a command of its own, which leaves an unfinished run there as a service would.

use std::process::ExitCode;

use preflow::agent::Usage;
use preflow::testing::{Line, Script};
use preflow::{Budget, Store};
use preflow_programs as shipped;
use preflow_release::{memo, shapes, survey, v0_1_1, words};

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args().collect();
    if let [_, command, store] = &args[..]
        && command == "in-library"
    {
        return in_library(store).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    preflow::cli::main(&[
        &memo::PROGRAM,
        &shapes::PROGRAM,
        &survey::PROGRAM,
        &v0_1_1::repair::PROGRAM,
        &v0_1_1::research::PROGRAM,
        &words::blocks::PROGRAM,
        &words::given::PROGRAM,
        &words::headers::PROGRAM,
        &words::tasks::PROGRAM,
        &words::types::PROGRAM,
        &words::variables::PROGRAM,
        &shipped::error_tracking::PROGRAM,
        &shipped::feature_flags::PROGRAM,
        &shipped::metrics::PROGRAM,
        &shipped::posthog_integration::PROGRAM,
        &shipped::project_brief::PROGRAM,
        &shipped::replay_vision::PROGRAM,
        &shipped::work_item::PROGRAM,
        &shipped::workflow_builder::PROGRAM,
        &shipped::workflow_check::PROGRAM,
    ])
}

/// Stops at a budget of tokens, after `draft` and before `review`.
#[tokio::main(flavor = "current_thread")]
async fn in_library(store: &str) -> Result<(), preflow::Error> {
    let draft = memo::Draft { title: "Tides".into(), words: 120 };
    let script = Script::new()
        .on("draft", Line::value(draft).spending(Usage::tokens(900, 300).costing(0.25)));
    let run = memo::PROGRAM.run(memo::Inputs::new("tides")).agent(script);
    let run = run.store(Store::open(store)?).budget(Budget::default().tokens(1000).cost(5.0));
    run.start().await?.summary().await.map(drop)
}
