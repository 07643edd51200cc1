//! What `flow!` generates does what the manual says, in real runs.

use preflow::testing::{Line, Script};
use preflow_suite::language::tickets::{Desk, Kind, Plan, Ticket};
use preflow_suite::language::{pipeline, tickets};
use serde_json::json;

#[test]
fn the_manual_s_example_of_blocks_is_the_one_that_is_run_here() {
    let source = include_str!("../../src/language/pipeline/mod.rs");
    let (_, flow) = source.split_once("program pipeline;").unwrap();
    assert!(
        include_str!("../../../../docs/language.md").contains(flow.split_once("\n}\n").unwrap().0)
    );
}

fn planned() -> Script {
    let queue = ["write-job", "lint", "check", "account"].map(|task| json!({ "task": task }));
    Script::sampling()
        .on("plan", Line::value(json!({ "stepNames": ["fetch", "send"] })).queue(queue))
}

#[tokio::test]
async fn values_are_typed_by_the_proof() {
    let script = planned()
        .on("write-job", Line::value("todo"))
        .on("write-job", Line::value(""))
        .on("write-job", Line::value("todo"));
    let run = pipeline::PROGRAM
        .run(pipeline::Inputs::new("sync"))
        .agent(script.clone())
        .jobs(1)
        .approve_all();
    let values = run.await.unwrap();

    let (jobs, warnings): (Vec<String>, Vec<Option<u32>>) = (values.job, values.warnings);
    assert_eq!((jobs, warnings), (vec!["todo".to_owned(); 2], vec![None; 2]));
    assert_eq!(values.verdict, pipeline::Verdict { passed: true, round: 2 });
    assert_eq!(values.account, "2 jobs in 2 rounds");
    assert!(
        script.requests_for("write-job")[3]
            .contract
            .starts_with("Write the job send. Round 1 failed.")
    );
}

#[tokio::test]
async fn flags_and_secrets_reach_the_run() {
    let script = planned().on("write-job", Line::value("todo todo"));
    let inputs =
        pipeline::Inputs { token: Some("hunter2".into()), ..pipeline::Inputs::new("sync") };
    let run =
        pipeline::PROGRAM.run(inputs).flags(pipeline::Flags { lint: true }).agent(script.clone());
    assert_eq!(run.approve_all().await.unwrap().warnings, [Some(2); 2]);
    assert!(
        script.requests_for("announce")[0].contract.starts_with("Announce it. A token is set.")
    );
}

fn inputs(is_urgent: bool, plan: Option<Plan>) -> tickets::Inputs {
    tickets::Inputs::new(Ticket { is_urgent, plan, subject: "Help".to_owned() })
}

async fn handler(inputs: tickets::Inputs) -> String {
    tickets::PROGRAM.run(inputs).dir(".").state(Desk("front desk")).await.unwrap().thread.text
}

#[tokio::test]
async fn conditions_see_an_extern_type_by_its_rust_names() {
    assert_eq!(handler(inputs(true, Some(Plan::Enterprise { seats: 9 }))).await, "on call");
    for plan in [None, Some(Plan::Free), Some(Plan::Trial)] {
        assert_eq!(handler(inputs(true, plan)).await, "front desk");
    }
}

#[tokio::test]
async fn conditions_see_a_renamed_variant_and_an_optional_input() {
    for (kind, note, expected) in [
        (Kind::BugReport, Some("crash"), "tracker: crash"),
        (Kind::Other, Some("odd"), "tracker: odd"),
        (Kind::Question, Some("how?"), "front desk"),
        (Kind::BugReport, None, "front desk"),
    ] {
        let inputs =
            tickets::Inputs { r#type: kind, note: note.map(str::to_owned), ..inputs(false, None) };
        assert_eq!(handler(inputs).await, expected);
    }
}

#[test]
fn defaults_are_the_same_from_new_and_from_json() {
    let ticket = json!({ "IS_URGENT": false, "PLAN": null, "SUBJECT": "Help" });
    let parsed: tickets::Inputs = serde_json::from_value(json!({ "ticket": ticket })).unwrap();
    let expected = json!({
        "ticket": ticket, "type": "question", "folder": ".", "labels": ["new", "open"], "weights": {}, "note": null,
    });
    assert_eq!(json!(parsed), expected);
    assert_eq!(json!(inputs(false, None)), expected);
}

#[test]
fn json_names_follow_the_serde_attributes_and_nothing_unknown_gets_in() {
    assert_eq!(
        json!([Kind::default(), Kind::BugReport, Kind::Other]),
        json!(["question", "bug-report", "misc"])
    );
    assert!(
        serde_json::from_value::<pipeline::Design>(json!({ "stepNames": [], "more": 1 })).is_err()
    );
}

#[test]
fn a_type_has_the_traits_that_the_outside_types_in_it_have() {
    let thread = tickets::Thread {
        text: "Hi".to_owned(),
        replies: Vec::new(),
        parent: None,
        plan: Some(Plan::Free),
    };
    assert_eq!(
        format!("{thread:?}"),
        r#"Thread { text: "Hi", replies: [], parent: None, plan: Some(Free) }"#
    );
}

mod nulls {
    use std::io::Result;

    use serde_json::Value;

    preflow::flow! {
        program nulls;

        inputs { switches: Vec<bool> }

        task nothing -> anything: Value { run: nothing }
        task notice(anything) -> noticed: bool { when: has(anything), run: yes }
        for switch in switches {
            task pass(switch) -> passed: bool { when: switch, run: yes }
        }
        for entry in passed {
            task count(entry) -> counted: bool { when: has(entry), run: yes }
        }
    }

    async fn nothing(_: &Context) -> Result<Value> {
        Ok(Value::Null)
    }

    async fn yes<T>(_: &Context, _: &T) -> Result<bool> {
        Ok(true)
    }

    #[tokio::test]
    async fn a_key_that_holds_a_null_is_there_and_an_item_that_is_none_is_not() {
        let values = PROGRAM.run(Inputs::new(vec![true, false])).await.unwrap();
        assert!(values.noticed);
        assert_eq!(values.counted, [Some(true), None]);
    }
}
