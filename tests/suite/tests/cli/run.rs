//! `run`: what it prints, how it exits, and how it stops.

use std::process::Stdio;

use preflow_test_support::{Ran, Sandbox, eventually};
use serde_json::{Value, json};

use crate::BINARY;

pub(crate) const CHANGELOG: &str = "run changelog --input range=v1";

/// A sandbox in which the program `changelog` runs to its end.
pub(crate) fn changelog() -> Sandbox {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().value("draft", json!({"title": "Exports", "body": "You can export."}));
    sandbox.agent().reply("report", json!({"status": "done", "summary": "The notes are ready."}));
    sandbox
}

#[test]
fn the_result_goes_to_stdout_and_progress_to_stderr() {
    let ran = changelog().line(CHANGELOG).exits(0);
    assert_eq!(ran.stdout, "The notes are ready.\n");
    let ran =
        ran.says("[draft] started\n").says("[draft] done after ").says(": 4 done, 3 skipped\n");
    let ran = ran.says("[extend] skipped: its condition is false: traits.has_changelog\n");
    assert!(!ran.stderr.contains('\x1b'));
}

#[test]
fn json_holds_every_task_and_value() {
    let mut summary = changelog().line(&format!("{CHANGELOG} --json")).exits(0).json();
    assert_eq!(summary["run"].take().as_str().unwrap().len(), 12);
    summary.sort_all_objects();
    insta::assert_snapshot!(format!("{summary:#}"));
}

#[test]
fn events_are_lines_of_json_and_replace_the_file() {
    let sandbox = changelog();
    sandbox.write("events", "stale\n");
    sandbox.line("run changelog --events events").exits(2);
    assert_eq!(sandbox.read("events"), "stale\n");
    sandbox.line(&format!("{CHANGELOG} --events events")).exits(0);
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    let events = sandbox.read("events");
    let events: Vec<_> = events.lines().map(parse).collect();
    assert!(events.iter().all(|event| event["time"].is_string()));
    let of_draft =
        events.iter().filter(|event| event["task"] == "draft").map(|event| &event["event"]);
    assert_eq!(of_draft.collect::<Vec<_>>(), ["task_started", "task_finished"]);
    assert_eq!(
        [&events[0]["event"], &events[events.len() - 1]["event"]],
        ["run_started", "run_finished"]
    );
}

#[test]
fn a_bad_reply_never_becomes_a_value() {
    let sandbox = changelog();
    sandbox.agent().value("draft", json!({"titel": "Exports", "body": ""}));
    let ran = sandbox.line(&format!("{CHANGELOG} --json")).exits(1);
    let summary =
        ran.says("[draft] reply refused: value.titel: unknown field").says("to try again: ").json();
    assert_eq!((&summary["status"], &summary["values"]["notes"]), (&json!("failed"), &Value::Null));
    assert_eq!(
        summary["tasks"][6],
        json!({"task": "report", "state": "unreached", "attempts": 0, "reason": "a task before it failed"})
    );
}

#[test]
fn a_run_that_fails_still_prints_what_it_made() {
    let ran =
        Sandbox::new(BINARY).line("run echo-back --input text=kept --flag fail=true").exits(1);
    assert_eq!(ran.says("check: it was told to fail").json()["text"], "kept");
}

#[test]
fn a_programs_warnings_reach_stderr() {
    let ran = Sandbox::new(BINARY).line("run echo-back --input text=x --flag loud=true");
    ran.exits(0).says("warning: it is loud decibels=90\n");
}

