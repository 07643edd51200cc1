//! The release's recording, which has a failed attempt, a repair and a question.

use crate::fixtures;
use crate::stored::task;

fn assert_replays(recording: &str) {
    let sandbox = fixtures::sandbox("memo");
    sandbox.write("recording.toml", recording);
    let run = "run memo --input subject=tides --agent replay:recording.toml --events events --json";
    let waiting = sandbox.line(run).exits(3).json();
    assert_eq!(task(&waiting, "draft")["attempts"], 2);
    assert_eq!(sandbox.read("events").matches("\"report_refused\"").count(), 1);
    assert_eq!(task(&waiting, "review")["waiting"]["questions"][0], "Which coast?");

    let done = sandbox.run(&["resume", "last", "--answer", "review=The north coast."]).exits(0);
    assert_eq!(done.stdout, "Tides: Clear enough.\n");
}

/// `memo` has frames of its own, so this fails only if what the runtime adds to a request changes.
/// That is allowed, and makes every user's recording stale.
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
