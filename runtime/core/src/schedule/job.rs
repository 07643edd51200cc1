//! Gathers what one attempt needs to know from the rest of the run.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ancestors::Trace;
use super::{Failures, InstanceId, Progress, Scheduler};
use crate::flow::table::{NodeId, Path, Task};
use crate::types::{SharedValue, TaskId};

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
    pub failures: Failures,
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
        let dir = |path: &Path| self.follow(state.scope, path)?.as_str().map(PathBuf::from);
        Job {
            id: self.id(instance),
            node: state.node,
            attempt: state.attempts,
            reads: self.reads(instance, task),
            dir: task.dir.as_ref().and_then(dir),
            failures: self.upstream_failures(instance),
            agent_context: task.is_agent().then(|| Box::new(self.agent_context(instance))),
        }
    }

    fn agent_context(&self, instance: InstanceId) -> AgentContext {
        let handoff = |instance| Some(self.result(instance)?.done()?.handoff.as_str());
        let (mut nearest, mut bytes) = (Vec::new(), 0);
        let walk = self.visit_ancestors(instance, Trace::Handoff, |earlier| {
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
}
