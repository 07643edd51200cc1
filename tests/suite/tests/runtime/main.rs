//! What a run does, through the library, with scripted agents and on virtual time.

mod blocks;
mod graph;
mod handle;
mod lean_requests;
mod planner;
mod preflight;
mod replies;
mod requests;
mod rust_tasks;
mod schemas;
mod script;
mod variants;

use preflow::{Event, Run, Signature, Summary};

/// Reads a run to its end.
async fn watch<S: Signature>(mut run: Run<S>) -> (Vec<Event>, Summary) {
    let mut events = Vec::new();
    while let Some(event) = run.next_event().await {
        events.push(event);
    }
    (events, run.summary().await.unwrap())
}

/// Each task and its state, as in `draft:done`.
fn states(summary: &Summary) -> String {
    let states: Vec<_> =
        summary.tasks.iter().map(|task| format!("{}:{}", task.task, task.state)).collect();
    states.join(" ")
}

fn reason<'a>(summary: &'a Summary, task: &str) -> &'a str {
    summary.task(task).and_then(|task| task.reason.as_deref()).unwrap_or_default()
}

/// The events of one kind, as JSON without their times.
fn named(events: &[Event], name: &str) -> Vec<serde_json::Value> {
    let mut all: Vec<_> = events.iter().map(|event| serde_json::json!(event)).collect();
    all.retain_mut(|event| {
        event.as_object_mut().unwrap().remove("time").is_some() && event["event"] == name
    });
    all
}
