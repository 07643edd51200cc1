//! The release's recording, which has a failed attempt, a repair and a question.

use preflow_test_support::Sandbox;

use crate::fixtures;
use crate::stored::task;

const RUN: &str =
    "run memo --input subject=tides --agent replay:recording.toml --events events --json";

fn assert_replays(recording: &str) {
    let sandbox = replay(recording);
    let waiting = sandbox.line(RUN).exits(3).json();
    assert_eq!(task(&waiting, "draft")["attempts"], 2);
    assert_eq!(sandbox.read("events").matches("\"report_refused\"").count(), 1);
    assert_eq!(task(&waiting, "review")["waiting"]["questions"][0], "Which coast?");

    let done = sandbox.run(&["resume", "last", "--answer", "review=The north coast."]).exits(0);
    assert_eq!(done.stdout, "Tides: Clear enough.\n");
}

#[test]
fn it_replays_as_it_was_made() {
    assert_replays(&fixtures::text("recording.toml"));
}

#[test]
fn it_replays_without_its_requests() {
    let mut recording: toml::Table = fixtures::text("recording.toml").parse().unwrap();
    for exchange in recording["exchange"].as_array_mut().unwrap() {
        exchange.as_table_mut().unwrap().remove("request");
    }
    assert_replays(&recording.to_string());
}

/// The recording with one part replaced, which must be in it.
fn edited(old: &str, new: &str) -> String {
    let recording = fixtures::text("recording.toml");
    assert!(recording.contains(old), "no {old}");
    recording.replace(old, new)
}

fn replay(recording: &str) -> Sandbox {
    let sandbox = fixtures::sandbox("memo");
    sandbox.write("recording.toml", recording);
    sandbox
}

/// The release refused a trailing comma. The later tasks were recorded with the repair's title.
#[test]
fn a_repair_that_is_no_longer_needed_costs_nothing_and_changes_nothing() {
    let sandbox = replay(&edited(r#"{"title": "Tides"}}"#, r#"{"title": "Ebb", "words": 9,}}"#));
    let waiting = sandbox.line(RUN).exits(3).json();
    assert_eq!(waiting["values"]["draft"]["title"], "Tides");
    assert!(!sandbox.read("events").contains("report_refused"));
}

#[test]
fn an_attempt_whose_replies_were_all_refused_fails_again() {
    let once_refused = r#"reply = '{"status": "done", "value": {"title": "Ebb", "words": 9,}}'"#;
    let repair =
        |number| format!("[[exchange]]\ntask = 'draft'\nrepair = {number}\n{once_refused}");
    let cause = "`sh` exited with status 1: Out of paper.";
    let replies = [once_refused.to_owned(), repair(1), repair(2)].join("\n");
    let recording = edited(&format!("error = \"{cause}\""), &replies);
    let sandbox =
        replay(&recording.replace(cause, "its reply was refused 3 times: a trailing comma"));
    let waiting = sandbox.line(RUN).exits(3).json();
    assert_eq!(task(&waiting, "draft")["attempts"], 2);
    assert_eq!(waiting["values"]["draft"]["title"], "Tides");
}

#[test]
fn a_value_or_an_answer_that_differs_is_noticed() {
    let sandbox = replay(&edited("\"words\": 120\n", "\"words\": 1200\n"));
    let failed = sandbox.line(RUN).exits(1).json();
    let reason = task(&failed, "review")["reason"].as_str().unwrap();
    assert!(reason.ends_with("`draft` is not as it was"), "{reason}");

    let sandbox = replay(&fixtures::text("recording.toml"));
    sandbox.line(RUN).exits(3);
    sandbox.line("resume last --answer review=The").exits(1).says("an answer is not as it was");
}
