//! Events as plain lines, for logs and pipes.

use std::collections::HashMap;
use std::time::SystemTime;

use super::duration;
use crate::cli::inert;
use crate::{Edge, Event, EventKind, PromptSource, TaskId, Wait, wording};

/// The most characters of one line. The events and `show` have the rest.
const LONGEST: usize = 400;

#[derive(Default)]
pub(super) struct Lines {
    started: HashMap<TaskId, SystemTime>,
}

impl Lines {
    pub(super) fn describe(&mut self, event: &Event) -> Vec<String> {
        let lines = match (&event.kind, event.task()) {
            (_, Some(task)) => {
                let lines = self.of_task(task, event).into_iter();
                lines.map(|line| format!("[{task}] {line}")).collect()
            }
            (kind, None) => of_run(kind),
        };
        lines.iter().map(|line| inert::line(&wording::shorten(line, LONGEST))).collect()
    }

    fn of_task(&mut self, task: &TaskId, event: &Event) -> Vec<String> {
        match &event.kind {
            EventKind::TaskStarted { attempt, retrying, .. } => {
                self.started.entry(task.clone()).or_insert(event.time);
                vec![match (attempt, retrying) {
                    (1, _) => "started".to_owned(),
                    (_, None) => format!("started attempt {attempt}"),
                    (_, Some(cause)) => format!("started attempt {attempt}, after: {cause}"),
                }]
            }
            EventKind::TaskOutput { text, .. } => {
                let said = text.lines().filter(|line| !line.trim().is_empty());
                said.map(|line| format!("| {line}")).collect()
            }
            EventKind::TaskWaiting { waiting, .. } => vec![waits_for(waiting).to_owned()],
            EventKind::ReportRefused { faults, .. } => vec![refused(faults)],
            EventKind::TaskFinished { state, reason, summary, .. } => {
                let took =
                    self.started.remove(task).and_then(|at| event.time.duration_since(at).ok());
                let took =
                    took.map(|took| format!(" after {}", duration(took))).unwrap_or_default();
                let why = reason.as_ref().or(summary.as_ref()).map(|why| format!(": {why}"));
                vec![format!("{state}{took}{}", why.unwrap_or_default())]
            }
            _ => Vec::new(),
        }
    }
}

pub(in crate::cli) fn waits_for(wait: &Wait) -> &'static str {
    match wait {
        Wait::Answer { .. } => "waiting for an answer",
        Wait::Approval { .. } => "waiting for approval",
        Wait::Reply { .. } => "waiting for a reply",
    }
}

pub(super) fn refused(faults: &[String]) -> String {
    format!("reply refused: {}", faults.join("; "))
}

pub(in crate::cli) fn of_run(kind: &EventKind) -> Vec<String> {
    match kind {
        EventKind::RunStarted { run, program, resumed } => {
            vec![format!("run {run} of {program} {}", if *resumed { "resumed" } else { "started" })]
        }
        EventKind::PromptsLoaded { source, overrides, .. } => {
            let source = match source {
                PromptSource::Bundle => None,
                PromptSource::Remote => Some("using the remote prompts".to_owned()),
                PromptSource::Fallback => Some("falling back to the embedded prompts".to_owned()),
            };
            source
                .into_iter()
                .chain(overrides.iter().map(|file| format!("override {file}")))
                .collect()
        }
        EventKind::GraphDiff(diff) => {
            let edges = |edges: &[Edge]| {
                Vec::from_iter(
                    edges.iter().map(|edge| format!("{} after {}", edge.task, edge.after)),
                )
            };
            listed([
                ("the planner queued what it was not offered:", &diff.tasks_only_in_queue),
                ("only the flow has the order", &edges(&diff.edges_only_in_flow)),
                ("only the planner has the order", &edges(&diff.edges_only_in_queue)),
            ])
        }
        EventKind::ExclusionsDiffer(differ) => listed([
            ("only the planner left out", &differ.left_out_by_planner),
            ("only the flow left out", &differ.left_out_by_flow),
        ]),
        _ => Vec::new(),
    }
}

fn listed<const N: usize>(lists: [(&str, &Vec<String>); N]) -> Vec<String> {
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    lists.map(|(what, names)| format!("{what} {}", wording::list(names))).collect()
}
