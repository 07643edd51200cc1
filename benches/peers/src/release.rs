//! The builds of the last commit, beside those of release 0.1.0.

use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::Bench;
use crate::measure::{self, medians, process_time};
use crate::report::{self, Target};
use crate::user_crate::UserCrate;

const COMMITS: [&str; 2] = ["HEAD", "29495a0"];

pub fn measure(bench: &Bench) -> Result<()> {
    let ratio = |what, times, most| {
        let measure = format!("{what}: this commit / release 0.1.0");
        report::ratio(&measure, times, report::time, Target::AtMost(most));
    };
    let clones = [clone(bench, COMMITS[0])?, clone(bench, COMMITS[1])?];
    let [this, release] = clones.each_ref().map(|it| UserCrate::from_git(bench, it.path()));
    let users = [this?, release?];
    let cold = users.each_ref().map(|user| process_time(&mut user.cargo("build")));
    ratio("a cold `cargo build` with the default features", cold, 0.8);

    users.iter().try_for_each(|user| user.write_program(50))?;
    let rebuild = |user: &UserCrate| {
        user.append("src/agent/c5.md", "More.\n").expect("the file is writable");
        process_time(&mut user.cargo("build"))
    };
    let rebuilt = medians(11, [&|| rebuild(&users[0]), &|| rebuild(&users[1])]);
    ratio("`cargo build` after an edit to one of 50 prompts", rebuilt, 1.0);

    let first = |clone| process_time(&mut cargo(clone, "run --quiet -- run project-brief"));
    ratio("the README's first command", clones.each_ref().map(first), 0.8);
    Ok(())
}

/// A fresh clone at a commit, whose dependencies are downloaded.
fn clone(bench: &Bench, commit: &str) -> Result<TempDir> {
    let clone = bench.scratch()?;
    let git = || Command::new("git");
    measure::output(git().arg("clone").arg(&bench.root).arg(clone.path()))?;
    measure::output(git().args(["reset", "--hard", commit]).current_dir(&clone))?;
    measure::output(&mut cargo(&clone, "fetch"))?;
    Ok(clone)
}

fn cargo(clone: &TempDir, line: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(line.split(' ')).current_dir(clone).env("PREFLOW_HOME", "target/home");
    cargo.env("CARGO_TARGET_DIR", "target").env_remove("CARGO_INCREMENTAL");
    cargo
}
