//! The live tree: a row for each task and block, and under a task in a block, its open items.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use console::{Alignment, Style, measure_text_width, pad_str, truncate_str};
use preflow_core::coordinator::{Event, EventKind};
use preflow_core::flow::table::{Flow, NodeId};
use preflow_core::types::{State, TaskId, TaskSummary, wording};

use super::lines;
use crate::terminal::{labels, sanitize};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

/// The most items that are shown under one task.
const MAX_ITEMS: usize = 6;

/// The most characters that are kept of what a task last said.
const MAX_DETAIL_CHARS: usize = 400;

/// States, most urgent first. A task with many items shows the first that it has.
const BY_URGENCY: [State; 7] = {
    use State::{Done, Failed, Pending, Running, Skipped, Unreached, Waiting};
    [Running, Waiting, Failed, Pending, Done, Unreached, Skipped]
};

pub(super) struct Tree {
    flow: &'static Flow,
    /// Each task's items and rounds. A task outside any block has just the one.
    tasks: HashMap<String, BTreeMap<TaskId, TaskStatus>>,
}

struct TaskStatus {
    state: State,
    since: Option<SystemTime>,
    took: Duration,
    detail: String,
    /// The start of the line that a model is writing.
    line: String,
    /// When its `backoff` is over. The detail is then why it failed.
    retry_at: Option<SystemTime>,
}

struct Row {
    depth: usize,
    /// A block has none.
    state: Option<State>,
    name: String,
    time: String,
    detail: String,
}

impl Tree {
    pub(super) fn new(flow: &'static Flow, tasks: &[TaskSummary]) -> Self {
        let mut tree = Self { flow, tasks: HashMap::new() };
        tree.set_tasks(tasks);
        tree
    }

    /// Sets the state of each task from a summary.
    pub(super) fn set_tasks(&mut self, tasks: &[TaskSummary]) {
        for task in tasks {
            let status = self.status(&task.task);
            status.enter(task.state, SystemTime::now());
            let waiting = task.waiting.as_ref().map(labels::waits_for);
            status.set_detail(
                task.reason.as_deref().or(task.summary.as_deref()).or(waiting).unwrap_or(""),
            );
        }
    }

    pub(super) fn observe(&mut self, event: &Event) {
        let Some(status) = event.task().map(|task| self.status(task)) else { return };
        match &event.kind {
            EventKind::TaskStarted { attempt, retrying, .. } => {
                status.enter(State::Running, event.time);
                let retry =
                    retrying.as_ref().map(|cause| format!("attempt {attempt}, after: {cause}"));
                status.set_detail(&retry.unwrap_or_default());
            }
            EventKind::TaskOutput { text, .. } => {
                text.lines()
                    .rfind(|line| !line.trim().is_empty())
                    .inspect(|line| status.set_detail(line));
            }
            EventKind::TaskDelta { text, .. } => status.append(text),
            EventKind::ReportRefused { faults, .. } => status.set_detail(&lines::refused(faults)),
            EventKind::TaskWaiting { waiting, .. } => {
                status.enter(State::Waiting, event.time);
                status.set_detail(labels::waits_for(waiting));
            }
            EventKind::TaskBackoff { cause, seconds, .. } => {
                status.enter(State::Pending, event.time);
                status.set_detail(cause);
                let wait = Duration::try_from_secs_f64(*seconds).unwrap_or_default();
                status.retry_at = event.time.checked_add(wait);
            }
            EventKind::TaskFinished { state, reason, summary, .. } => {
                status.enter(*state, event.time);
                status.set_detail(reason.as_deref().or(summary.as_deref()).unwrap_or(""));
            }
            _ => {}
        }
    }

    fn status(&mut self, task: &TaskId) -> &mut TaskStatus {
        let iterations = self.tasks.entry(task.name().to_owned()).or_default();
        if !iterations.contains_key(task) {
            // Until its block opens, a task is listed without an item or round.
            let text = task.to_string();
            let is_placeholder = |id: &TaskId| {
                text.strip_prefix(&id.to_string()).is_some_and(|rest| rest.starts_with(['[', '#']))
            };
            let before = iterations.range(..task).next_back().map(|(id, _)| id.clone());
            before.filter(is_placeholder).and_then(|id| iterations.remove(&id));
        }
        iterations.entry(task.clone()).or_insert_with(|| TaskStatus {
            state: State::Pending,
            since: None,
            took: Duration::ZERO,
            detail: String::new(),
            line: String::new(),
            retry_at: None,
        })
    }

