//! The cases, the commands and the report in docs/eval.md.

use preflow_test_support::Sandbox;
use serde_json::json;

use crate::{BINARY, eval, sandbox, ticket, without_times};

const PAGE: &str = include_str!("../../../../docs/eval.md");

/// The first block in a language under a heading.
fn block(heading: &str, language: &str) -> &'static str {
    let (_, section) = PAGE.split_once(&format!("# {heading}\n")).unwrap();
    section.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

/// Runs a block of commands, and gives what they printed.
fn commands(sandbox: &Sandbox, heading: &str) -> String {
    sandbox
        .sh(&format!("preflow() {{ '{BINARY}' \"$@\" || [ $? = 1 ]; }}\n{}", block(heading, "sh")))
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_first_example_prints_its_report() {
    let sandbox = sandbox();
    sandbox.write("cases.toml", block("Evals", "toml"));
    sandbox.agent().value("workaround", json!("Keep a copy."));
    sandbox.agent().value("answer", json!("Thank you."));
    assert_eq!(without_times(&commands(&sandbox, "Evals")), without_times(block("Evals", "text")));

    assert!(commands(&sandbox, "Comparing two sides").contains("against"));
    assert!(commands(&sandbox, "In CI").contains("base"));
    assert!(sandbox.read("eval.xml").contains("tests=\"2\""));
}

#[test]
fn a_task_in_a_call_runs_alone() {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().value("review[0]/polish", json!("We receive it."));
    eval(&sandbox, block("One task", "toml"), "magazine").exits(0);
}

#[test]
fn answers_stand_in_for_a_person() {
    let sandbox = Sandbox::with_agent(BINARY);
    for task in ["cite[0]", "write#1", "write#2"] {
        sandbox.agent().value(task, json!("In May."));
    }
    eval(&sandbox, block("Questions and approvals", "toml"), "essay").exits(0);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_stored_task_becomes_a_case() {
    let sandbox = sandbox();
    sandbox.agent().value("classify", ticket("low"));
    sandbox.agent().value("answer", json!("Thank you."));
    sandbox.line("run triage --input report=Setings").exits(0);
    commands(&sandbox, "From a run to a case");
    sandbox.line("eval triage cases.toml").exits(0);
}
