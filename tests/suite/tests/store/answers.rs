//! Answers to an `always` task that waits after a failure.

use std::fs;

use preflow_test_support::{Ran, Sandbox};
use serde_json::json;

use crate::BINARY;
use crate::setup::{assert_show_agrees, follow, last_run, take_calls, task};

/// `deploy` has failed, and `undo` asks whether to roll back.
fn failed_rollout() -> (Sandbox, Ran) {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("deploy.fails", "");
    sandbox.line("run rollout").exits(3);
    let waiting = sandbox.line("resume last --approve deploy").exits(3);
    assert_eq!(take_calls(&sandbox), "deploy fleet legal");
    (sandbox, waiting.says("deploy: no route").says("undo: Roll back?"))
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_printed_approval_rolls_back_and_does_not_deploy_again() {
    let (sandbox, waiting) = failed_rollout();
    let failed = follow(&sandbox, &waiting, "to approve: ").exits(1).says("deploy: no route");
    assert_eq!(take_calls(&sandbox), "undo");
    assert_eq!(task(&last_run(&sandbox), "deploy")["state"], "failed");

    fs::remove_file(sandbox.path("deploy.fails")).unwrap();
    follow(&sandbox, &failed, "to try again: ").exits(3).says("undo: Roll back?");
    assert_eq!(take_calls(&sandbox), "deploy");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_printed_rejection_runs_nothing() {
    let (sandbox, waiting) = failed_rollout();
    follow(&sandbox, &waiting, "to reject: ").exits(1).says("undo: its approval was refused");
    assert_eq!(take_calls(&sandbox), "");
}

#[test]
fn yes_is_an_answer_while_an_approval_waits() {
    let (sandbox, _) = failed_rollout();
    let summary = sandbox.line("resume last --yes --json").exits(1).json();
    assert_eq!(take_calls(&sandbox), "undo");
    assert_show_agrees(&sandbox, &summary);
    sandbox.line("resume last --yes").exits(1);
    assert_eq!(take_calls(&sandbox), "deploy");
}

#[test]
fn a_resume_with_no_answer_tries_the_failed_task_again() {
    let (sandbox, _) = failed_rollout();
    sandbox.line("resume last").exits(3).says("undo: Roll back?");
    assert_eq!(take_calls(&sandbox), "deploy");
}

/// `dust` has failed, and the agent of `tidy` has a question about that.
fn asking_chores() -> (Sandbox, Ran) {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().reply("dust", json!({"status": "blocked", "summary": "No cloth."}));
    let asks = json!({"status": "needs_input", "summary": "Dusty.", "questions": ["Leave it?"]});
    sandbox.agent().reply("tidy", asks);
    let waiting = sandbox.line("run chores").exits(3);
    sandbox.agent().reply("tidy", json!({"status": "done", "summary": "Tidied."}));
    (sandbox, waiting)
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_printed_answer_reaches_an_always_agent() {
    let (sandbox, waiting) = asking_chores();
    follow(&sandbox, &waiting, "to answer: ").exits(1);
    assert_eq!(sandbox.agent().calls(), ["sweep", "dust", "tidy", "tidy"]);
    let request = sandbox.agent().request("tidy");
    assert!(request.contains("YOUR ANSWER") && request.contains("No cloth."), "{request}");
}

#[test]
fn a_question_about_a_failure_is_withdrawn_once_that_is_mended() {
    let (sandbox, _) = asking_chores();
    sandbox.agent().reply("dust", json!({"status": "done", "summary": "Dusted."}));
    sandbox.line("resume last").exits(0);
    assert_eq!(sandbox.agent().calls(), ["sweep", "dust", "tidy", "dust", "tidy"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_printed_reply_reaches_an_always_sink_under_manual() {
    let sandbox = Sandbox::new(BINARY);
    let mut ran = sandbox.line("run chores --agent manual").exits(3);
    for (status, exit) in [("done", 3), ("blocked", 3), ("done", 1)] {
        sandbox.write("FILE", json!({"status": status, "summary": "So."}).to_string());
        ran = follow(&sandbox, &ran, "to go on: ").exits(exit);
    }
    let shown = last_run(&sandbox);
    assert_eq!(["dust", "tidy"].map(|name| &task(&shown, name)["state"]), ["failed", "done"]);
    assert_eq!(task(&shown, "dust")["attempts"], 1);
}
