//! The outcome of a run: its result on stdout, and on stderr why it stopped and how to go on.

use std::collections::HashSet;
use std::time::Duration;

use console::style;
use preflow_core::flow::table::{Flow, Kind, Origin, SlotId, Task};
use preflow_core::types::{State, Status, Summary, TaskSummary, Wait};
use preflow_engine::sys::platform::quote;
use serde_json::{Map, Value};

use super::ask::to_see_attachments;
use super::sample_answers::sample_answers;
use crate::failure::CommandResult;
use crate::terminal::{labels, output, sanitize};

/// How many failed or waiting tasks are listed.
const MAX_LISTED: usize = 10;

pub(super) fn report(
    flow: &'static Flow,
    summary: &Summary,
    took: Duration,
    json: bool,
) -> CommandResult {
    let printed = match result(flow, summary) {
        _ if json => output::print_json(summary),
        Some(Value::String(text)) => output::print(&sanitize::text(&text)),
        Some(value) => output::print_json(&value),
        None => Ok(()),
    };
    output::note(&summary_line(summary, took));
    match summary.status {
        Status::Done => {}
        Status::Failed => explain_failure(flow, summary),
        Status::Waiting => {
            // An `always` task asks about these, and a person should see them before answering.
            list_failures(summary);
            explain_waits(flow, summary);
        }
        _ => output::note(&format!("to go on: {}", resume(summary, ""))),
    }
    printed.map(|()| summary.status.into())
}

/// What the program returns. Without `returns`, the sink's value, and with no sink either, the values that
/// no task reads. A sink's summary stands in for its value.
fn result(flow: &'static Flow, summary: &Summary) -> Option<Value> {
    let value = |key: SlotId| summary.values.get(flow.slot(key).name).cloned();
    let gives_result =
        |task: &Task| task.sink && flow.returns.is_none_or(|key| task.owns == Some(key));
    if let Some((id, sink)) = flow.tasks().find(|(_, task)| gives_result(task)) {
        let value = sink.owns.and_then(value);
        return value.or_else(|| Some(summary.task(flow.node(id).name)?.summary.clone()?.into()));
    }
    if matches!(summary.status, Status::Waiting | Status::Interrupted) {
        return None;
    }
    if let Some(key) = flow.returns {
        return value(key);
    }
    let mut unread = unread(flow, summary);
    match unread.len() {
        0 | 1 => unread.values_mut().next().map(Value::take),
        _ => Some(unread.into()),
    }
}

fn unread(flow: &'static Flow, summary: &Summary) -> Map<String, Value> {
    let mut read = HashSet::new();
    for node in flow.nodes {
        match &node.kind {
            // A fallback reads the key that it owns, and that is no use of it.
            Kind::Task(task) => {
                read.extend(
                    task.reads.iter().map(|read| read.slot()).filter(|&key| Some(key) != task.owns),
                );
            }
            Kind::For { list, .. } => read.extend([list.read.slot()]),
            Kind::Repeat { .. } => {}
        }
    }
    (0..)
        .zip(flow.slots)
        .filter(|(id, slot)| {
            slot.origin == Origin::Key && slot.scope.is_none() && !read.contains(id)
        })
        .filter_map(|(_, slot)| {
            Some((slot.name.to_owned(), summary.values.get(slot.name)?.clone()))
        })
        .collect()
}

/// `run 4k2 done in 3.1s: 4 done, 1 skipped; 12000 tokens`.
fn summary_line(summary: &Summary, took: Duration) -> String {
    use State::{Done, Failed, Pending, Skipped, Unreached, Waiting};
    let counts =
        [Done, Skipped, Failed, Unreached, Waiting, Pending].into_iter().filter_map(|state| {
            let count = tasks(summary, state).count();
            (count > 0).then(|| format!("{count} {state}"))
        });
    let mut facts = vec![counts.collect::<Vec<_>>().join(", ")];
    let tokens = summary.usage.total_tokens();
    facts.extend((tokens > 0).then(|| format!("{tokens} tokens")));
    facts.extend(summary.usage.cost.map(|cost| format!("cost {cost:.4}")));
    let status = style(summary.status).for_stderr().bold();
    let status = match summary.status {
        Status::Done => status.green(),
        Status::Failed => status.red(),
        _ => status.yellow(),
    };
    format!("run {} {status} after {}: {}", summary.run, labels::duration(took), facts.join("; "))
}

