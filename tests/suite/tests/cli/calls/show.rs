//! `show`.

use preflow_test_support::Sandbox;
use serde_json::json;

use super::{magazine, steady, task};
use crate::BINARY;

fn table(sandbox: &Sandbox) -> String {
    steady(sandbox.line("show last").exits(0).stdout.split_once("NOTE\n").unwrap().1)
}

#[test]
fn a_call_is_followed_by_its_tasks() {
    let sandbox = magazine();
    sandbox.line(r#"run magazine --flag careful=true --input articles=["tea"]"#).exits(3);
    insta::assert_snapshot!(table(&sandbox));
}

#[test]
fn many_calls_take_a_row_for_each_task() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.line("run census --input count=300 --input lost=7").exits(1);
    insta::assert_snapshot!(table(&sandbox));
}

#[test]
fn a_name_picks_tasks_at_any_depth() {
    let sandbox = magazine();
    sandbox.write("GLOSSARY", "");
    sandbox.line("run magazine").exits(0);
    let ids = |name: &str| {
        let shown = sandbox.line(&format!("show last {name} --json")).exits(0).json();
        Vec::from_iter(shown["tasks"].as_array().unwrap().iter().map(|task| task["id"].clone()))
    };
    assert_eq!(ids("review/look_up"), ["review[0]/look-up", "review[1]/look-up"]);
    assert_eq!(ids("review[1]/fix"), ["review[1]/fix"]);
    assert_eq!(ids("review[1]")[..2], ["review[1]", "review[1]/fix"]);

    let call = sandbox.line("show last review[1]").exits(0).stdout;
    for part in ["  calls proof: ", "| text = \"cake\"", "| has_glossary = true", "bytes: cake"] {
        assert!(call.contains(part), "{part} in\n{call}");
    }
    sandbox.line("show last fix").exits(2).says("did you mean `review/fix`?");
    sandbox.line("show last review[2]/fix").exits(2).says("it has `review[0]/fix`");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_call_sums_its_tasks_apart_from_its_own_figures() {
    let sandbox = magazine();
    sandbox.agent().before_reply("lead/fix", "sleep 0.05");
    sandbox.line("run magazine").exits(0);
    let tasks = sandbox.line("show last lead --json").exits(0).json()["tasks"].take();
    let seconds = tasks.as_array().unwrap().iter().map(|task| task["seconds"].as_f64().unwrap());
    let (call, sum) = (&task(&tasks, "lead")["call"], seconds.sum::<f64>());
    assert_eq!(call["program"], "proof");
    assert!(sum >= 0.05 && (call["seconds"].as_f64().unwrap() - sum).abs() < 0.01, "{tasks}");
}

#[test]
fn a_forgotten_task_keeps_its_program() {
    let sandbox = magazine();
    sandbox.line(r#"run magazine --flag careful=true --input articles=["tea"]"#).exits(3);
    sandbox.line("resume last --answer review[0]/sign=no").exits(3);
    sandbox.line("resume last --from review/fix").exits(3);
    let shown = sandbox.line("show last --json").exits(0).json();
    let sign = task(&shown["forgotten"], "review[0]/sign#2");
    assert_eq!(json!([sign["task"], sign["round"], sign["program"]]), json!(["sign", 2, "proof"]));
}
