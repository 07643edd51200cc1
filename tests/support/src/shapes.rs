//! The fields of the JSON that commands print, for a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use crate::Sandbox;

/// Fields whose content is the program's own.
const OPAQUE: [&str; 10] = [
    ".arguments",
    ".default",
    ".reads",
    ".schema",
    ".value",
    ".values",
    "<called>.traits",
    "show.flags",
    "show.inputs",
    "show.traits",
];
/// Fields that say which kind of object holds them.
const TAGS: [&str; 3] = ["event", "step", "for"];

/// Each path in some JSON, and the types that were found there.
#[derive(Debug, Default)]
pub struct Shapes(BTreeMap<String, BTreeSet<&'static str>>);

impl Shapes {
    /// Adds all of some JSON, under a name.
    pub fn add(&mut self, path: &str, json: &Value) {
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
    pub fn run(&mut self, sandbox: &Sandbox, line: &str, code: i32) {
        self.add("run", &sandbox.line(&format!("{line} --json --events e")).exits(code).json());
        for event in sandbox.read("e").lines() {
            self.add("events", &serde_json::from_str(event).unwrap());
        }
        self.add("show", &sandbox.line("show last --json").exits(0).json());
        self.add("runs", &sandbox.line("runs --json").exits(0).json());
    }
}

impl fmt::Display for Shapes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(path, kinds)| {
            writeln!(f, "{path}: {}", Vec::from_iter(kinds.iter().copied()).join(" | "))
        })
    }
}
