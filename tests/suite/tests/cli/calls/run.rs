//! `run`, `resume` and `list`.

use preflow_test_support::{Ran, Sandbox};
use serde_json::{Value, json};

use super::{magazine, task};
use crate::BINARY;

#[test]
fn the_result_is_what_the_program_returns() {
    let sandbox = magazine();
    let ran = sandbox.line("run magazine").exits(0).says("[review[1]] started a call of proof");
    assert_eq!(ran.says("[review[1]/fix] done after").stdout, "The spring issue.\n");
    assert_eq!(sandbox.line("run census").exits(0).stdout, "[\n  1,\n  2\n]\n");
    assert_eq!(sandbox.line("run census --input lost=1").exits(1).stdout, "");

    assert!(sandbox.line("list magazine").stdout.ends_with("\nreturns\n  issue  string\n"));
    let returns = &sandbox.line("list magazine --json").json()["returns"];
    assert_eq!(json!([returns["name"], returns["schema"]["type"]]), json!(["issue", "string"]));
}

#[test]
fn json_and_events_name_a_task_by_its_call_and_its_program() {
    let sandbox = magazine();
    let summary = sandbox.line("run magazine --json --events events").exits(0).json();
    let events = sandbox.read("events");
    let events = Value::from_iter(events.lines().map(|line| line.parse::<Value>().unwrap()));
    let dry = sandbox.line("run magazine --dry-run --json").exits(0).json();
    for list in [&summary["tasks"], &events, &dry["tasks"]] {
        let fix = task(list, "review[1]/fix");
        assert_eq!([&fix["task"], &fix["program"]], ["fix", "proof"]);
    }
    assert_eq!(task(&events, "lead")["event"], "task_started");
}

#[test]
fn a_dry_run_shows_the_requests_inside_calls() {
    let text = Sandbox::new(BINARY).line("run magazine --dry-run").exits(0).stdout;
    for part in ["lead/fix (agent, in proof)", "══ review[1]/polish ", "bytes: cake", "lead/sign"]
    {
        assert!(text.contains(part), "{part} in\n{text}");
    }
}

#[test]
fn a_failure_is_listed_once_and_a_resume_repeats_only_that() {
    let sandbox = magazine();
    sandbox.agent().reply("review[1]/fix", json!({"status": "failed", "summary": "Smudged."}));
    let failed = sandbox.line("run magazine").exits(1).says("to try again: ");
    let (_, outcome) = failed.stderr.rsplit_once("\nrun ").unwrap();
    assert!(outcome.contains("\n  review[1]/fix: "), "{outcome}");
    assert_eq!(outcome.matches("Smudged.").count(), 1, "{outcome}");

    sandbox.agent().value("review[1]/fix", json!("Wiped."));
    sandbox.line("resume last").exits(0);
    let calls = ["review[0]/fix", "review[1]/fix"].map(|id| sandbox.agent().calls_of(id));
    assert_eq!(calls, [1, 2]);
}

/// Has a shell run the first command that stands after this label.
fn obey(sandbox: &Sandbox, ran: &Ran, label: &str, ending: &str) -> Ran {
    let mut commands = ran.stderr.lines().filter_map(|line| line.trim().strip_prefix(label));
    let command = commands.find(|command| command.ends_with(ending)).expect(&ran.stderr);
    let script = format!("'{BINARY}' {}", command.trim().split_once(' ').unwrap().1);
    Ran::of(sandbox.command_of("sh").args(["-c", &script]))
}

const ONE_CAREFULLY: &str = r#"run magazine --flag careful=true --input articles=["tea"]"#;

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_shell_takes_the_commands_that_answer_inside_a_call() {
    let sandbox = magazine();
    let asked = sandbox.line(ONE_CAREFULLY).exits(3).says("review[0]/sign#1: Is it right?");
    assert_eq!(asked.stdout, "");
    let seen = obey(&sandbox, &asked, "to see what it reads:", "").exits(0);
    assert!(seen.stdout.contains("review[0], fixed"), "{seen:?}");
    let again = obey(&sandbox, &asked, "to answer:", "=no").exits(3);
    let failed = obey(&sandbox, &again, "to answer:", "=no").exits(1);
    let anew = obey(&sandbox, &failed, "to start the rounds again:", "--from review/sign").exits(3);
    let approval = obey(&sandbox, &anew, "to answer:", "=yes").exits(3);
    let done = obey(&sandbox, &approval, "to approve:", "'review[0]/send'").exits(0);
    assert_eq!(done.stdout, "The spring issue.\n");
    assert_eq!(sandbox.agent().calls_of("lead/fix"), 1);
}

#[test]
fn from_goes_back_to_a_task_inside_a_call() {
    let sandbox = magazine();
    sandbox.line("run magazine").exits(0);
    let before = sandbox.agent().calls().len();
    sandbox.line("resume last --from lead/polish").exits(0);
    assert_eq!(sandbox.agent().calls()[before..], ["lead/polish", "bind"]);
}

#[test]
fn a_wrong_name_changes_nothing_and_a_rejection_reaches_its_task() {
    let sandbox = magazine();
    sandbox.line(ONE_CAREFULLY).exits(3);
    for option in ["--answer review[0]=yes", "--approve review[7]/send"] {
        sandbox.line(&format!("resume last {option}")).exits(2).says("review[0]/sign#1");
    }
    sandbox.line("resume last --answer sign=yes").exits(2).says("did you mean `review/sign`?");
    sandbox.line("resume last --approve review[0]//send").exits(2);
    sandbox.line("resume last --from polish").exits(2).says("did you mean `review/polish`?");
    sandbox.line("resume last --answer review[0]/sign=yes").exits(3);
    let summary = sandbox.line("resume last --reject review[0]/send --json").json();
    assert_ne!(task(&summary["tasks"], "review[0]/send")["state"], "done");
    assert!(task(&summary["tasks"], "review[0]/send")["reason"].is_string(), "{summary}");
}
