//! The rules of `resume`, from one process to the next.

use std::fs;
use std::path::Path;

use preflow::agent::Usage;
use preflow::testing::{Line, Script};
use preflow::{Budget, Store};
use preflow_suite::durable;
use preflow_test_support::{Ran, Sandbox};
use serde_json::json;

use crate::BINARY;
use crate::setup::{assert_show_agrees, digest, id, inquiry, last_run, list, steps, task};

#[test]
fn a_run_that_waits_for_approval_still_waits_when_resumed_without_one() {
    let sandbox = digest();
    sandbox.line("run digest").exits(3);
    let summary = sandbox.line("resume last --json").exits(3).json();
    assert_eq!(task(&summary, "publish")["attempts"], 0);
    assert_show_agrees(&sandbox, &summary);
    assert!(sandbox.line("show last").stdout.ends_with("waiting for approval: Publish 5 words?\n"));

    sandbox.line("resume last --yes").exits(0);
    let shown = last_run(&sandbox);
    assert_eq!(steps(task(&shown, "publish")), ["asked_approval", "approved", "attempt"]);
    assert_eq!(task(&shown, "publish")["history"][1]["by_yes"], true);
    assert_eq!(sandbox.agent().calls().len(), 2);
}

#[test]
fn from_an_editor_runs_the_checks_again_and_takes_the_approval_back() {
    let sandbox = digest();
    sandbox.line("run digest --yes").exits(0);
    sandbox.agent().value("write[1]", json!("Green and soft."));

    let summary = sandbox.line("resume last --from write[1] --json").exits(3).json();
    assert_eq!(summary["values"]["words"], 7);
    assert_eq!(summary["values"].get("page"), None);
    let attempts =
        ["collect", "write[0]", "write[1]", "check"].map(|t| &task(&summary, t)["attempts"]);
    assert_eq!(attempts, [1, 2, 2, 2]);
    assert_show_agrees(&sandbox, &summary);
    assert_eq!(steps(task(&last_run(&sandbox), "check")), ["attempt", "forgotten", "attempt"]);
}

#[test]
fn from_a_task_in_nested_blocks_goes_back_to_the_first_round() {
    let sandbox = inquiry(false);
    sandbox.line("run inquiry --yes").exits(0);
    sandbox.agent().reply("ask#1[1]", json!({"status": "blocked", "summary": "No moss."}));
    let summary = sandbox.line("resume last --from judge --json").exits(1).json();
    let calls = ["north", "ask#1[0]", "ask#2[0]"].map(|task| sandbox.agent().calls_of(task));
    assert_eq!(calls, [1, 2, 1]);
    assert_eq!(task(&summary, "judge#1")["state"], "unreached");

    let shown = last_run(&sandbox);
    let forgotten = Vec::from_iter(list(&shown["forgotten"]).iter().map(id));
    assert_eq!(forgotten, ["ask#2[0]", "ask#2[1]", "judge#2"]);
}

#[test]
fn only_the_failed_item_is_repeated() {
    let sandbox = digest();
    sandbox
        .agent()
        .reply("write[0]", json!({"status": "blocked", "summary": "The tide table is missing."}));
    let summary = sandbox.line("run digest --yes --json").exits(1).json();
    let states = ["write[0]", "write[1]", "check"].map(|name| &task(&summary, name)["state"]);
    assert_eq!(states, ["failed", "done", "unreached"]);
    assert_show_agrees(&sandbox, &summary);

    sandbox.agent().value("write[0]", json!("Found it."));
    let summary = sandbox.line("resume last --yes --json").exits(0).json();
    assert_eq!(summary["values"]["section"], json!(["Found it.", "Green."]));
    assert_eq!(["write[0]", "write[1]"].map(|task| sandbox.agent().calls_of(task)), [2, 1]);
    assert!(sandbox.agent().request("write[0]").contains("The tide table is missing."));
    assert_show_agrees(&sandbox, &summary);
}

#[test]
fn an_answer_reaches_its_own_item_and_the_other_goes_on_waiting() {
    let sandbox = digest();
    for item in ["write[0]", "write[1]"] {
        sandbox.agent().reply(
            item,
            json!({"status": "needs_input", "summary": "Stuck.", "questions": ["Where?"]}),
        );
    }
    sandbox.line("run digest --yes").exits(3);
    sandbox.agent().value("write[1]", json!("On walls."));
    let summary = sandbox.line("resume last --answer write[1]=Shetland --json").exits(3).json();
    assert_eq!(["write[0]", "write[1]"].map(|t| &task(&summary, t)["state"]), ["waiting", "done"]);
    assert_eq!(sandbox.agent().calls_of("write[0]"), 1);
    assert!(sandbox.agent().request("write[1]").contains("Shetland"));
    assert_show_agrees(&sandbox, &summary);
    assert_eq!(
        steps(task(&last_run(&sandbox), "write[1]")),
        ["attempt", "asked", "answered", "attempt"]
    );
}

