//! A run's progress, on stderr: a live tree of its tasks on a terminal, and plain lines elsewhere.

mod lines;
mod tree;

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use console::Term;

use self::lines::Lines;
pub(super) use self::lines::{of_run, waits_for};
use self::tree::Tree;
use super::output;
use crate::conduct::{Conductor, Terms};
use crate::given::Given;
use crate::journal::History;
use crate::{Event, EventKind, RunId, Summary, TaskSummary};

const FRAME: Duration = Duration::from_millis(100);

pub(super) struct Progress {
    began: Instant,
    lines: Lines,
    tree: Option<Tree>,
    next_frame: Instant,
}

impl Progress {
    pub(super) fn new(given: &Given, terms: Terms, history: Option<&History>) -> Self {
        let is_live = std::io::stderr().is_terminal() && !console::is_dumb();
        let tree = is_live.then(|| Tree::new(given.flow(), &standing(given, terms, history)));
        let began = Instant::now();
        Self { began, lines: Lines::default(), tree, next_frame: began + FRAME }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub(super) fn observe(&mut self, event: &Event) {
        if let EventKind::PromptsLoaded { warnings, .. } = &event.kind {
            warnings.iter().for_each(|warning| output::warn(warning));
        }
        match &mut self.tree {
            Some(tree) if event.task().is_some() => tree.observe(event),
            _ => self.lines.describe(event).iter().for_each(|line| output::note(line)),
        }
    }

    pub(super) fn stopping(&mut self) {
        output::note("stopping the tasks; interrupt again to leave at once");
    }

    /// Draws the next frame when it is due. With no tree, that is never.
    pub(super) async fn animate(&mut self) {
        let Some(tree) = &self.tree else { return std::future::pending().await };
        tokio::time::sleep_until(self.next_frame.into()).await;
        self.next_frame = Instant::now() + FRAME;
        let (height, width) = Term::stderr().size();
        let beat = (self.elapsed().as_millis() / FRAME.as_millis()) as usize;
        output::show_live(&tree.rows(beat, width.into(), usize::from(height).saturating_sub(2)));
    }

    /// Leaves the whole tree, as the run left it.
    pub(super) fn finish(&mut self, summary: &Summary) {
        if let Some(tree) = &mut self.tree {
            tree.settle(&summary.tasks);
            output::note(&tree.rows(0, Term::stderr().size().1.into(), usize::MAX).join("\n"));
        }
    }
}

/// How the tasks stand before anything starts. A resume has no events for what had ended.
fn standing(given: &Given, terms: Terms, history: Option<&History>) -> Vec<TaskSummary> {
    // What is refused here is refused again when the run starts, and reported then.
    let sitting = Conductor::open(RunId::generate(), given, terms, history.cloned(), false);
    sitting.map(|sitting| sitting.scheduler().tasks()).unwrap_or_default()
}

/// `12ms`, `3.1s`, `2m 05s` or `1h 02m`.
pub(super) fn duration(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        1..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}
