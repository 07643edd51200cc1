//! What differs on Windows: how an agent is found and started, and how its descendants are ended.
#![cfg(windows)]

use std::fs::File;

use preflow_test_support::{MockAgent, Sandbox, wait_until};

const BINARY: &str = env!("CARGO_BIN_EXE_preflow-suite");

fn child_lives(sandbox: &Sandbox) -> bool {
    File::open(sandbox.path("child.lock")).unwrap().try_lock().is_err()
}

fn with_child() -> Sandbox {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().leave_child("sweep");
    sandbox
}

#[test]
fn a_child_that_an_agent_leaves_ends_with_its_attempt() {
    let sandbox = with_child();
    sandbox.agent().hold("tidy");
    let mut run = sandbox.start("run chores");
    wait_until("the last task", || sandbox.path("held").exists());
    wait_until("the child's end", || !child_lives(&sandbox));
    assert!(run.0.try_wait().unwrap().is_none());
}

#[test]
fn it_ends_when_the_time_is_spent() {
    let sandbox = with_child();
    sandbox.agent().hold("sweep");
    sandbox.line("run chores --max-time 5s").exits(1).says("the budget of 5s is spent");
    wait_until("the child's end", || !child_lives(&sandbox));
}

#[test]
fn it_ends_when_preflow_is_killed_and_the_run_is_then_free_to_resume() {
    let sandbox = with_child();
    sandbox.agent().hold("sweep");
    let mut run = sandbox.start("run chores");
    wait_until("the agent", || sandbox.path("held").exists());
    assert!(child_lives(&sandbox));
    sandbox.line("resume last").exits(2);
    run.kill();
    wait_until("the child's end", || !child_lives(&sandbox));
    sandbox.write("go", "");
    sandbox.line("resume last").exits(0);
}

/// npm installs each command so: as a shell script, and as a batch file beside it.
#[test]
fn a_batch_file_is_found_on_the_path_and_gets_its_arguments() {
    let mut sandbox = Sandbox::new(BINARY);
    sandbox.write("Program Files/npx", "#!/bin/sh\nexit 9\n");
    let batch = format!("@echo off\r\n\"{}\" %*\r\n", MockAgent::program().display());
    sandbox.write("Program Files/npx.cmd", batch);
    sandbox.write("R & D/calls", "");
    sandbox.set_env("Path", sandbox.path("Program Files"));
    let agent = format!("cmd:npx '{}'", sandbox.path("R & D").display());
    sandbox.run(&["run", "chores", "--agent", &agent]).exits(0);
    assert_eq!(sandbox.read("R & D/calls").lines().count(), 3);
}
