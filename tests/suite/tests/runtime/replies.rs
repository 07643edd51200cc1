//! What is made of an agent's reply. A bad one never becomes a value.

use std::time::Duration;

use preflow::agent::{Error, Reply};
use preflow::testing::{Line, Script};
use preflow::{State, Summary};
use preflow_suite::runtime::intake::{Inputs, PROGRAM};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{named, reason, states, watch};

pub(crate) fn patient() -> Value {
    json!({ "name": "Ada", "sex": "female", "age": 36, "visits": [{ "day": "Monday" }] })
}

fn report() -> String {
    json!({ "status": "done", "value": patient(), "handoff": "Use ```flow-report\n{\"status\": 1}\n```" }).to_string()
}

async fn run(script: &Script) -> Summary {
    PROGRAM
        .run(Inputs::default())
        .agent(script.clone())
        .start()
        .await
        .unwrap()
        .summary()
        .await
        .unwrap()
}

/// Why `register`'s reply is sent back, or nothing if it is taken.
async fn faults(line: Line) -> Vec<String> {
    let script = Script::sampling().on("register", line).on("register", Line::blocked("enough"));
    let summary = run(&script).await;
    let faults =
        script.requests_for("register").pop().unwrap().repairs.pop().map(|repair| repair.faults);
    assert_eq!(summary.values.contains_key("patient"), faults.is_none(), "{summary}");
    faults.unwrap_or_default()
}

#[tokio::test]
async fn a_report_is_found_however_it_is_wrapped() {
    let (report, draft) = (report(), r#"{"status": "failed"}"#);
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&report).unwrap());
    for reply in [
        format!(
            "Done.\n\n```flow-report\n{report}\n```\n\nI used a ```flow-report fence, as asked."
        ),
        format!(
            "```flow-report\n{draft}\n```\nOn second thought:\n````flow-report\r\n{pretty}\r\n````"
        ),
        format!("- Result:\n  ~~~ flow-report\n  {report}\n  ~~~"),
        format!("Here: ```flow-report {report}```"),
        format!("```flow-report\n{report}"),
        format!("<think>\n```flow-report\n{draft}\n```\n</think>\n{report}"),
        format!("```json\n{pretty}\n```\nThe server said {{\"status\": 200}}."),
        format!("In `f() {{ \"a\" }}` I found {{\"status\": \"ok\"}}, so {report} it is."),
        format!("\u{feff}{report}"),
    ] {
        assert_eq!(faults(Line::text(&reply)).await, [""; 0], "{reply}");
    }
}

