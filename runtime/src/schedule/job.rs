//! Gathers what one attempt needs to know from the rest of the run.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Ending, Failure, Progress, Scheduler, Ticket};
use crate::TaskId;
use crate::data::Datum;
use crate::table::{Kind, NodeId, Path, Task};

/// The most bytes of handoffs in one request.
const HANDOFF_BYTES: usize = 64 << 10;

/// All that one attempt needs beyond the flow and what the run was given. It can cross a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub id: TaskId,
    pub node: NodeId,
    pub attempt: u32,
    /// By the position of each read.
    pub reads: Vec<Option<Arc<Datum>>>,
    /// What its `dir` holds.
    pub dir: Option<PathBuf>,
    /// What failed before an `always` task.
    pub failures: Vec<Failure>,
    /// Only an agent has one.
    pub briefing: Option<Box<Briefing>>,
}

/// What an agent is told beyond its values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Briefing {
    /// The planner's note.
    pub note: Option<String>,
    /// Those of its ancestors, roots first.
    pub handoffs: Vec<(TaskId, String)>,
    /// Whether more distant handoffs were left out for their size.
    pub handoffs_cut: bool,
    pub progress: Progress,
}

impl Scheduler {
    /// What the attempt that has just been started needs.
    pub fn job(&self, ticket: Ticket) -> Job {
        let cell = self.cell(ticket);
        let task = self.node(ticket).task().unwrap_or(&Task::RUST);
        let dir = |path: &Path| {
            let whole = self.read(cell.scope, path.read)?;
            path.follow(whole.json())?.as_str().map(PathBuf::from)
        };
        Job {
            id: self.id(ticket),
            node: cell.node,
            attempt: cell.attempts,
            reads: task.reads.iter().map(|&read| self.read(cell.scope, read).cloned()).collect(),
            dir: task.dir.as_ref().and_then(dir),
            failures: self.told(ticket),
            briefing: task.is_agent().then(|| Box::new(self.briefing(ticket))),
        }
    }

    fn briefing(&self, ticket: Ticket) -> Briefing {
        let handoff = |ticket| Some(self.ending(ticket)?.done()?.handoff.as_str());
        let (mut nearest, mut bytes) = (Vec::new(), 0);
        let walk = self.news_before(ticket, |earlier| {
            let Some(text) = handoff(earlier) else { return ControlFlow::Continue(()) };
            bytes += text.len() + self.node(earlier).name.len();
            if bytes > HANDOFF_BYTES {
                return ControlFlow::Break(());
            }
            nearest.push((earlier, text));
            ControlFlow::Continue(())
        });
        nearest.sort_by_cached_key(|&(earlier, _)| self.turn(earlier));
        let cell = self.cell(ticket);
        Briefing {
            note: self.plan.notes.get(&cell.node).cloned(),
            handoffs: nearest
                .into_iter()
                .map(|(by, text)| (self.id(by), text.to_owned()))
                .collect(),
            handoffs_cut: walk.is_break(),
            progress: cell.progress.as_deref().cloned().unwrap_or_default(),
        }
    }

    /// What an `always` task is told: each failure before it.
    pub(crate) fn told(&self, ticket: Ticket) -> Vec<Failure> {
        let mut failures = Vec::new();
        if self.node(ticket).task().is_some_and(|task| task.always) {
            let _ = self.news_before(ticket, |earlier| {
                if let Some(&Ending::Failed { ref cause, optional }) = self.ending(earlier) {
                    let failure =
                        Failure { task: self.id(earlier), cause: cause.clone(), optional };
                    failures.push((self.turn(earlier), failure));
                }
                ControlFlow::Continue(())
            });
            failures.sort_by(|a, b| a.0.cmp(&b.0));
        }
        failures.into_iter().map(|(_, failure)| failure).collect()
    }

    /// Visits each ancestor that left a handoff or failed, nearest first. Earlier rounds count as
    /// ancestors, and other items do not.
    fn news_before(
        &self,
        ticket: Ticket,
        mut visit: impl FnMut(Ticket) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if !self.cell(ticket).behind_news {
            return ControlFlow::Continue(());
        }
        let mut seen = vec![false; self.flow.nodes.len()];
        let inside = |block: Ticket| {
            let news = self.blocks.get(&block).map(|block| &block.news[..block.settled]);
            news.unwrap_or_default().iter().rev().copied()
        };
        for start in std::iter::successors(Some(ticket), |&t| self.scope(self.cell(t).scope).block)
        {
            if matches!(self.node(start).kind, Kind::Repeat { .. }) {
                inside(start).try_for_each(&mut visit)?;
            }
            let mut frontier = VecDeque::from([start]);
            while let Some(later) = frontier.pop_front() {
                for &node in self.edges.before(self.cell(later).node) {
                    if std::mem::replace(&mut seen[node as usize], true) {
                        continue;
                    }
                    let earlier = self.member(self.cell(later).scope, node);
                    let is_news = match self.ending(earlier) {
                        Some(Ending::Done(done)) => !done.handoff.is_empty(),
                        ending => matches!(ending, Some(Ending::Failed { .. })),
                    };
                    is_news
                        .then_some(earlier)
                        .into_iter()
                        .chain(inside(earlier))
                        .try_for_each(&mut visit)?;
                    if self.cell(earlier).behind_news {
                        frontier.push_back(earlier);
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// A key that sorts tasks roots first, whatever the timing of the run.
    pub(super) fn turn(&self, ticket: Ticket) -> Vec<(u32, u32)> {
        let outwards =
            std::iter::successors(Some(ticket), |&t| self.scope(self.cell(t).scope).block);
        let cells = outwards.map(|ticket| self.cell(ticket));
        let mut key: Vec<_> = cells
            .map(|cell| (self.scope(cell.scope).pass, self.edges.turn[cell.node as usize]))
            .collect();
        key.reverse();
        key
    }
}
