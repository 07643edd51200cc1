//! The live tree: a row for each task and block, and under a task in a block, its open items.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use console::{Alignment, Style, measure_text_width, pad_str, truncate_str};

use super::{duration, lines};
use crate::cli::inert;
use crate::table::{Flow, NodeId};
use crate::{Event, EventKind, State, TaskId, TaskSummary, wording};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

/// The most items that are shown under one task.
const ITEMS: usize = 6;

/// States by how much they call for the eye. A task with many items shows the first that it has.
const BY_URGENCY: [State; 7] = {
    use State::{Done, Failed, Pending, Running, Skipped, Unreached, Waiting};
    [Running, Waiting, Failed, Pending, Done, Unreached, Skipped]
};

pub(super) struct Tree {
    flow: &'static Flow,
    /// Each task's items and rounds. A task outside any block has just the one.
    tasks: HashMap<String, BTreeMap<TaskId, Standing>>,
}

struct Standing {
    state: State,
    since: Option<SystemTime>,
    took: Duration,
    detail: String,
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
        tree.settle(tasks);
        tree
    }

    /// Takes the run's own word for how its tasks stand.
    pub(super) fn settle(&mut self, tasks: &[TaskSummary]) {
        for task in tasks {
            let standing = self.standing(&task.task);
            standing.enter(task.state, SystemTime::now());
            let waiting = task.waiting.as_ref().map(lines::waits_for);
            standing
                .say(task.reason.as_deref().or(task.summary.as_deref()).or(waiting).unwrap_or(""));
        }
    }

    pub(super) fn observe(&mut self, event: &Event) {
        let Some(standing) = event.task().map(|task| self.standing(task)) else { return };
        match &event.kind {
            EventKind::TaskStarted { attempt, retrying, .. } => {
                standing.enter(State::Running, event.time);
                let retry =
                    retrying.as_ref().map(|cause| format!("attempt {attempt}, after: {cause}"));
                standing.say(&retry.unwrap_or_default());
            }
            EventKind::TaskOutput { text, .. } => {
                text.lines()
                    .rfind(|line| !line.trim().is_empty())
                    .inspect(|line| standing.say(line));
            }
            EventKind::ReportRefused { faults, .. } => standing.say(&lines::refused(faults)),
            EventKind::TaskWaiting { waiting, .. } => {
                standing.enter(State::Waiting, event.time);
                standing.say(lines::waits_for(waiting));
            }
            EventKind::TaskFinished { state, reason, summary, .. } => {
                standing.enter(*state, event.time);
                standing.say(reason.as_deref().or(summary.as_deref()).unwrap_or(""));
            }
            _ => {}
        }
    }

    fn standing(&mut self, task: &TaskId) -> &mut Standing {
        let passes = self.tasks.entry(task.name().to_owned()).or_default();
        if !passes.contains_key(task) {
            // Until its block opens, a task is listed without an item or round.
            let text = task.to_string();
            let stands_for = |id: &TaskId| {
                text.strip_prefix(&id.to_string()).is_some_and(|rest| rest.starts_with(['[', '#']))
            };
            let before = passes.range(..task).next_back().map(|(id, _)| id.clone());
            before.filter(stands_for).and_then(|id| passes.remove(&id));
        }
        passes.entry(task.clone()).or_insert_with(|| Standing {
            state: State::Pending,
            since: None,
            took: Duration::ZERO,
            detail: String::new(),
        })
    }

    /// The tree, cut to fit. Where it is too tall, what has ended goes first, and then what is to come.
    pub(super) fn rows(&self, beat: usize, width: usize, height: usize) -> Vec<String> {
        let mut rows: Vec<_> =
            (0..self.flow.nodes.len() as NodeId).flat_map(|id| self.node(id)).collect();
        let hidden = rows.len().saturating_sub(height);
        if hidden > 0 {
            let mut excess = hidden + 1;
            let mut spare = |row: &Row, state| {
                let goes = excess > 0 && row.state == Some(state);
                excess -= usize::from(goes);
                !goes
            };
            [State::Skipped, State::Unreached, State::Done]
                .into_iter()
                .for_each(|state| rows.retain(|row| spare(row, state)));
            rows.reverse();
            rows.retain(|row| spare(row, State::Pending));
            rows.reverse();
            rows.truncate(height.saturating_sub(1));
            rows.push(Row::label(0, format!("… and {} more", hidden + 1)));
        }
        let named = rows.iter().filter(|row| row.state.is_some());
        let column =
            named.map(|row| 2 * row.depth + measure_text_width(&row.name)).max().unwrap_or(0);
        let fit =
            |row: &Row| truncate_str(&row.text(beat, column), width.max(2) - 1, "…").into_owned();
        rows.iter().map(fit).collect()
    }

    fn node(&self, id: NodeId) -> Vec<Row> {
        let node = self.flow.node(id);
        let depth = self.flow.outwards(id).count() - 1;
        let Some(passes) = self.tasks.get(node.name).filter(|_| node.task().is_some()) else {
            return vec![Row::label(depth, node.name.to_owned())];
        };
        match passes.last_key_value() {
            // Of the rounds of a `repeat`, only the latest is news.
            Some((task, standing)) if task.item().is_none() => vec![standing.row(depth, task)],
            _ => items(node.name, depth, passes),
        }
    }
}