#[test]
fn a_dry_run_shows_each_request_and_changes_nothing() {
    let sandbox = Sandbox::new(BINARY);
    let text =
        sandbox.line(&format!("{CHANGELOG} --dry-run --events e --record r")).exits(0).stdout;
    for part in [
        "1. collect (Rust)",
        "Dropped: extend, translate",
        "Write notes on v1, for users.",
        "Report on <notes.title>.",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let survey = sandbox.line("run survey --dry-run --json").exits(0);
    let tasks =
        survey.says("for a real run, `survey` needs the secret input `key`").json()["tasks"].take();
    assert_eq!(json!([tasks[1]["id"], tasks[2]]), json!(["ask[1]", {"task": "send"}]));
    assert!(tasks[1]["contract"].as_str().unwrap().starts_with("Ask about cake."));
    assert!(!sandbox.home().exists());
    assert_eq!(sandbox.dir().read_dir().unwrap().count(), 0);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn no_control_character_from_an_agent_is_printed() {
    let hostile = "a\x1b[2J\x1b]0;title\x07\rb\u{9b}31m\u{202e}\x7fc\x08";
    let sandbox = changelog();
    sandbox.agent().reply("report", json!({"status": "done", "summary": hostile}));
    sandbox.write("../agent/noise", hostile);
    sandbox.agent().before_reply("report", r#"cat "$here/noise" >&2"#);
    let done = [CHANGELOG.to_owned(), format!("{CHANGELOG} --json")]
        .map(|line| sandbox.line(&line).exits(0));
    sandbox.agent().reply("report", json!({"status": "blocked", "summary": hostile}));
    let failed = sandbox.line(CHANGELOG).exits(1);
    sandbox.agent().reply(
        "report",
        json!({"status": "needs_input", "summary": hostile, "questions": [hostile]}),
    );
    let waiting = sandbox.line(CHANGELOG).exits(3);
    for ran in done.iter().chain([&failed, &waiting]) {
        let steers = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
        assert!(!ran.stdout.contains(steers) && !ran.stderr.contains(steers), "{ran:?}");
    }
}

#[test]
fn a_panic_shows_its_place_and_no_secret_or_control_character() {
    let sandbox = Sandbox::new(BINARY);
    let mut command = sandbox.command();
    command.args("run echo-back --input times=0 --input text=\x1b[2Jpin-8642".split(' '));
    let ran = Ran::of(command.env("PREFLOW_SECRET_PIN", "8642")).exits(1);
    let ran = ran.says("panic at tests/suite/src/cli/echo.rs").says("pin-[secret]");
    assert!(!ran.stderr.contains("8642") && !ran.stderr.contains('\x1b'), "{ran:?}");
}

#[test]
fn a_reader_that_has_gone_away_is_no_fault() {
    let sandbox = changelog();
    for line in ["list", "--help", "completions bash", "graph changelog --format html", CHANGELOG] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command();
        command.args(line.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(0), "{line}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_signal_ends_the_agents_and_leaves_the_run_resumable() {
    for signal in ["-INT", "-TERM"] {
        let sandbox = changelog();
        sandbox
            .agent()
            .before_reply("proofread", "sleep 600 & echo $! > pid.new; mv pid.new pid; wait");
        let mut command = sandbox.command();
        command
            .args(CHANGELOG.split(' '))
            .arg("--json")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let run = command.spawn().unwrap();
        let child = eventually("the agent", || std::fs::read_to_string(sandbox.path("pid")).ok());
        let shell = |script: String| Ran::of(sandbox.command_of("sh").args(["-c", &script]));
        shell(format!("kill {signal} {}", run.id())).exits(0);

        let ran = Ran::from(run.wait_with_output().unwrap()).exits(130).says("to go on: ");
        assert_eq!(ran.json()["status"], "interrupted");
        await_end(&sandbox, &child);

        sandbox.agent().before_reply("proofread", "");
        sandbox.line("resume last").exits(0);
        assert_eq!(sandbox.agent().calls(), ["draft", "proofread", "proofread", "report"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_budget_of_time_stops_the_run_and_is_kept() {
    let sandbox = changelog();
    sandbox.agent().before_reply("draft", "sleep 600");
    sandbox
        .line(&format!("{CHANGELOG} --max-time 200ms"))
        .exits(1)
        .says("the budget of 200ms is spent");
    sandbox.line("resume last").exits(1).says("the budget of 200ms is spent");
    sandbox.agent().before_reply("draft", "");
    sandbox.line("resume last --max-time 1h").exits(0);
}

#[test]
fn the_planners_disagreement_is_told_and_its_edges_can_be_followed() {
    let sandbox = Sandbox::with_agent(BINARY);
    let report = json!({"status": "done", "summary": "", "value": {"stepNames": []}, "queue": [{"task": "nonsense"}]});
    sandbox.agent().reply("plan", report);
    let run = "run pipeline --input request=x --yes";
    sandbox.line(run).exits(0).says("the planner queued what it was not offered: `nonsense`");
    sandbox.line(&format!("{run} --graph planner")).exits(1).says("[plan] reply refused");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_timeout_ends_the_agents_children() {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().before_reply("stall", "sleep 600 & echo $! > pid; wait");
    sandbox.line("run chores --flag stall=true").exits(1).says("timed out");
    await_end(&sandbox, &sandbox.read("pid"));
}

fn await_end(sandbox: &Sandbox, pid: &str) {
    let state = || Ran::of(sandbox.command_of("ps").args(["-o", "stat=", "-p", pid.trim()])).stdout;
    eventually("the agent's child to end", || {
        matches!(state().trim().get(..1), None | Some("Z")).then_some(())
    });
}
