//! The command line, with the programs that the end-to-end tests run.

use std::process::ExitCode;

use preflow_suite::{cli, language};

fn main() -> ExitCode {
    preflow::cli::main(&[
        &cli::echo::PROGRAM,
        &cli::survey::PROGRAM,
        &cli::switches::PROGRAM,
        &language::changelog::PROGRAM,
        &language::pipeline::PROGRAM,
    ])
}
