//! `preflow eval`, `show --case` and `preflow::eval`.

mod bad_cases;
mod expectations;
mod folders;
mod library;
mod limits;
mod manual;
mod people;
mod recall;
mod scores;

use preflow_test_support::{Ran, Sandbox};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_preflow-suite");

/// A case of `triage`, which passes while the agent says `high`.
const SEVERE: &str = r#"[[case]]
name = "lost work is severe"
task = "classify"
inputs = { report = "Saving wipes my file" }
expect = { ticket = { severity = "high" } }
"#;

/// With the programs of `src/eval`, and an agent that finds every report severe.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::with_agent(BINARY);
    sandbox.set_env("AS_EVAL", "1");
    sandbox.agent().value("classify", ticket("high"));
    sandbox
}

fn ticket(severity: &str) -> Value {
    json!({"title": "Saving loses the file", "severity": severity})
}

/// Writes the cases, and runs them with a line that begins with the program.
fn eval(sandbox: &Sandbox, cases: &str, line: &str) -> Ran {
    sandbox.write("cases.toml", cases);
    sandbox.line(&format!("eval {line} cases.toml"))
}

/// One case with these keys.
fn case(keys: &str) -> String {
    format!("[[case]]\nname = \"one\"\n{keys}\n")
}

/// The failures of the only trial of one case.
#[track_caller]
fn failures(sandbox: &Sandbox, program: &str, keys: &str) -> Vec<String> {
    let ran = eval(sandbox, &case(keys), &format!("{program} --json"));
    let failures: Vec<String> =
        serde_json::from_value(ran.json()["cases"][0]["trials"][0]["failures"].clone()).unwrap();
    ran.exits(i32::from(!failures.is_empty()));
    failures
}

/// A report with each time, which is the last cell of a row, made the same.
fn without_times(report: &str) -> String {
    let line = |line: &str| match line.rsplit_once(' ') {
        Some((row, time)) if row.contains('%') && time.ends_with('s') => {
            format!("{} TIME\n", row.trim_end())
        }
        _ => format!("{line}\n"),
    };
    report.lines().map(line).collect()
}