fn tasks(summary: &Summary, state: State) -> impl Iterator<Item = &TaskSummary> {
    summary.tasks.iter().filter(move |task| task.state == state)
}

fn list_failures(summary: &Summary) {
    for task in summary.failures().take(MAX_LISTED) {
        output::note(&entry(task, task.reason.as_deref().unwrap_or_default()));
    }
}

fn explain_failure(flow: &'static Flow, summary: &Summary) {
    list_failures(summary);
    output::note(&match &summary.reason {
        Some(budget) => {
            let command = resume(summary, "");
            format!(
                "  {budget}\nto go on, add a higher --max-tokens, --max-cost or --max-time to: {command}"
            )
        }
        None => retry_advice(flow, summary),
    });
}

/// A plain resume tries failed tasks again. A block that failed by itself would only fail the same way.
fn retry_advice(flow: &'static Flow, summary: &Summary) -> String {
    let as_block = |failed: &TaskSummary| {
        let (flow, prefix) = match failed.task.caller().map(|call| call.path()) {
            Some(call) => (flow.find_task(&call).ok()?.task.call?.flow(), format!("{call}/")),
            None => (flow, String::new()),
        };
        let mut blocks = (0..).zip(flow.nodes).filter(|(_, node)| node.task().is_none());
        let (id, block) = blocks.find(|(_, block)| block.name == failed.task.name())?;
        let first = flow.tasks_in(id).first().map(|&first| prefix + flow.node(first).name);
        Some((&block.kind, first))
    };
    match summary.failures().find_map(as_block) {
        None => format!("to try again: {}", resume(summary, "")),
        Some((Kind::Repeat { .. }, Some(first))) => {
            format!("to start the rounds again: {}", resume(summary, &format!(" --from {first}")))
        }
        _ => "to go on, give a shorter list: in a new run, or with --from the task that made it"
            .into(),
    }
}

fn explain_waits(flow: &'static Flow, summary: &Summary) {
    for task in tasks(summary, State::Waiting).take(MAX_LISTED) {
        let id = task.task.to_string();
        let command = |label, option, rest: &str| {
            let word = quote(&id) + rest;
            format!("    to {label}: {}", resume(summary, &format!(" --{option} {word}")))
        };
        let (asked, mut commands) = match &task.waiting {
            Some(Wait::Approval { text, .. }) => (
                text.clone(),
                vec![command("approve", "approve", ""), command("reject", "reject", "")],
            ),
            Some(Wait::Answer { questions, .. }) => {
                (questions.join("\n"), vec![command("answer", "answer", "='YOUR ANSWER'")])
            }
            Some(Wait::Reply { request, .. }) => (
                format!("give {} to an assistant, and save its reply", request.display()),
                vec![command("go on", "reply", "=FILE")],
            ),
            Some(Wait::Value { question, reads, optional, faults, .. }) => {
                let show = output::command_for_run("show", &summary.run);
                let see = format!("    to see what it reads: {show} {}", quote(&id));
                let answer =
                    |text: String| command("answer", "answer", &format!("={}", quote(&text)));
                let mut commands = Vec::from_iter((!reads.is_empty()).then_some(see));
                commands.extend(sample_answers(flow, &task.task).into_iter().map(answer));
                commands.extend(optional.then(|| command("skip it", "reject", "")));
                commands.push(format!("    to be asked on a terminal: {}", resume(summary, "")));
                (labels::with_refusal(question, faults), commands)
            }
            _ => continue,
        };
        let save = |wait| to_see_attachments(flow, &summary.run, &task.task, wait);
        if let Some(save) = task.waiting.as_ref().and_then(save) {
            commands.insert(0, format!("    to see its attachments: {save}"));
        }
        output::note(&format!("{}\n{}", entry(task, &asked), commands.join("\n")));
    }
}

/// Indented throughout, so that an agent's text cannot imitate preflow's own output.
fn entry(task: &TaskSummary, text: &str) -> String {
    let text = sanitize::text(text.trim()).replace('\n', "\n  | ");
    format!("  {}: {text}", style(&task.task).for_stderr().bold())
}

fn resume(summary: &Summary, options: &str) -> String {
    output::command_for_run("resume", &summary.run) + options
}
