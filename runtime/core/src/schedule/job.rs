//! Gathers what one attempt needs to know from the rest of the run.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{InstanceId, Progress, Scheduler, TaskResult};
use crate::flow::table::{Kind, NodeId, Path, Task};
use crate::types::{Failure, SharedValue, TaskId};

/// The most bytes of handoffs in one request.
const MAX_HANDOFF_BYTES: usize = 64 << 10;

/// All that one attempt needs beyond the flow and what the run was given. It can cross a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The task.
    pub id: TaskId,
    /// Its node in the flow.
    pub node: NodeId,
    /// Counts from 1, and across resumes.
    pub attempt: u32,
    /// By the position of each read.
    pub reads: Vec<Option<Arc<SharedValue>>>,
    /// What its `dir` holds.
    pub dir: Option<PathBuf>,
    /// What failed before an `always` task.
    pub failures: Vec<Failure>,
    /// Only an agent has one.
    #[serde(rename = "briefing")]
    pub agent_context: Option<Box<AgentContext>>,
}

/// What an agent is told beyond its values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AgentContext {
    /// The planner's note.
    pub note: Option<String>,
    /// Those of its ancestors, roots first.
    pub handoffs: Vec<(TaskId, String)>,
    /// Whether more distant handoffs were left out for their size.
    pub handoffs_cut: bool,
    /// What its earlier attempts left.
    pub progress: Progress,
}

impl Scheduler {
    /// What the attempt that has just been started needs.
    pub fn job(&self, instance: InstanceId) -> Job {
        let state = self.instance(instance);
        let task = self.node(instance).task().unwrap_or(&Task::RUST);
        let dir = |path: &Path| {
            let whole = self.read(state.scope, path.read)?;
            path.follow(whole.json())?.as_str().map(PathBuf::from)
        };
        Job {
            id: self.id(instance),
            node: state.node,
            attempt: state.attempts,
            reads: task.reads.iter().map(|&read| self.read(state.scope, read).cloned()).collect(),
            dir: task.dir.as_ref().and_then(dir),
            failures: self.upstream_failures(instance),
            agent_context: task.is_agent().then(|| Box::new(self.agent_context(instance))),
        }
    }

    fn agent_context(&self, instance: InstanceId) -> AgentContext {
        let handoff = |instance| Some(self.result(instance)?.done()?.handoff.as_str());
        let (mut nearest, mut bytes) = (Vec::new(), 0);
        let walk = self.notable_before(instance, |earlier| {
            let Some(text) = handoff(earlier) else { return ControlFlow::Continue(()) };
            bytes += text.len() + self.node(earlier).name.len();
            if bytes > MAX_HANDOFF_BYTES {
                return ControlFlow::Break(());
            }
            nearest.push((earlier, text));
            ControlFlow::Continue(())
        });
        nearest.sort_by_cached_key(|&(earlier, _)| self.sort_key(earlier));
        let state = self.instance(instance);
        AgentContext {
            note: self.plan.notes.get(&state.node).cloned(),
            handoffs: nearest
                .into_iter()
                .map(|(by, text)| (self.id(by), text.to_owned()))
                .collect(),
            handoffs_cut: walk.is_break(),
            progress: state.progress.as_deref().cloned().unwrap_or_default(),
        }
    }

    /// What an `always` task is told: each failure before it.
    pub(crate) fn upstream_failures(&self, instance: InstanceId) -> Vec<Failure> {
        let mut failures = Vec::new();
        if self.node(instance).task().is_some_and(|task| task.always) {
            let _ = self.notable_before(instance, |earlier| {
                if let Some(&TaskResult::Failed { ref cause, optional }) = self.result(earlier) {
                    let failure =
                        Failure { task: self.id(earlier), cause: cause.clone(), optional };
                    failures.push((self.sort_key(earlier), failure));
                }
                ControlFlow::Continue(())
            });
            failures.sort_by(|a, b| a.0.cmp(&b.0));
        }
        failures.into_iter().map(|(_, failure)| failure).collect()
    }

    /// Visits each ancestor that left a handoff or failed, nearest first. Earlier rounds count as
    /// ancestors, and other items do not.
    fn notable_before(
        &self,
        instance: InstanceId,
        mut visit: impl FnMut(InstanceId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if !self.instance(instance).after_notable {
            return ControlFlow::Continue(());
        }
        let mut seen = vec![false; self.flow.nodes.len()];
        let inside = |block: InstanceId| {
            let notable = self.blocks.get(&block).map(|block| &block.notable[..block.sorted]);
            notable.unwrap_or_default().iter().rev().copied()
        };
        for start in std::iter::successors(Some(instance), |&inner| {
            self.scope(self.instance(inner).scope).block
        }) {
            if matches!(self.node(start).kind, Kind::Repeat { .. }) {
                inside(start).try_for_each(&mut visit)?;
            }
            let mut frontier = VecDeque::from([start]);
            while let Some(later) = frontier.pop_front() {
                for &node in self.edges.before(self.instance(later).node) {
                    if std::mem::replace(&mut seen[node as usize], true) {
                        continue;
                    }
                    let earlier = self.member(self.instance(later).scope, node);
                    let is_notable = match self.result(earlier) {
                        Some(TaskResult::Done(done)) => !done.handoff.is_empty(),
                        result => matches!(result, Some(TaskResult::Failed { .. })),
                    };
                    is_notable
                        .then_some(earlier)
                        .into_iter()
                        .chain(inside(earlier))
                        .try_for_each(&mut visit)?;
                    if self.instance(earlier).after_notable {
                        frontier.push_back(earlier);
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// A key that sorts tasks roots first, whatever the timing of the run.
    pub(super) fn sort_key(&self, instance: InstanceId) -> Vec<(u32, u32)> {
        let outwards = std::iter::successors(Some(instance), |&inner| {
            self.scope(self.instance(inner).scope).block
        });
        let instances = outwards.map(|instance| self.instance(instance));
        let mut key: Vec<_> = instances
            .map(|state| {
                (self.scope(state.scope).iteration, self.edges.topo_position[state.node as usize])
            })
            .collect();
        key.reverse();
        key
    }
}