#[tokio::test]
async fn a_broken_report_is_sent_back_and_no_earlier_or_inner_one_stands_in() {
    let report = report();
    let cut = &report[..report.len() - 1];
    for (reply, fault) in [
        (" \n".to_owned(), "the reply is empty"),
        ("All done!".to_owned(), "the reply has no report"),
        (format!("{report}\n{{status: failed}}"), "the report is not a valid JSON object"),
        (format!("{report}\n```json\n{{'status': 'failed'}}\n```"), "the reply has two reports"),
        (format!("{report}\n```flow-rep"), "the report is cut off"),
        (
            format!("{cut}, \"status\": \"failed\"}}"),
            "the report is not a valid JSON object: `status` is",
        ),
        (format!("```flow-report\n{report}\n```\n```flow-report\n{cut}"), "the report is cut off"),
        (format!("{report}\n{cut}"), "the report is cut off"),
        (format!("```flow-report\n{cut}\n```"), "the report is not a valid JSON object"),
        (format!("```flow-report\n{report}, \"more\": 1}}\n```"), "the report block goes on"),
        (
            format!("{{\"status\": \"failed\", \"summary\": \"a \"b\"\", \"x\": {report}}}"),
            "the report is not a valid",
        ),
        ("```flow-report\n[]\n```".to_owned(), "the report is not a valid JSON object"),
        (
            format!("```flow-report\n{}", "{\"a\":".repeat(100_000)),
            "the report is not a valid JSON object",
        ),
        (r#"{"status": "finished"}"#.to_owned(), "status: expected one of done, not_needed"),
        (r#"{"status": "done"}"#.to_owned(), "value: missing; `patient` is Patient, where"),
        (r#"{"status": "not_needed"}"#.to_owned(), "status: not_needed is refused"),
        (r#"{"status": "needs_input", "questions": []}"#.to_owned(), "questions: expected a list"),
        (report.replace("handoff", "hand_off"), "hand_off: unknown field; a report has handoff"),
        (
            report.clone() + &" ".repeat(Reply::LIMIT),
            "the reply is longer than the limit of 16 MiB",
        ),
    ] {
        let found = faults(Line::text(&reply)).await;
        assert!(found.first().is_some_and(|found| found.starts_with(fault)), "{fault}: {found:?}");
    }
    assert!(faults(Line::reply(Reply::CutOff(report))).await[0].contains("cut off"));
    let wordy = Line::value(patient()).handoff(&"é".repeat(8_001));
    assert_eq!(faults(wordy).await, ["handoff: it has 8001 characters; the limit is 8000"]);
    assert_eq!(faults(Line::value(patient()).handoff(&"é".repeat(8_000))).await, [""; 0]);
}

#[tokio::test]
async fn each_fault_of_a_value_is_named() {
    let drifted = json!({ "name": "Ada", "gender": "f", "age": 300, "note": 1, "visits": [{ "dya": "x" }, null] });
    assert_eq!(
        faults(Line::value(drifted)).await,
        [
            "value.age: expected at most 255, found 300",
            "value.gender: unknown field; the contract has sex",
            "value.note: expected string | null, found 1",
            "value.visits[0].dya: unknown field; the contract has day",
            "value.visits[0].day: missing; expected string",
            "value.visits[1]: expected {day: string}, found null",
            r#"value.sex: missing; expected "female" | "male" | "other""#,
        ]
    );
    let mistyped = json!({ "name": "Ada", "sex": "femal", "age": "36 years", "visits": {} });
    assert_eq!(
        faults(Line::value(mistyped)).await,
        [
            r#"value.age: expected integer, found "36 years""#,
            r#"value.sex: expected "female" | "male" | "other", found "femal"; did you mean "female"?"#,
            "value.visits: expected list of Visit, found an object",
        ]
    );
}

#[tokio::test]
async fn a_reply_that_can_mean_only_one_thing_costs_no_repair() {
    let reply = "{value: {name: 'Ada', sex: 'Female', age: '36', visits: '[{day: \"Monday\"}]',}, // all\n\
                 status: 'done'}";
    let script = Script::sampling()
        .on("register", Line::text(reply))
        .on("summarize", Line::text("<think>Keep it short.</think>\n\nA summary."));
    let summary = run(&script).await;
    let mut patient = patient();
    patient["note"] = Value::Null;
    assert_eq!(
        (&summary.values["patient"], &summary.values["text"]),
        (&patient, &json!("A summary."))
    );
    assert!(script.requests().iter().all(|request| request.repairs.is_empty()));
}

#[tokio::test]
async fn a_reply_goes_back_twice_and_then_the_attempt_fails() {
    let script = Script::sampling().on("register", Line::text("No report."));
    let (events, summary) =
        watch(PROGRAM.run(Inputs::default()).agent(script.clone()).start().await.unwrap()).await;
    let calls: Vec<_> =
        script.requests_for("register").iter().map(|r| (r.attempt, r.repairs.len())).collect();
    assert_eq!(calls, [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)]);
    assert_eq!(named(&events, "report_refused").len(), 6);
    assert_eq!(states(&summary), "register:failed summarize:unreached file:unreached account:done");
    let repair = script.requests_for("register")[1].text();
    assert!(
        repair.contains("```text\nNo report.\n```") && repair.contains("the reply has no report")
    );
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_retried_with_its_reason_unless_that_is_pointless() {
    for (line, attempts, why) in [
        (Line::failed("no disk"), 2, "the agent reported a failure: no disk"),
        (Line::error(Error::new("it crashed")), 2, "it crashed"),
        (Line::done().taking(Duration::from_secs(61)), 2, "it timed out after 1m"),
        (Line::blocked("no rights"), 1, "blocked: no rights"),
        (Line::error(Error::permanent("the quota is spent")), 1, "the quota is spent"),
    ] {
        let script = Script::sampling().on("register", line);
        let summary = run(&script).await;
        assert_eq!((summary.tasks[0].attempts, reason(&summary, "register")), (attempts, why));
        assert_eq!(
            script.requests_for("register").last().unwrap().brief.contains(why),
            attempts == 2
        );
        assert!(script.requests_for("account")[0].brief.contains(why), "the `always` task is told");
    }
}

#[tokio::test]
async fn without_a_report_the_whole_reply_is_the_value() {
    let reply = "  A summary.\n\n{\"status\": \"failed\"}\n";
    let script =
        Script::sampling().on("summarize", Line::text("")).on("summarize", Line::text(reply));
    assert_eq!(run(&script).await.values["text"], reply);
    assert_eq!(script.requests_for("summarize")[0].contract, "Summarize <register.name>.\n");
}

#[tokio::test]
async fn the_run_goes_on_past_an_optional_failure_and_an_unneeded_task() {
    let script = Script::sampling()
        .on("summarize", Line::error(Error::new("down")))
        .on("file", Line::not_needed("filed"));
    let summary = run(&script).await;
    assert_eq!(states(&summary), "register:done summarize:failed file:skipped account:done");
    assert_eq!(
        (summary.status.to_string().as_str(), reason(&summary, "file")),
        ("done", "not needed: filed")
    );
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_part_of_a_report_is_ever_completed(prose in "[ -z\né]{0,40}", fenced: bool, cut in 0..report().len()) {
        let reply = format!("{prose}\n{}{}", if fenced { "```flow-report\n" } else { "" }, &report()[..cut]);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let summary = runtime.block_on(run(&Script::sampling().on("register", Line::text(reply))));
        prop_assert_eq!(summary.tasks[0].state, State::Failed);
    }
}
