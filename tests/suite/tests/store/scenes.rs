//! Sandboxes that are set up for the programs of these tests, and ways to look at their runs.

use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::harness::{Sandbox, eventually};

/// The agent has a section for each of `digest`'s two topics.
pub(crate) fn digest() -> Sandbox {
    let sandbox = Sandbox::with_agent();
    sandbox.value("write[0]", json!("High water at noon."));
    sandbox.value("write[1]", json!("Green."));
    sandbox
}

/// The planner turns one edge of `inquiry` round, leaves a task out, and queues a dropped one if asked.
pub(crate) fn inquiry(queues_abroad: bool) -> Sandbox {
    let sandbox = Sandbox::with_agent();
    let order = [("north", "south"), ("ask", "north"), ("judge", "ask"), ("send", "judge")];
    let mut queue = vec![json!({"task": "south"})];
    queue.extend(order.map(|(task, after)| json!({"task": task, "after": [after]})));
    queue.extend(queues_abroad.then(|| json!({"task": "abroad"})));
    sandbox.reply("plan", json!({"status": "done", "summary": "Planned.", "queue": queue}));
    let rounds = (1..=3).flat_map(|round| [0, 1].map(|item| format!("ask#{round}[{item}]")));
    for task in rounds.chain(["north".to_owned(), "south".to_owned()]) {
        sandbox.value(&task, json!(format!("News of {task}.")));
    }
    sandbox
}

/// A `for` as long as this, as an argument.
pub(crate) fn topics(count: usize) -> String {
    format!("topics={}", json!(Vec::from_iter((0..count).map(|at| format!("t{at}")))))
}

/// A process that is killed when the test is over, however that ends.
pub(crate) struct Running(pub(crate) Child);

impl Running {
    /// `kill -9`.
    pub(crate) fn kill(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Sandbox {
    pub(crate) fn store(&self) -> PathBuf {
        self.home().join("runs.db")
    }

    pub(crate) fn start(&self, line: &str) -> Running {
        let mut command = self.command();
        command.args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
        Running(command.spawn().unwrap())
    }

    /// Makes the agent stay in a task until the file `go` exists.
    pub(crate) fn hold(&self, task: &str) {
        self.before_reply(task, "touch held; until [ -f go ]; do sleep 0.02; done");
    }

    pub(crate) fn await_file(&self, name: &str) {
        eventually(name, || self.dir().join(name).exists().then_some(()));
    }

    /// What `show last --json` prints.
    pub(crate) fn shown(&self) -> Value {
        self.line("show last --json").exits(0).json()
    }

    pub(crate) fn calls_of(&self, task: &str) -> usize {
        self.calls().iter().filter(|call| *call == task).count()
    }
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
    let shown = sandbox.shown();
    assert_eq!(standing(&shown), standing(summary));
    if summary["status"] == "done" {
        assert_eq!(shown["values"], summary["values"]);
    }
}
