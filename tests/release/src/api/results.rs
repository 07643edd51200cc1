//! What a run tells its host: events, summaries and errors.

use std::path::PathBuf;
use std::time::SystemTime;

use preflow::agent::{Request, Usage};
use preflow::{
    DryRun, DryTask, Edge, Error, Event, EventKind, ExclusionsDiffer, Failure, GraphDiff,
    PromptSource, RunId, State, Status, Summary, TaskId, TaskSummary, Wait,
};
use serde_json::{Map, Value};

/// Reads each kind of event.
pub fn event(event: Event) {
    let _: (SystemTime, Option<&TaskId>) = (event.time, event.task());
    match event.kind {
        EventKind::RunStarted { run, program, resumed, .. } => {
            let _: (RunId, String, bool) = (run, program, resumed);
        }
        EventKind::PromptsLoaded { source, overrides, warnings, .. } => {
            let _ = [source, PromptSource::Bundle, PromptSource::Remote, PromptSource::Fallback];
            let _: [Vec<String>; 2] = [overrides, warnings];
        }
        EventKind::GraphDiff(diff) => {
            let diff: GraphDiff = *diff;
            let _: [Vec<String>; 2] = [diff.tasks_only_in_flow, diff.tasks_only_in_queue];
            let edges: Vec<Edge> = [diff.edges_only_in_flow, diff.edges_only_in_queue].concat();
            let _: [&String; 2] = [&edges[0].task, &edges[0].after];
        }
        EventKind::ExclusionsDiffer(differ) => {
            let ExclusionsDiffer { left_out_by_flow, left_out_by_planner, .. } = *differ;
            let _: [Vec<String>; 2] = [left_out_by_flow, left_out_by_planner];
        }
        EventKind::TaskStarted { task, attempt, retrying, .. } => {
            let _: (TaskId, u32, Option<String>) = (task, attempt, retrying);
        }
        EventKind::TaskOutput { task, text, .. } => {
            let _: (TaskId, String) = (task, text);
        }
        EventKind::TaskWaiting { task, waiting, .. } => {
            let _: (TaskId, Wait) = (task, waiting);
        }
        EventKind::ReportRefused { task, faults, .. } => {
            let _: (TaskId, Vec<String>) = (task, faults);
        }
        EventKind::TaskFinished { task, state, attempts, reason, summary, usage, .. } => {
            let _: (TaskId, State, u32, Usage) = (task, state, attempts, usage);
            let _: [Option<String>; 2] = [reason, summary];
        }
        EventKind::RunFinished { status, reason, .. } => {
            let _: (Status, Option<String>) = (status, reason);
        }
        _ => {}
    }
}

/// Reads each kind of wait.
pub fn wait(wait: Wait) -> (Vec<String>, String, PathBuf) {
    match wait {
        Wait::Answer { questions, summary, .. } => (questions, summary, PathBuf::new()),
        Wait::Approval { text, .. } => (Vec::new(), text, PathBuf::new()),
        Wait::Reply { request, .. } => (Vec::new(), String::new(), request),
        _ => Default::default(),
    }
}

/// Reads a summary.
pub fn summary(summary: Summary) {
    let _: Option<&TaskSummary> = summary.task("a");
    let _: (RunId, Option<String>, Usage) = (summary.run, summary.reason, summary.usage);
    let _: Map<String, Value> = summary.values;
    let _ = [summary.status, Status::Done, Status::Failed, Status::Waiting, Status::Interrupted];
    for TaskSummary { task, state, attempts, reason, summary, waiting, .. } in summary.tasks {
        let _: (&str, [Option<u32>; 2], u32) = (task.name(), [task.item(), task.round()], attempts);
        let _: ([Option<String>; 2], Option<Wait>) = ([reason, summary], waiting);
        use State::{Done, Failed, Pending, Running, Skipped, Unreached, Waiting};
        let _ = [state, Pending, Running, Waiting, Done, Skipped, Failed, Unreached];
    }
}

/// Reads a dry run.
pub fn dry_run(run: DryRun) -> Vec<(TaskId, Option<Request>)> {
    let _: Vec<String> = run.dropped;
    run.tasks.into_iter().map(|DryTask { task, request, .. }| (task, request)).collect()
}

/// Reads a failure.
pub fn failure(Failure { task, cause, optional, .. }: Failure) -> (TaskId, String, bool) {
    (task, cause, optional)
}

/// Reads each kind of error.
pub fn error(error: Error) -> Option<String> {
    Some(match error {
        Error::Invalid(text) | Error::Broken(text) => text,
        Error::Store(text) | Error::Unreachable(text) => text,
        Error::NoAgent { task: text, .. } | Error::UnknownRun { run: text, .. } => text,
        Error::InUse { run, .. } => RunId::as_str(&run).to_owned(),
        Error::Unfinished(summary) => Summary::to_string(&summary),
        _ => return None,
    })
}
