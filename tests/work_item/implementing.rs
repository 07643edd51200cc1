//! The worktree, the gate, questions, and runs that are killed.

use std::process::Stdio;

use preflow_test_support::{Process, Ran};
use serde_json::json;

use crate::fixture::{Fixture, Values, assert_has};

#[test]
fn the_change_is_committed_on_its_branch_and_a_dirty_checkout_is_untouched() {
    let fixture = Fixture::new();
    fixture
        .sh("cd shop; echo staged > total.txt; git add .; echo edited > total.txt; echo x > loose");
    let state = "cd shop; cksum .git/index .git/HEAD .git/config; git rev-parse HEAD; \
                 find . -path ./.git -prune -o -type f -exec cksum {} + | sort";
    let before = fixture.sh(state);

    let run = fixture.run_item(json!({}), &[]).exits(0);
    assert_eq!(fixture.sh(state), before);
    let commit = fixture.sh("git -C shop show --format=%s --name-status work-item/SHOP-1");
    assert_eq!(commit, "SHOP-1: Round totals\n\nA\trounding.txt");
    assert_eq!(fixture.read("shop.worktrees/SHOP-1/total.txt"), "1.005\n");
    assert_has(&run.text("summary"), "shop.worktrees/SHOP-1`, on the branch `work-item/SHOP-1`.");
}

#[test]
fn it_commits_with_no_identity_and_runs_no_hook() {
    let fixture = Fixture::new();
    fixture.sh("printf '[user]\\nuseConfigOnly = true' > .gitconfig; mkdir -p shop/.git/hooks; \
             cd shop/.git/hooks; for hook in pre-commit post-checkout; do \
             printf '#!/bin/sh\\nexit 1' > $hook; chmod +x $hook; done");
    fixture.run_item(json!({}), &[]).exits(0);
    assert_eq!(fixture.sh("git -C shop log -1 --format=%an work-item/SHOP-1"), "preflow");
}

#[test]
fn a_gate_may_pass_in_the_last_round() {
    let fixture = Fixture::new();
    fixture.work("echo $CALL > round");
    let gate = "echo \"saw $(cat round)\"; echo \"not $((1 + 2)) yet\" >&2; grep -q 3 round";
    let run = fixture.run_item(json!({"gate": gate}), &[]).exits(0);
    assert_eq!((fixture.calls(), run.value("verdict")["decision"].take()), (3, json!("ALLOW")));
    assert!(!fixture.request(1).contains("rework"));
    for part in ["This is rework", "saw 2", "not 3 yet"] {
        assert_has(&fixture.request(3), part);
    }
}

#[test]
fn a_gate_that_never_passes_fails_the_run_and_keeps_the_worktree() {
    let fixture = Fixture::new();
    let mut command = fixture
        .run_command(json!({"gate": "echo $((6 * 7)) broke; exit 1"}), &["--flag", "publish=true"]);
    let run = Ran::of(&mut command).exits(1).says("42 broke");
    assert_has(&run.stdout, "shop.worktrees/SHOP-1`");
    assert_eq!(fixture.calls(), 3);
    assert_eq!(fixture.read("shop.worktrees/SHOP-1/rounding.txt"), "cents\n");
    assert_eq!(
        (fixture.decisions().len(), fixture.sh("git -C origin.git branch")),
        (0, String::new())
    );
}

#[test]
fn an_answer_returns_through_the_continuation() {
    let fixture = Fixture::new();
    fixture.report(
        json!({"status": "needs_input", "summary": "Found the sum.", "questions": ["Up or even?"]}),
    );
    fixture.run_item(json!({}), &[]).exits(3).says("Up or even?");

    fixture.value(json!({}));
    fixture.resume(&["--answer", "implement=Half to even."]).exits(0);
    let request = fixture.request(2);
    let (before, continuation) = request.split_once("## Picking SHOP-1 up again").unwrap();
    assert_eq!(before.matches("## Your report").count(), 1);
    assert!(!continuation.contains("## Your report"));
    assert_has(continuation, "Half to even.");
    assert_has(continuation, "Found the sum.");
}

#[test]
fn an_answer_of_the_first_round_is_in_the_second() {
    let fixture = Fixture::new();
    fixture.report(json!({"status": "needs_input", "summary": "Stuck.", "questions": ["Up?"]}));
    fixture.run_item(json!({"gate": "grep 3 round"}), &[]).exits(3);
    fixture.value(json!({}));
    fixture.work("echo $CALL > round");
    fixture.resume(&["--answer", "implement=Half to even."]).exits(0);
    for part in ["This is rework", "Up?", "Half to even."] {
        assert_has(&fixture.request(3), part);
    }
}

#[test]
fn an_agent_that_leaves_its_branch_is_sent_back() {
    let fixture = Fixture::new();
    fixture.work("touch a; if [ $CALL = 1 ]; then git switch -qc mine; else git switch -q -; fi");
    fixture.run_item(json!({}), &[]).exits(0);
    assert_has(&fixture.request(2), "no longer on the branch work-item/SHOP-1");
}

/// Runs until some script has written to the pipe `reached`, and kills the run outright.
fn kill_when_reached(fixture: &Fixture, inputs: serde_json::Value) {
    fixture.sh("mkfifo reached");
    let mut command = fixture.run_command(inputs, &[]);
    let mut run = Process::spawn(command.stdout(Stdio::null()).stderr(Stdio::null()));
    fixture.sh("timeout 60 cat reached; rm reached");
    run.kill();
}

const HANG_ONCE: &str = "if [ -p \"$HOME/reached\" ]; then echo > \"$HOME/reached\"; sleep 60; fi";

#[test]
fn a_run_killed_while_the_agent_works_keeps_its_edits() {
    let fixture = Fixture::new();
    fixture.work(&format!("echo $CALL > call-$CALL; {HANG_ONCE}"));
    kill_when_reached(&fixture, json!({}));
    let run = fixture.resume(&[]).exits(0);
    assert_eq!(run.value("verdict")["files"], json!(["call-1", "call-2"]));
    assert_has(&fixture.request(2), "Your edits are still in the worktree");
}

#[test]
fn a_run_killed_in_the_gate_does_not_call_the_agent_again() {
    let fixture = Fixture::new();
    kill_when_reached(&fixture, json!({"gate": HANG_ONCE}));
    fixture.resume(&[]).exits(0);
    assert_eq!((fixture.calls(), fixture.decisions().len()), (1, 1));
}

#[test]
fn a_run_killed_while_its_worktree_is_made_makes_it_again() {
    let fixture = Fixture::new();
    fixture.write("smudge.sh", format!("{HANG_ONCE}; cat"));
    fixture.sh("cd shop; git config filter.slow.smudge \"sh $HOME/smudge.sh\"; \
             mkdir -p .git/info; echo 'total.txt filter=slow' > .git/info/attributes");
    kill_when_reached(&fixture, json!({}));
    let run = fixture.resume(&[]).exits(0);
    assert_eq!(run.value("verdict")["files"], json!(["rounding.txt"]));
}
