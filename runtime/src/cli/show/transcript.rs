//! One task in full: each attempt with its request and replies, each question, and what came of it all.

use console::style;
use serde_json::Value;

use super::account::Task;
use super::overview::{date, spent, state};
use super::step::{Attempt, Request, Step, StepKind};
use crate::cli::inert;
use crate::cli::progress::duration;

pub(super) fn text(task: &Task) -> String {
    let summary = &task.summary;
    let name = inert::line(&summary.task.to_string());
    let mut text = format!("{}: {}\n", style(name).bold(), state(summary.state));
    text += &quote("reason", summary.reason.as_deref().unwrap_or_default());
    text += &quote("summary", summary.summary.as_deref().unwrap_or_default());
    if let (Some(key), Some(value)) = (&task.key, &task.value) {
        let value = match value.json() {
            Value::String(text) if !text.is_empty() => text.clone(),
            other => format!("{other:#}"),
        };
        text += &quote(&format!("value of {}", inert::line(key)), &value);
    }
    text += &quote("handoff", &task.handoff);
    text.extend(task.history.iter().map(step));
    text
}

fn step(step: &Step) -> String {
    let (what, details) = match &step.kind {
        StepKind::Attempt(attempt) => (heading(attempt), exchange(attempt)),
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
        StepKind::Forgotten => ("forgotten by --from".into(), String::new()),
    };
    format!("\n{}  {what}\n{details}", style(date(step.time)).dim())
}

fn heading(attempt: &Attempt) -> String {
    let spent = spent(attempt.usage).map(|spent| format!("; {spent}")).unwrap_or_default();
    let (number, took) = (attempt.attempt, duration(attempt.seconds));
    format!("attempt {number}: {} after {took}{spent}", state(attempt.state))
}

fn exchange(attempt: &Attempt) -> String {
    let mut text = String::new();
    if let Some(Request::Whole { contract, brief }) = &attempt.request {
        let mut request = contract.clone();
        crate::request::append(&mut request, brief);
        text += &quote("request", &request);
    }
    for reply in &attempt.replies {
        text += &quote("reply", &reply.text);
        text += &quote("refused for", &reply.faults.join("\n"));
    }
    text + &quote("reason", attempt.reason.as_deref().unwrap_or_default())
}

/// A text behind a bar, so that no line of it can pass for one of ours. An empty one is left out.
fn quote(label: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let mut quoted = format!("  {label}:\n");
    for line in inert::text(text).lines() {
        let gap = if line.is_empty() { "" } else { " " };
        quoted += &format!("  {}{gap}{line}\n", style("|").dim());
    }
    quoted
}