    /// The tree, cut to fit. Where it is too tall, ended tasks are hidden first, and then pending ones.
    pub(super) fn rows(&self, frame: usize, width: usize, height: usize) -> Vec<String> {
        let mut rows: Vec<_> =
            (0..self.flow.nodes.len() as NodeId).flat_map(|id| self.node(id)).collect();
        let hidden = rows.len().saturating_sub(height);
        if hidden > 0 {
            let mut excess = hidden + 1;
            let mut keep = |row: &Row, state| {
                let is_dropped = excess > 0 && row.state == Some(state);
                excess -= usize::from(is_dropped);
                !is_dropped
            };
            [State::Skipped, State::Unreached, State::Done]
                .into_iter()
                .for_each(|state| rows.retain(|row| keep(row, state)));
            rows.reverse();
            rows.retain(|row| keep(row, State::Pending));
            rows.reverse();
            rows.truncate(height.saturating_sub(1));
            rows.push(Row::label(0, format!("… and {} more", hidden + 1)));
        }
        let named = rows.iter().filter(|row| row.state.is_some());
        let column =
            named.map(|row| 2 * row.depth + measure_text_width(&row.name)).max().unwrap_or(0);
        let fit =
            |row: &Row| truncate_str(&row.text(frame, column), width.max(2) - 1, "…").into_owned();
        rows.iter().map(fit).collect()
    }

    fn node(&self, id: NodeId) -> Vec<Row> {
        let node = self.flow.node(id);
        let depth = self.flow.outwards(id).count() - 1;
        let Some(iterations) = self.tasks.get(node.name).filter(|_| node.task().is_some()) else {
            return vec![Row::label(depth, node.name.to_owned())];
        };
        match iterations.last_key_value() {
            // Of the rounds of a `repeat`, only the latest is shown.
            Some((task, status)) if task.item().is_none() => vec![status.row(depth, task)],
            _ => items(node.name, depth, iterations),
        }
    }
}

/// A row that counts the items of a task, and rows for some that are running, waiting, failed or
/// soon to be retried.
fn items(name: &str, depth: usize, iterations: &BTreeMap<TaskId, TaskStatus>) -> Vec<Row> {
    let with = |state| iterations.iter().filter(move |(_, status)| status.state == state);
    let counts = BY_URGENCY.map(|state| (state, with(state).count()));
    let counts: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 0).collect();
    let detail: Vec<_> = counts.iter().map(|(state, count)| format!("{count} {state}")).collect();
    let state = counts.first().map(|&(state, _)| state);
    let whole = Row { state, detail: detail.join(", "), ..Row::label(depth, name.to_owned()) };
    let retried = iterations.iter().filter(|(_, status)| status.retry_at.is_some());
    let open = BY_URGENCY[..3].iter().flat_map(|&state| with(state)).chain(retried).take(MAX_ITEMS);
    [whole].into_iter().chain(open.map(|(task, status)| status.row(depth + 1, task))).collect()
}

impl TaskStatus {
    fn enter(&mut self, state: State, time: SystemTime) {
        self.took = self.took_by(time);
        self.since = (state == State::Running).then_some(time);
        self.state = state;
        self.retry_at = None;
    }

    fn took_by(&self, time: SystemTime) -> Duration {
        self.took + self.since.and_then(|since| time.duration_since(since).ok()).unwrap_or_default()
    }

    fn set_detail(&mut self, detail: &str) {
        self.detail = sanitize::line(&wording::shorten(detail, MAX_DETAIL_CHARS));
        self.line.clear();
    }

    /// Shows the last line that a model has begun.
    fn append(&mut self, text: &str) {
        let text = std::mem::take(&mut self.line) + text;
        text.lines().rfind(|line| !line.trim().is_empty()).inspect(|line| self.set_detail(line));
        let unfinished = text.rsplit('\n').next().unwrap_or_default();
        self.line = unfinished.chars().take(MAX_DETAIL_CHARS).collect();
    }

    fn row(&self, depth: usize, task: &TaskId) -> Row {
        let took = Some(self.took_by(SystemTime::now())).filter(|took| !took.is_zero());
        let time = took.map(labels::duration).unwrap_or_default();
        let detail = match self.retry_at.map(|at| at.duration_since(SystemTime::now())) {
            Some(left) => lines::backoff(left.unwrap_or_default(), &self.detail),
            None => self.detail.clone(),
        };
        Row { depth, state: Some(self.state), name: task.to_string(), time, detail }
    }
}

impl Row {
    fn label(depth: usize, name: String) -> Self {
        Self { depth, state: None, name, time: String::new(), detail: String::new() }
    }

    fn text(&self, frame: usize, column: usize) -> String {
        let plain = Style::new().for_stderr();
        let dim = plain.clone().dim();
        let indent = "  ".repeat(self.depth + 1);
        let (mark, colour) = match self.state {
            None => return format!("{indent}{}", dim.apply_to(&self.name)),
            Some(State::Running) => (SPINNER[frame % SPINNER.len()], plain.cyan()),
            Some(State::Waiting) => ("?", plain.yellow()),
            Some(State::Done) => ("✓", plain.green()),
            Some(State::Skipped) => ("–", dim.clone()),
            Some(State::Failed) => ("✗", plain.red()),
            Some(State::Unreached) => ("○", plain.red().dim()),
            Some(_) => ("·", dim.clone()),
        };
        let name = pad_str(&self.name, column - 2 * self.depth, Alignment::Left, None);
        let rest = format!("{:>7}  {}", self.time, self.detail);
        format!("{indent}{} {name} {}", colour.apply_to(mark), dim.apply_to(rest.trim_end()))
    }
}
