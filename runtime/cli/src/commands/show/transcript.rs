//! One task in full: each attempt with its request, tool calls and replies, each question, and its result.

use std::time::Duration;

use console::style;
use preflow_core::inspect::{Attempt, CallReport, Request, Step, StepKind, TaskReport};
use preflow_core::schedule::Tainted;
use preflow_core::types::{ToolCall, Wait};
use preflow_prompt::with_attachments_named;
use serde_json::{Map, Value};

use super::overview::{date, spent, state};
use crate::terminal::{labels, readable, sanitize};

pub(super) fn text(task: &TaskReport) -> String {
    let summary = &task.summary;
    let name = sanitize::line(&summary.task.to_string());
    let mut text = format!("{}: {}\n", style(name).bold(), state(summary.state));
    if let Some(CallReport { program, seconds, usage }) = &task.call {
        let spent = spent(*usage).map(|spent| format!("; {spent}")).unwrap_or_default();
        let work = format!("{} of work{spent}", labels::duration(*seconds));
        let work = if summary.attempts == 0 { "" } else { &work };
        text += &format!("  {}\n", sanitize::line(&labels::with_callee(Some(program), work)));
    }
    text += &quote("reason", summary.reason.as_deref().unwrap_or_default());
    text += &quote("summary", summary.summary.as_deref().unwrap_or_default());
    if let (Some(key), Some(value)) = (&task.key, &task.value) {
        text += &quote(&format!("value of {}", sanitize::line(key)), &written(value.json()));
    }
    text += &quote("handoff", &task.handoff);
    if let Some(Wait::Value { reads, faults, .. }) = &summary.waiting {
        text += &quote("its last answer was refused for", &faults.join("\n"));
        for (name, value) in reads.iter() {
            text += &quote(&format!("reads {}", sanitize::line(name)), &readable::text(value));
        }
    }
    text.extend(task.history.iter().map(|it| step(it, task.call.is_some())));
    text
}

fn written(value: &Value) -> String {
    match &*with_attachments_named(value) {
        Value::String(text) if !text.is_empty() => text.clone(),
        other => format!("{other:#}"),
    }
}

fn step(step: &Step, is_call: bool) -> String {
    let (what, details) = match &step.kind {
        StepKind::Attempt(attempt) => (heading(attempt, is_call), exchange(attempt)),
        StepKind::Asked { questions } => {
            ("asked".into(), quote("questions", &questions.join("\n")))
        }
        StepKind::Answered { answer } => ("answered".into(), quote("answer", answer)),
        StepKind::AskedApproval { text } => ("asked for approval".into(), quote("question", text)),
        StepKind::Approved { by_yes: true } => ("approved by --yes".into(), String::new()),
        StepKind::Approved { by_yes: false } => ("approved".into(), String::new()),
        StepKind::Rejected => ("rejected".into(), String::new()),
        StepKind::AskedReply { file } => {
            ("asked for a reply".into(), quote("file", &file.to_string_lossy()))
        }
        StepKind::AskedValue { question } => ("asked".into(), quote("question", question)),
        StepKind::AnsweredValue { value } => ("answered".into(), quote("answer", &written(value))),
        StepKind::Called { program, arguments, large_arguments, traits } => {
            let large =
                large_arguments.iter().map(|name| format!("{name} is too large to be kept"));
            let arguments = Vec::from_iter(pairs(arguments).chain(large)).join("\n");
            let traits = Vec::from_iter(pairs(traits)).join("\n");
            let details = quote("arguments", &arguments) + &quote("traits", &traits);
            (format!("called {}", sanitize::line(program)), details)
        }
        StepKind::Forgotten { by_call: false } => ("forgotten by --from".into(), String::new()),
        StepKind::Forgotten { by_call: true } => {
            ("forgotten, since its call began anew".into(), String::new())
        }
    };
    format!("\n{}  {what}\n{details}", style(date(step.time)).dim())
}

fn pairs(values: &Map<String, Value>) -> impl Iterator<Item = String> {
    let set = values.iter().filter(|(_, value)| !value.is_null());
    set.map(|(name, value)| format!("{name} = {}", with_attachments_named(value)))
}

/// All that an attempt at a call does is to detect the traits.
fn heading(attempt: &Attempt, is_call: bool) -> String {
    let spent = spent(attempt.usage).map(|spent| format!("; {spent}")).unwrap_or_default();
    let (number, took) = (attempt.attempt, labels::duration(attempt.seconds));
    let what = if is_call { "detecting its traits".into() } else { format!("attempt {number}") };
    let tainted = match attempt.tainted {
        None => "",
        Some(Tainted::Task) => "; tainted",
        Some(Tainted::Files) => "; tainted, with its files",
    };
    format!("{what}: {} after {took}{spent}{tainted}", state(attempt.state))
}

fn exchange(attempt: &Attempt) -> String {
    let mut text = String::new();
    if let Some(Request::Whole { contract, brief }) = &attempt.request {
        let mut request = contract.clone();
        preflow_core::protocol::append(&mut request, brief);
        text += &quote("request", &request);
    }
    text.extend(attempt.tool_calls.iter().map(tool_call));
    for reply in &attempt.replies {
        text += &quote("reply", &reply.text);
        text += &quote("refused for", &reply.faults.join("\n"));
    }
    text + &quote("reason", attempt.reason.as_deref().unwrap_or_default())
}

fn tool_call(call: &ToolCall) -> String {
    let (name, took) = (
        sanitize::line(&call.name),
        labels::duration(Duration::try_from_secs_f64(call.seconds).unwrap_or_default()),
    );
    let outcome =
        if call.failed { format!("failed after {took}") } else { format!("gave, after {took}") };
    let result = if call.result.is_empty() { "(nothing)" } else { &call.result };
    quote(&format!("called {name} with"), &written(&call.arguments))
        + &quote(&format!("{name} {outcome}"), result)
}

/// Prefixes each line with a bar, so that it cannot imitate preflow's own output. Empty text is left out.
fn quote(label: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let mut quoted = format!("  {label}:\n");
    for line in sanitize::text(text).lines() {
        let gap = if line.is_empty() { "" } else { " " };
        quoted += &format!("  {}{gap}{line}\n", style("|").dim());
    }
    quoted
}
