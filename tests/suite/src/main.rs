//! The command line, with the programs that the end-to-end tests run.

use std::process::ExitCode;

use preflow_suite::{cli, durable, eval, language, lossy, memo, noisy, tools, trust};

fn main() -> ExitCode {
    if std::env::var_os("AS_INBOX").is_some() {
        return preflow::cli::main(&[&trust::inbox::PROGRAM]);
    }
    if std::env::var_os("AS_EVAL").is_some() {
        return preflow::cli::main(&[
            &eval::board::PROGRAM,
            &eval::triage::PROGRAM,
            &eval::zoo::PROGRAM,
        ]);
    }
    if std::env::var_os("AS_SHOP").is_some() {
        return tokio::runtime::Runtime::new()
            .map_or(ExitCode::FAILURE, |it| it.block_on(async { shop() }));
    }
    preflow::cli::main(&[
        &cli::census::PROGRAM,
        &cli::echo::PROGRAM,
        &cli::essay::PROGRAM,
        &cli::gauges::PROGRAM,
        &cli::magazine::PROGRAM,
        &cli::patience::PROGRAM,
        &cli::survey::PROGRAM,
        &cli::switches::PROGRAM,
        &cli::trip::PROGRAM,
        &durable::chores::PROGRAM,
        &durable::digest::PROGRAM,
        &durable::inquiry::PROGRAM,
        &durable::ledger::PROGRAM,
        &durable::rollout::PROGRAM,
        &language::changelog::PROGRAM,
        &language::pipeline::PROGRAM,
        &lossy::dispatch::PROGRAM,
        &memo::PROGRAM,
        &noisy::PROGRAM,
        &tools::desk::PROGRAM,
        &tools::scans::PROGRAM,
        &tools::crew::PROGRAM,
    ])
}

/// A host's own command line, with a state that outlives the run.
fn shop() -> ExitCode {
    let shop = tools::desk::Shop::default();
    let cli = preflow::cli::Cli::new("shop", "7.1.0").about("Serves the shop");
    let exit =
        cli.program(&memo::PROGRAM).program_with_state(&tools::desk::PROGRAM, shop.clone()).run();
    eprintln!("checked: {}", shop.checked.load(std::sync::atomic::Ordering::SeqCst));
    exit
}
