//! Sandboxes that are set up for the programs of these tests, and ways to look at their runs.

use preflow_test_support::{Ran, Sandbox, wait_until};
use serde_json::{Value, json};

use crate::BINARY;

/// The agent has a section for each of `digest`'s two topics.
pub(crate) fn digest() -> Sandbox {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().value("write[0]", json!("High water at noon."));
    sandbox.agent().value("write[1]", json!("Green."));
    sandbox
}

/// The planner turns one edge of `inquiry` round, leaves a task out, and queues a dropped one if asked.
pub(crate) fn inquiry(queues_abroad: bool) -> Sandbox {
    let sandbox = Sandbox::with_agent(BINARY);
    let order = [("north", "south"), ("ask", "north"), ("judge", "ask"), ("send", "judge")];
    let mut queue = vec![json!({"task": "south"})];
    queue.extend(order.map(|(task, after)| json!({"task": task, "after": [after]})));
    queue.extend(queues_abroad.then(|| json!({"task": "abroad"})));
    sandbox.agent().reply("plan", json!({"status": "done", "summary": "Planned.", "queue": queue}));
    let rounds = (1..=3).flat_map(|round| [0, 1].map(|item| format!("ask#{round}[{item}]")));
    for task in rounds.chain(["north".to_owned(), "south".to_owned()]) {
        sandbox.agent().value(&task, json!(format!("News of {task}.")));
    }
    sandbox
}

/// A `for` as long as this, as an argument.
pub(crate) fn topics(count: usize) -> String {
    format!("topics={}", json!(Vec::from_iter((0..count).map(|at| format!("t{at}")))))
}

/// Runs, in a shell, the command that was printed after a label.
#[track_caller]
pub(crate) fn follow(sandbox: &Sandbox, ran: &Ran, label: &str) -> Ran {
    let command = ran.stderr.lines().find_map(|line| line.trim().strip_prefix(label));
    Ran::of(sandbox.command_of("sh").args(["-c", command.expect(&ran.stderr)]))
}

/// The Rust tasks that `rollout` has called since this was last asked, sorted.
pub(crate) fn take_calls(sandbox: &Sandbox) -> String {
    let calls = sandbox.read_or_empty("calls");
    sandbox.write("calls", "");
    let mut calls = Vec::from_iter(calls.split_whitespace());
    calls.sort_unstable();
    calls.join(" ")
}

pub(crate) fn await_file(sandbox: &Sandbox, name: &str) {
    wait_until(name, || sandbox.path(name).exists());
}

/// What `show last --json` prints.
pub(crate) fn last_run(sandbox: &Sandbox) -> Value {
    sandbox.line("show last --json").exits(0).json()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

pub(crate) fn id(task: &Value) -> &str {
    task.get("id").unwrap_or(&task["task"]).as_str().unwrap()
}

/// One task of what `run --json` or `show --json` printed.
#[track_caller]
pub(crate) fn task<'a>(run: &'a Value, name: &str) -> &'a Value {
    let found = list(&run["tasks"]).iter().find(|task| id(task) == name);
    found.unwrap_or_else(|| panic!("no task {name} in {run:#}"))
}

/// The kinds of step that a task went through.
pub(crate) fn steps(task: &Value) -> Vec<&str> {
    list(&task["history"]).iter().map(|step| step["step"].as_str().unwrap()).collect()
}

/// `show` works out from the journal what the run itself said when it stopped.
#[track_caller]
pub(crate) fn assert_show_agrees(sandbox: &Sandbox, summary: &Value) {
    let standing = |run: &Value| {
        let fields = ["task", "id", "state", "attempts", "reason", "summary", "waiting"];
        let tasks = list(&run["tasks"]).iter().map(|task| fields.map(|field| task[field].clone()));
        (run["run"].clone(), run["status"].clone(), Vec::from_iter(tasks))
    };
    let shown = last_run(sandbox);
    assert_eq!(standing(&shown), standing(summary));
    if summary["status"] == "done" {
        assert_eq!(shown["values"], summary["values"]);
    }
}
