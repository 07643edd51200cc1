//! The JSON that the commands print is an interface. Its fields are pinned, so a change must be seen.

use std::collections::{BTreeMap, BTreeSet};

use preflow::Store;
use preflow::agent::Usage;
use preflow::testing::{Line, Script};
use preflow_suite::durable;
use preflow_test_support::Sandbox;
use serde_json::{Value, json};

use crate::setup::{digest, inquiry, last_run};

/// Fields whose content is the program's own.
const OPAQUE: [&str; 7] =
    [".default", ".schema", ".value", ".values", "show.flags", "show.inputs", "show.traits"];
/// Fields that say which kind of object holds them.
const TAGS: [&str; 3] = ["event", "step", "for"];

/// Each path in some JSON, and the types that were found there.
#[derive(Default)]
struct Shapes(BTreeMap<String, BTreeSet<&'static str>>);

impl Shapes {
    fn add(&mut self, path: &str, json: &Value) {
        let kind = match json {
            Value::Null => "null",
            Value::Bool(_) => "bool",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(items) => {
                items.iter().for_each(|item| self.add(&format!("{path}[]"), item));
                "list"
            }
            Value::Object(fields) => {
                let tag = TAGS.iter().find_map(|tag| fields.get(*tag)?.as_str());
                let path = tag.map_or(path.to_owned(), |tag| format!("{path}<{tag}>"));
                for (name, field) in fields {
                    let path = format!("{path}.{name}");
                    if OPAQUE.iter().any(|ending| path.ends_with(ending)) {
                        self.0.entry(path).or_default().insert("any");
                    } else {
                        self.add(&path, field);
                    }
                }
                "object"
            }
        };
        self.0.entry(path.to_owned()).or_default().insert(kind);
    }

    /// Adds what a run prints, and what is told of it afterwards.
    fn run(&mut self, sandbox: &Sandbox, line: &str, code: i32) {
        self.add("run", &sandbox.line(&format!("{line} --json --events e")).exits(code).json());
        for event in sandbox.read("e").lines() {
            self.add("events", &serde_json::from_str(event).unwrap());
        }
        self.add("show", &last_run(sandbox));
        self.add("runs", &sandbox.line("runs --json").exits(0).json());
    }
}

/// `cmd:` reports no tokens, so a library spends them.
async fn add_usage(shapes: &mut Shapes) {
    let sandbox = digest();
    let agent =
        Script::sampling().on("write", Line::done().spending(Usage::tokens(2, 1).costing(0.5)));
    let run = durable::digest::PROGRAM.run(Default::default()).dir(sandbox.dir()).agent(agent);
    let store = Store::open(sandbox.store()).unwrap();
    let mut run = run.store(store).stop_when_waiting().start().await.unwrap();
    while let Some(event) = run.next_event().await {
        shapes.add("events", &json!(event));
    }
    shapes.run(&sandbox, "resume last", 3);
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
async fn every_field_of_every_command() {
    let mut shapes = Shapes::default();
    add_usage(&mut shapes).await;

    let sandbox = inquiry(true);
    sandbox.agent().before_reply("north", "echo working >&2");
    shapes.run(&sandbox, "run inquiry", 3);
    shapes.run(&sandbox, "resume last --approve send", 0);
    shapes.run(&sandbox, "resume last --from send --agent manual", 3);

    let sandbox = digest();
    sandbox.agent().reply("write[0]", "No report.");
    sandbox
        .agent()
        .reply("write[1]", json!({"status": "needs_input", "summary": "", "questions": ["How?"]}));
    shapes.run(&sandbox, "run digest", 3);
    sandbox
        .agent()
        .reply("write[1]", json!({"status": "done", "summary": "", "value": "", "handoff": "Hi."}));
    shapes.run(&sandbox, "resume last --answer write[1]=So.", 1);
    shapes.run(&sandbox, "run digest --agent manual", 3);
    shapes.run(&sandbox, "run digest --max-time 0s", 1);

    sandbox.write("../home/prompts/digest/write.md", "Write about {{topic}}.\u{202e}");
    for (name, line, code) in [
        ("list", "list --json", 0),
        ("list PROGRAM", "list echo-back --json", 0),
        ("run --dry-run", "run inquiry --dry-run --json", 0),
        ("graph", "graph inquiry --format json", 0),
        ("graph", "graph switches --all --format json", 0),
        ("prompts list", "prompts list --json", 0),
        ("prompts scan", "prompts scan ../home/prompts --format json", 1),
    ] {
        shapes.add(name, &sandbox.line(line).exits(code).json());
    }

    let line = |(path, kinds)| format!("{path}: {}\n", Vec::from_iter(kinds).join(" | "));
    insta::assert_snapshot!(shapes.0.into_iter().map(line).collect::<String>());
}
