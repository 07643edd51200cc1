//! What it costs to start the `preflow` binary.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::Bench;
use crate::measure::{self, medians, process_time};
use crate::report::{self, Target};

/// Builds the binary, as `cargo install` would.
pub fn binary(bench: &Bench) -> Result<PathBuf> {
    let build = ["build", "--release", "--locked", "--target-dir", "target"];
    measure::output(Command::new(env!("CARGO")).args(build).current_dir(&bench.root))?;
    Ok(bench.root.join("target/release/preflow"))
}

pub fn measure(bench: &Bench) -> Result<()> {
    let preflow = binary(bench)?;
    // Found beforehand, so that git is not charged for the search.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let git = std::env::split_paths(&path).map(|dir| dir.join("git")).find(|git| git.is_file());
    let git = git.context("git is not on PATH")?;
    let start = |program, word| process_time(Command::new(program).arg(word).env_clear());
    let times = medians(1_001, [&|| start(&preflow, "list"), &|| start(&git, "--version")]);
    report::ratio("`preflow list` / `git --version`", times, report::time, Target::AtMost(3.0));
    Ok(())
}