#[tokio::test]
async fn a_budget_that_was_nearly_spent_is_still_nearly_spent() {
    let sandbox = digest();
    // `cmd:` reports no tokens, so a library spends them, and the binary picks its run up.
    let spends = |line: Line| line.spending(Usage::tokens(40, 5));
    let script = Script::new().on("write", spends(Line::asks("Where?")));
    let store = Store::open(sandbox.store()).unwrap();
    let inputs = durable::digest::Inputs::default();
    let run =
        durable::digest::PROGRAM.run(inputs).dir(sandbox.dir()).agent(script).store(store.clone());
    let first =
        run.budget(Budget::default().tokens(100)).start().await.unwrap().summary().await.unwrap();
    assert_eq!(first.usage.total_tokens(), 90);

    let script = Script::new().on("write", spends(Line::value("Done.")));
    let resume = durable::digest::PROGRAM.resume(store, first.run).agent(script.clone()).jobs(1);
    let stopped =
        resume.answer("write[0]", "Here.").answer("write[1]", "There.").await.unwrap_err();
    assert_eq!(
        stopped.to_string(),
        "the run stopped: the budget of 100 tokens is spent (135 used)"
    );
    assert_eq!(script.requests().len(), 1);

    sandbox.line("resume last --yes").exits(1).says("the budget of 100 tokens is spent");
    assert_eq!(sandbox.agent().calls().len(), 0);
    sandbox.line("resume last --yes --max-tokens 200").exits(0);
    assert_eq!(sandbox.agent().calls(), ["write[1]"]);
    let shown = last_run(&sandbox);
    assert_eq!(shown["usage"], json!({"input_tokens": 120, "output_tokens": 15}));
    assert_eq!(task(&shown, "write[0]")["usage"]["input_tokens"], 80);
}

#[test]
fn a_budget_of_time_stays_spent() {
    let sandbox = digest();
    sandbox.agent().hold("write[0]");
    sandbox.line("run digest --yes --max-time 300ms").exits(1).says("300ms is spent");
    sandbox.write("go", "");
    sandbox.line("resume last --yes").exits(1).says("300ms is spent");
    sandbox.line("resume last --yes --max-time 1h").exits(0);
}

/// `ledger` as an earlier build had it.
mod earlier {
    preflow::flow! {
        program ledger;
        struct Book { entries: Vec<String> }
        task open -> book: Book { run: open }
    }

    async fn open(_: &Context) -> anyhow::Result<Book> {
        Ok(Book { entries: vec!["one".to_owned()] })
    }
}

#[tokio::test]
async fn a_flow_that_has_changed_under_a_finished_task_is_refused_until_that_is_done_again() {
    let sandbox = Sandbox::new(BINARY);
    let store = Store::open(sandbox.store()).unwrap();
    earlier::PROGRAM.run(Default::default()).dir(sandbox.dir()).store(store).await.unwrap();

    let refused = sandbox.line("resume last").exits(2);
    refused.says("the flow has changed since `open` finished: it owned `book`");
    assert_eq!(list(&last_run(&sandbox)["sittings"]).len(), 1);
    let summary = sandbox.line("resume last --from open --json").exits(0).json();
    assert_show_agrees(&sandbox, &summary);
}

fn all_bytes(folder: &Path) -> Vec<u8> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { all_bytes(&path) } else { fs::read(path).unwrap() })
        .collect()
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_secret_is_nowhere_however_it_is_echoed() {
    const SECRET: &str = "hunter2-0f9e8d7c";
    let sandbox = digest();
    let says = |reply: &str| {
        let secret = "$PREFLOW_SECRET_TOKEN";
        format!(r#"echo "leak {secret}" >&2; echo '{reply}' | sed "s/S!/{secret}/g"; exit"#)
    };
    let done = r#"{"status": "done", "summary": "S!", "value": "S!", "handoff": "S!"}"#;
    sandbox.agent().before_reply("write[0]", &says(done));
    let asks = r#"{"status": "needs_input", "summary": "S!", "questions": ["Is S! right?"]}"#;
    let fails_once = format!("[ -f once ] || {{ touch once; {} 1; }}", says("S!"));
    sandbox.agent().before_reply("write[1]", &format!("{fails_once}\n{}", says(asks)));

    let mut seen = String::new();
    let mut line = |line: &str, code| {
        let mut command = sandbox.command();
        let ran =
            Ran::of(command.args(line.split(' ')).env("PREFLOW_SECRET_TOKEN", SECRET)).exits(code);
        seen.extend([ran.stdout, ran.stderr, sandbox.agent().request("write[1]")]);
    };
    fs::create_dir(sandbox.path("out")).unwrap();
    line(&format!("run digest --input source={SECRET} --events out/events"), 3);
    sandbox.line("resume last").exits(2).says("PREFLOW_SECRET_TOKEN");
    sandbox.agent().before_reply("write[1]", "");
    line(&format!("resume last --answer write[1]={SECRET} --yes --events out/events"), 1);
    line("resume last --yes --events out/events --json", 0);
    line("show last --full", 0);
    line("show last --html out/page.html", 0);

    for folder in [sandbox.home(), sandbox.path("out")] {
        seen += &String::from_utf8_lossy(&all_bytes(&folder));
    }
    for echo in ["Is [secret] right?", "leak [secret]", "refused [secret]", "sent with [secret]"] {
        assert!(seen.contains(echo), "{echo}");
    }
    assert_eq!(seen.lines().find(|line| line.contains(SECRET)), None);
}

#[test]
fn a_repeat_that_is_out_of_rounds_says_how_to_start_it_again() {
    let failed = inquiry(false).line("run inquiry --yes --input rounds=9").exits(1);
    failed.says("to start the rounds again: ").says(" --from ask\n");
}

#[test]
fn a_queue_with_a_cycle_inside_a_block_goes_back_to_the_planner() {
    let sandbox = inquiry(false);
    let order = [("north", "south"), ("ask", "judge"), ("judge", "ask"), ("send", "judge")];
    let mut queue = vec![json!({"task": "south"})];
    queue.extend(order.map(|(task, after)| json!({"task": task, "after": [after]})));
    sandbox.agent().reply("plan", json!({"status": "done", "summary": "Planned.", "queue": queue}));
    sandbox.line("run inquiry --graph planner").exits(1);
    assert!(sandbox.agent().request("plan").contains("`ask` waits for `judge` waits for `ask`"));
}
