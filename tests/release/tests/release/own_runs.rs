//! The release's stored runs of this crate's programs, stopped in every way.

use preflow_release::shapes;
use serde_json::{Value, json};

use crate::fixtures;
use crate::stored::{Stored, task};

/// The agent tasks at which a survey stops, sorted: in a `repeat`, at the top, in a `for` in a
/// `repeat`, in a `for`, and in a `repeat` in a `for`.
const STOPS: [&str; 5] = ["draft#2", "intro", "polish#2[1]", "study[1]", "verify[1]#2"];

const PAGE: &str = "Tides: Clear enough.\n";

fn open(name: &str) -> Stored {
    Stored::open("own", name)
}

/// The values with which the release finished a survey.
fn survey_values() -> Value {
    fixtures::json("own/done.json")["values"].take()
}

fn calls(run: &Stored) -> Vec<String> {
    let mut calls = run.sandbox.agent().calls();
    calls.sort();
    calls
}

#[test]
fn questions_are_answered() {
    let run = open("question");
    assert_eq!(run.finish(), survey_values());
    assert_eq!(calls(&run), STOPS);
    let request = |task| run.sandbox.agent().request(task);
    for task in STOPS {
        assert!(
            request(task).contains("Which coast?") && request(task).contains("The north coast.")
        );
    }
    assert!(request("intro").contains("Keep it short."), "the planner's note is lost");
    assert!(request("draft#2").contains("Improve on \"First draft.\""));
}

#[test]
fn a_resume_with_no_answer_goes_on_waiting() {
    for name in ["question", "approval", "manual", "manual-refused"] {
        let run = open(name);
        let before = run.show();
        run.resume(&["--jobs=1"]).exits(3);
        assert_eq!(run.show()["tasks"], before["tasks"], "{name}");
        assert_eq!(run.started(), [""; 0], "{name}");
    }
}

#[test]
fn approvals_are_given() {
    let run = open("approval");
    assert_eq!(run.finish(), survey_values());
    assert_eq!(calls(&run), STOPS);
}

#[test]
fn an_approval_is_refused() {
    let run = open("approval");
    let summary = run.resume(&["--reject=sign-part#2[1]"]).exits(3).json();
    assert_eq!(task(&summary, "sign-part#2[1]")["state"], "failed");
    assert_eq!(task(&summary, "sign-item[1]")["state"], "waiting");
}

#[test]
fn manual_replies_are_brought() {
    let run = open("manual");
    assert_eq!(run.finish(), survey_values());
    assert_eq!(calls(&run), [""; 0]);
}

#[test]
fn an_agent_takes_over_manual_requests() {
    let run = open("manual");
    run.resume(&["--agent", &run.sandbox.agent().spec()]).exits(0);
    assert_eq!(run.finish(), survey_values());
    assert_eq!(calls(&run), STOPS);
}

#[test]
fn manual_replies_are_brought_after_refused_ones() {
    let run = open("manual-refused");
    assert_eq!(run.finish(), survey_values());
    let shown = run.show();
    assert!(STOPS.iter().all(|name| task(&shown, name)["attempts"] == 1));
}

#[test]
fn a_refused_reply_still_counts_towards_the_repairs_of_its_attempt() {
    let run = open("manual-refused");
    run.sandbox.write("bad", "No report.");
    let attempts = || {
        let summary = run.resume(&["--reply=intro=bad"]).exits(3).json();
        task(&summary, "intro")["attempts"].clone()
    };
    assert_eq!([attempts(), attempts()], [1, 2]);
}

#[test]
fn required_tasks_that_failed_are_tried_again() {
    let run = open("required-failure");
    // `report` is an `always` task, and had been told of the failures.
    assert_eq!(run.finish_repeating(&["report"]), survey_values());
    assert_eq!(calls(&run), STOPS);
    assert!(run.sandbox.agent().request("intro").contains("The library is shut."));
}

#[test]
fn an_optional_failure_is_kept_and_a_secret_is_needed_again() {
    let mut run = open("optional-failure-and-secret");
    run.resume(&["--answer=intro=North."]).exits(2).says("PREFLOW_SECRET_TOKEN");
    run.sandbox.set_env("PREFLOW_SECRET_TOKEN", "open sesame");
    let values = run.finish();
    assert_eq!(values["report"], survey_values()["report"]);
    assert_eq!(values["aside"], Value::Null);
    assert_eq!(run.started(), ["intro", "report", "unlock"]);
}

#[test]
fn an_always_task_waits_after_a_failure() {
    let run = open("always-waits");
    run.resume(&["--jobs=1"]).exits(3);
    assert_eq!(run.finish(), survey_values());
    assert_eq!(run.started(), ["intro", "report", "undo"]);
}

#[test]
fn tasks_that_were_killed_start_again() {
    let run = open("killed");
    assert_eq!(run.finish(), survey_values());
    assert_eq!(calls(&run), STOPS);
    assert!(run.sandbox.agent().request("intro").contains("You stopped: "));
}

#[test]
fn the_planners_edges_are_kept() {
    let run = open("planner-graph");
    run.resume(&["--jobs=4"]).exits(3);
    assert_eq!(run.started(), [""; 0], "`aside` waits for `intro`");
    assert_eq!(run.finish(), survey_values());
    assert!(run.sandbox.agent().request("aside").contains("The reader is new."));
}

#[test]
fn a_run_that_is_done_is_redone_from_a_task() {
    let run = open("done");
    run.resume(&["--from=intro"]).exits(0);
    assert_eq!(run.finish_repeating(&["intro", "report"]), survey_values());
}

#[test]
fn an_interrupted_run_goes_on() {
    let run = open("interrupted");
    assert_eq!(run.finish()["page"], PAGE);
    assert!(run.sandbox.agent().request("review").contains("I left out the moon."));
}

#[test]
fn a_spent_budget_holds_until_it_is_raised() {
    for (name, raise) in [("time-budget", "--max-time=1h"), ("token-budget", "--max-tokens=5000")] {
        let run = open(name);
        let agent = format!("--agent={}", run.sandbox.agent().spec());
        let ran = run.resume(&[&agent]);
        assert!(matches!(ran.code, 1 | 2) && calls(&run).is_empty(), "{ran:?}");
        run.resume(&[&agent, raise]).exits(0);
        assert_eq!(run.finish()["page"], PAGE);
        assert_eq!(calls(&run), ["review"]);
    }
}

#[test]
fn a_run_keeps_its_config_and_adds_to_its_recording() {
    let run = open("choices");
    let (before, old_id) = (fixtures::text("own/choices.toml"), fixtures::json("own/choices.json"));
    let before = before.replace(old_id["run"].as_str().unwrap(), &run.id);
    run.sandbox.write("memo.toml", &before);
    run.sandbox.write("project.json", fixtures::text("config/project.json"));
    assert_eq!(run.finish()["page"], PAGE);
    assert_eq!(run.show()["sittings"][1]["jobs"], 3);
    let after = run.sandbox.read("memo.toml");
    assert!(after.strip_prefix(&before).unwrap().contains("Clear enough."));
}

#[test]
fn keys_of_every_shape_are_kept() {
    let run = open("shapes");
    let mut expected: Value = serde_json::from_str(shapes::SAMPLES).unwrap();
    expected["list"] = json!("Listed.");
    assert_eq!(run.finish(), expected);
    assert_eq!(run.started(), ["list"]);
    assert!(run.sandbox.agent().request("list").starts_with("List Ada, root and [\"a\",1]."));
}
