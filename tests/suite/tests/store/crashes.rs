//! `kill -9`, and two processes after one run.

use std::collections::BTreeSet;
use std::fs;

use preflow_test_support::{Sandbox, eventually};
use serde_json::{Value, json};

use crate::BINARY;
use crate::setup::{await_file, digest, id, last_run, list, task};

fn lines(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let text = fs::read_to_string(sandbox.path(file)).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

/// Kills a process once the ledger has had so many calls, and returns the tasks that the store has done.
fn kill_after(sandbox: &Sandbox, line: &str, calls: usize) -> BTreeSet<String> {
    let mut process = sandbox.start(&format!("{line} --events events"));
    // With no pause, so that the kill falls within tasks and commits, and not just between them.
    while lines(sandbox, "calls").len() < calls && process.0.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    process.kill();

    let shown = last_run(sandbox);
    assert_ne!(shown["status"], "running");
    let tasks = list(&shown["tasks"]).iter().filter(|task| task["state"] == "done");
    let done: BTreeSet<_> = tasks.map(|task| id(task).to_owned()).collect();
    // The last line may have been cut off.
    let events = lines(sandbox, "events").into_iter().flat_map(|line| serde_json::from_str(&line));
    for event in events.filter(|event: &Value| event["event"] == "task_finished") {
        assert!(done.contains(id(&event)), "{event} was announced, and then lost");
    }
    done
}

#[test]
fn a_kill_at_any_moment_repeats_no_finished_task_and_loses_none() {
    let clean = Sandbox::new(BINARY);
    let values = clean.line("run ledger --json").exits(0).json()["values"].take();
    let all = lines(&clean, "calls");
    let mut cut_short = 0;
    for moment in 1..=all.len() {
        let sandbox = Sandbox::new(BINARY);
        let run = format!("run ledger --input millis={}", moment % 3);
        let mut kills = Vec::new();
        for (line, calls) in [(run.as_str(), moment), ("resume last", moment + 1 + moment % 7)] {
            let done = kill_after(&sandbox, line, calls);
            cut_short += usize::from(done.len() < all.len());
            kills.push((done, lines(&sandbox, "calls").len()));
        }
        assert_eq!(sandbox.line("resume last --json").exits(0).json()["values"], values);
        let calls = lines(&sandbox, "calls");
        assert_eq!(BTreeSet::from_iter(&calls), BTreeSet::from_iter(&all));
        for (done, before) in kills {
            let repeated = calls[before..].iter().find(|call| done.contains(*call));
            assert_eq!(repeated, None, "killed after call {moment}");
        }
    }
    assert!(cut_short > 0, "every kill came too late");
}

#[test]
fn a_run_whose_process_died_is_interrupted_and_its_task_is_told_so() {
    let sandbox = digest();
    sandbox.agent().hold("write[1]");
    let mut process = sandbox.start("run digest --yes --jobs 1");
    await_file(&sandbox, "held");
    assert_eq!(sandbox.line("runs --json").json()[0]["status"], "running");
    assert_eq!(task(&last_run(&sandbox), "write[1]")["state"], "running");

    process.kill();
    assert_eq!(sandbox.line("runs --json").json()[0]["status"], "interrupted");
    let shown = last_run(&sandbox);
    assert_eq!(shown["status"], "interrupted");
    assert_eq!(task(&shown, "write[1]")["reason"], "the run stopped while it was under way");

    sandbox.write("go", "");
    sandbox.line("resume last --yes").exits(0);
    assert_eq!(sandbox.agent().calls(), ["write[0]", "write[1]", "write[1]"]);
    assert!(
        sandbox.agent().request("write[1]").contains("interrupted while this task was under way")
    );
}

#[test]
fn of_two_processes_that_resume_one_run_one_is_refused() {
    let sandbox = digest();
    sandbox.agent().reply("write[1]", json!({"status": "blocked", "summary": "No moss."}));
    sandbox.line("run digest").exits(1);
    sandbox.agent().value("write[1]", json!("Green."));
    sandbox.agent().hold("write[1]");

    let mut both = [(); 2].map(|()| sandbox.start("resume last --yes"));
    let first =
        eventually("a refusal", || both.iter_mut().find_map(|one| one.0.try_wait().unwrap()));
    assert_eq!(first.code(), Some(2));
    await_file(&sandbox, "held");
    sandbox.line("resume last").exits(2).says("is already running");
    sandbox.line("runs --prune --status running").exits(0).says("removed 0 runs");

    sandbox.write("go", "");
    let codes = BTreeSet::from(both.map(|mut one| one.0.wait().unwrap().code()));
    assert_eq!(codes, BTreeSet::from([Some(0), Some(2)]));
    assert_eq!(sandbox.agent().calls_of("write[1]"), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn an_agent_that_was_left_behind_is_gone_before_the_resumed_one_starts() {
    let sandbox = digest();
    // The stray leaves its process group, and gives up by itself once the sandbox is gone.
    sandbox.write("stray.sh", "echo $$ > pid; while echo edit >> edited; do sleep 0.02; done");
    sandbox.agent().before_reply("write[0]", "setsid sh stray.sh > /dev/null 2>&1 & wait");
    let mut process = sandbox.start("run digest --yes");
    await_file(&sandbox, "edited");
    process.kill();

    let note = r#"grep State "/proc/$(cat pid)/status" > state || echo gone > state"#;
    sandbox.agent().before_reply("write[0]", note);
    sandbox.line("resume last --yes").exits(0);
    let state = sandbox.read("state");
    assert!(
        state.contains("gone") || state.contains("zombie") || state.contains("dead"),
        "{state}"
    );
}
