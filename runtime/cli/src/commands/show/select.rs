//! Narrows a report to the task that a person named.

use preflow_core::inspect::{RunReport, TaskReport};
use preflow_core::types::{TaskId, wording};

use crate::failure::Failure;

/// A bare name keeps every item and round of its task, and a call keeps its own tasks.
pub(super) fn keep_only(report: &mut RunReport, wanted: &TaskId) -> Result<(), Failure> {
    let is_selected = |task: &TaskReport| {
        let id = &task.summary.task;
        selects(wanted, id) || id.callers().any(|call| selects(wanted, call))
    };
    if !report.tasks.iter().chain(&report.forgotten).any(is_selected) {
        return Err(Failure::usage(why_not(report, wanted)));
    }
    report.tasks.retain(is_selected);
    report.forgotten.retain(is_selected);
    Ok(())
}

pub(super) fn selects(wanted: &TaskId, id: &TaskId) -> bool {
    let is_same_call = match (wanted.caller(), id.caller()) {
        (Some(wanted), Some(call)) => selects(wanted, call),
        (wanted, call) => wanted.is_none() && call.is_none(),
    };
    is_same_call
        && match wanted.iterations() {
            [] => id.name() == wanted.name().replace('_', "-"),
            _ => id.clone().within(None).matches(&wanted.clone().within(None)),
        }
}

fn why_not(report: &RunReport, wanted: &TaskId) -> String {
    let path = wanted.path().replace('_', "-");
    let ids = report.tasks.iter().map(|task| &task.summary.task);
    let same_path = Vec::from_iter(ids.filter(|id| id.path() == path));
    if !same_path.is_empty() {
        return format!("the run has no `{wanted}`; it has {}", wording::list(same_path));
    }
    let paths = Vec::from_iter(report.outline.all_tasks().into_iter().map(|task| &*task.name));
    match paths.contains(&&*path) {
        true => format!("the run has no `{wanted}`: its call has not begun"),
        false => wording::unknown_task(&wanted.path(), &paths),
    }
}
