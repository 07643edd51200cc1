//! Its stored runs, with calls, asks, tool calls, attachments and taint.

use std::fs;

use serde_json::json;

use crate::stored::{Stored, task};

fn open(name: &str) -> Stored {
    Stored::open("0.1.1/own", name)
}

fn finish(run: &Stored) {
    let values = run.finish();
    assert_eq!(values["report"], "The moon and the sun make tides.");
    assert_eq!(values["grade"], json!({"score": 0.9, "gaps": []}));
}

#[test]
fn at_an_ask_in_a_call_its_attachments_are_whole() {
    let run = open("ask-in-call");
    let save = format!("show {0} --attachments attachments-{0}", run.id);
    run.sandbox.line(&format!("resume {}", run.id)).exits(3).says(&save);
    let files = run.sandbox.line(&save).exits(0).stdout;
    let contents = Vec::from_iter(files.lines().map(|file| fs::read_to_string(file).unwrap()));
    assert_eq!(contents, ["%PDF-1.7", "%PDF-1.7, cropped"]);
    finish(&run);
}

#[test]
fn after_an_answer_that_a_check_refused() {
    let run = open("ask-refused");
    let shown = run.show();
    assert_eq!(task(&shown, "sign#1")["waiting"]["faults"].as_array().unwrap().len(), 1);
    let calls = &task(&shown, "grade#1/weigh")["history"][0]["tool_calls"];
    assert_eq!([&calls[0]["result"], &calls[1]["failed"]], [&json!("2"), &json!(true)]);
    finish(&run);
}

#[test]
fn at_a_question_in_a_call() {
    let run = open("question-in-call");
    finish(&run);
    assert!(run.sandbox.agent().request("grade#1/weigh").contains("The north coast."));
}

#[test]
fn a_call_keeps_its_own_agent() {
    let run = open("agent-for");
    finish(&run);
    assert_eq!(run.sandbox.agent().calls(), ["write#2", "pitch[0]", "pitch[1]"]);
}

#[test]
fn failed_after_its_backoffs() {
    finish(&open("failed-after-backoff"));
}

#[test]
fn killed_under_a_limit() {
    finish(&open("killed-under-limit"));
}

#[test]
fn failed_in_order() {
    let run = open("failed-in-order");
    finish(&run);
    assert_eq!(run.sandbox.agent().calls(), ["pitch[0]", "pitch[1]"]);
}

#[test]
fn done_after_a_call_was_gone_back_into() {
    finish(&open("done"));
}

#[test]
fn a_confined_run_stays_confined() {
    let mut run = open("confined");
    run.sandbox.set_env("PREFLOW_BWRAP", run.sandbox.path("no-bwrap"));
    run.resume(&["--answer=grade#1/vouch=yes"]).exits(2).says("--no-sandbox");
    run.resume(&["--answer=grade#1/vouch=yes", "--no-sandbox"]).exits(3);
}

#[test]
fn taint_is_kept() {
    let run = open("tainted");
    assert!(
        run.sandbox.run(&["show", &run.id, "fix/edit"]).stdout.contains("tainted, with its files")
    );
    run.resume(&["--yes"]).exits(3);
    run.resume(&["--from=label"]).exits(2).says("`label`, which acts");
    assert_eq!(run.finish()["diff"], "+ round(total)");
}