/// A row that counts the items of a task, and rows for some of those that call for the eye.
fn items(name: &str, depth: usize, passes: &BTreeMap<TaskId, Standing>) -> Vec<Row> {
    let with = |state| passes.iter().filter(move |(_, standing)| standing.state == state);
    let counts = BY_URGENCY.map(|state| (state, with(state).count()));
    let counts: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 0).collect();
    let detail: Vec<_> = counts.iter().map(|(state, count)| format!("{count} {state}")).collect();
    let state = counts.first().map(|&(state, _)| state);
    let whole = Row { state, detail: detail.join(", "), ..Row::label(depth, name.to_owned()) };
    let open = BY_URGENCY[..3].iter().flat_map(|&state| with(state)).take(ITEMS);
    [whole].into_iter().chain(open.map(|(task, standing)| standing.row(depth + 1, task))).collect()
}

impl Standing {
    fn enter(&mut self, state: State, time: SystemTime) {
        self.took = self.took_by(time);
        self.since = (state == State::Running).then_some(time);
        self.state = state;
    }

    fn took_by(&self, time: SystemTime) -> Duration {
        self.took + self.since.and_then(|since| time.duration_since(since).ok()).unwrap_or_default()
    }

    fn say(&mut self, detail: &str) {
        self.detail = inert::line(&wording::shorten(detail, 400));
    }

    fn row(&self, depth: usize, task: &TaskId) -> Row {
        let took = Some(self.took_by(SystemTime::now())).filter(|took| !took.is_zero());
        let (time, detail) = (took.map(duration).unwrap_or_default(), self.detail.clone());
        Row { depth, state: Some(self.state), name: task.to_string(), time, detail }
    }
}

impl Row {
    fn label(depth: usize, name: String) -> Self {
        Self { depth, state: None, name, time: String::new(), detail: String::new() }
    }

    fn text(&self, beat: usize, column: usize) -> String {
        let plain = Style::new().for_stderr();
        let dim = plain.clone().dim();
        let indent = "  ".repeat(self.depth + 1);
        let (mark, colour) = match self.state {
            None => return format!("{indent}{}", dim.apply_to(&self.name)),
            Some(State::Pending) => ("·", dim.clone()),
            Some(State::Running) => (SPINNER[beat % SPINNER.len()], plain.cyan()),
            Some(State::Waiting) => ("?", plain.yellow()),
            Some(State::Done) => ("✓", plain.green()),
            Some(State::Skipped) => ("–", dim.clone()),
            Some(State::Failed) => ("✗", plain.red()),
            Some(State::Unreached) => ("○", plain.red().dim()),
        };
        let name = pad_str(&self.name, column - 2 * self.depth, Alignment::Left, None);
        let rest = format!("{:>7}  {}", self.time, self.detail);
        format!("{indent}{} {name} {}", colour.apply_to(mark), dim.apply_to(rest.trim_end()))
    }
}
