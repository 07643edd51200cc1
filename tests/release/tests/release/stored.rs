//! Shows, resumes and finishes a run that the release stored.

use std::fs;

use preflow_test_support::{Ran, Sandbox};
use serde_json::Value;

use crate::compare::assert_keeps;
use crate::fixtures;
use crate::relocate::relocate;

/// A run of the release's, moved into a sandbox.
pub(crate) struct Stored {
    pub(crate) sandbox: Sandbox,
    pub(crate) id: String,
    /// What `show --json` printed before any resume.
    before: Value,
}

impl Stored {
    /// Checks how the run is shown from the release's own bytes, and then moves a second copy.
    pub(crate) fn open(store: &str, name: &str) -> Self {
        let then = fixtures::json(&format!("{store}/{name}.json"));
        let copy = || {
            let sandbox = fixtures::sandbox(text(&then["program"]));
            let bytes = fs::read(fixtures::path(&format!("{store}/runs.db"))).unwrap();
            sandbox.write(sandbox.store(), bytes);
            sandbox
        };
        assert_shown(&copy(), store, &then);

        let sandbox = copy();
        let id = relocate(&sandbox.store(), text(&then["run"]), &fixtures::root(&sandbox)).unwrap();
        let before = sandbox.run(&["show", &id, "--json"]).exits(0).json();
        Self { sandbox, id, before }
    }

    pub(crate) fn resume(&self, options: &[impl AsRef<str>]) -> Ran {
        let mut command = self.sandbox.command();
        command.args(["resume", &self.id, "--json", "--events", "../events"]);
        Ran::of(command.args(options.iter().map(AsRef::as_ref)))
    }

    /// Resumes until the run is done, giving each task what it waits for, and returns its values.
    /// No task that had finished may run again or change.
    pub(crate) fn finish(&self) -> Value {
        self.finish_repeating(&[])
    }

    /// [`Self::finish`], for a run in which these finished tasks have to run again.
    pub(crate) fn finish_repeating(&self, repeated: &[&str]) -> Value {
        let mut shown = self.show();
        for _ in 0..10 {
            if shown["status"] == "done" {
                break;
            }
            let ran = self.resume(&Vec::from_iter(tasks(&shown).iter().filter_map(answer)));
            assert!(matches!(ran.code, 0 | 3), "{ran:?}");
            shown = self.show();
        }
        assert_eq!(shown["status"], "done");

        let (started, calls) = (self.started(), self.sandbox.agent().calls());
        for was in tasks(&self.before).iter().filter(|was| is_finished(was)) {
            let name = id(was).to_owned();
            let runs_again = repeated.contains(&&*name);
            assert_eq!(started.contains(&name), runs_again, "whether {name} started again");
            if !runs_again {
                assert!(!calls.contains(&name), "the agent was called for {name} again");
                assert_keeps(was, task(&shown, &name));
            }
        }
        shown["values"].take()
    }

    pub(crate) fn show(&self) -> Value {
        self.sandbox.run(&["show", &self.id, "--json"]).exits(0).json()
    }

    /// The tasks that resumes have started, sorted.
    pub(crate) fn started(&self) -> Vec<String> {
        let events = self.sandbox.read_or_empty("../events");
        let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let starts = events.filter(|event| event["event"] == "task_started");
        let mut started = Vec::from_iter(starts.map(|event| id(&event).to_owned()));
        started.sort();
        started
    }
}

fn assert_shown(sandbox: &Sandbox, store: &str, then: &Value) {
    let run = text(&then["run"]);
    let print = |args: &[&str]| sandbox.run(args).exits(0);
    let runs = fixtures::json(&format!("{store}/runs.json"));
    assert_keeps(&runs, &print(&["runs", "--json"]).json());
    assert_keeps(then, &print(&["show", run, "--json"]).json());

    let list = print(&["runs"]).stdout;
    let row = list.lines().find(|row| row.contains(run)).unwrap();
    assert!(row.contains(text(&then["program"])) && row.contains(text(&then["status"])), "{row}");

    let overview = print(&["show", run]).stdout;
    print(&["show", run, "--html", "run.html"]);
    let page = sandbox.read("run.html");
    for task in tasks(then).iter().filter(|task| task["attempts"] != 0) {
        assert!(overview.contains(id(task)), "no {} in:\n{overview}", id(task));
        assert!(page.contains(&format!("\"{}\"", id(task))), "no {} in the page", id(task));
    }

    let reply = |task: &Value| Some(task["history"][0]["replies"][0]["text"].as_str()?.to_owned());
    let (name, shows) = (tasks(then).iter().rev())
        .find_map(|task| Some((id(task), reply(task)?)))
        .unwrap_or_else(|| (id(&tasks(then)[0]), "done".to_owned()));
    let transcript = print(&["show", run, name]).stdout;
    assert!(shows.lines().all(|line| transcript.contains(line)), "{transcript}");
}

/// The option of `resume` that gives a task what it waits for.
fn answer(task: &Value) -> Option<String> {
    let name = id(task);
    Some(match task["waiting"]["for"].as_str()? {
        "approval" => format!("--approve={name}"),
        "answer" => format!("--answer={name}=The north coast."),
        "value" if name == "sign#1" => {
            r#"--answer=sign#1={"is": "revise", "comment": "Name the sun."}"#.to_owned()
        }
        "value" if task["task"] == "sign" => format!("--answer={name}=accept"),
        "value" => format!("--answer={name}=yes"),
        _ => format!("--reply={name}=../agent/{}.reply", name.replace('/', "%")),
    })
}

fn is_finished(task: &Value) -> bool {
    task["state"] == "done" || task["state"] == "skipped"
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn id(task: &Value) -> &str {
    text(task.get("id").unwrap_or(&task["task"]))
}

fn tasks(run: &Value) -> &[Value] {
    run["tasks"].as_array().unwrap()
}

#[track_caller]
pub(crate) fn task<'a>(run: &'a Value, name: &str) -> &'a Value {
    tasks(run).iter().find(|task| id(task) == name).unwrap_or_else(|| panic!("no task is {name}"))
}
