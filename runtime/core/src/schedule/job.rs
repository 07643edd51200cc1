//! Gathers what one attempt needs to know from the rest of the run.

use std::any::Any;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::activation::Activation;
use super::ancestors::Trace;
use super::calls::within;
use super::{EarlierAnswer, Failures, InstanceId, Progress, Scheduler};
use crate::flow::Resolved;
use crate::flow::table::{NodeId, Task};
use crate::types::{Attachments, SharedValue, TaskId};

/// The most bytes of handoffs in one request.
const MAX_HANDOFF_BYTES: usize = 64 << 10;

/// All that one attempt needs beyond the flow and what the run was given. It can cross a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The task.
    pub id: TaskId,
    /// Its node in its own flow.
    pub node: NodeId,
    /// The call that it is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Arc<CallEnv>>,
    /// Counts from 1, and across resumes.
    pub attempt: u32,
    /// By the position of each read. For an `ask`, the answer that is to be checked follows.
    pub reads: Vec<Option<Arc<SharedValue>>>,
    /// What its `dir` holds.
    pub dir: Option<PathBuf>,
    /// What failed before an `always` task.
    pub failures: Failures,
    /// Whether a stranger's text has reached it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tainted: bool,
    /// Only an agent has one.
    #[serde(rename = "briefing")]
    pub agent_context: Option<Box<AgentContext>>,
}

/// What all the attempts inside one call share.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallEnv {
    /// The calls that lead to it from the run's own flow, each a node of the flow before.
    pub route: Vec<NodeId>,
    /// The callee's inputs, traits and flags by slot, with a placeholder for each secret.
    pub globals: Vec<Option<Arc<SharedValue>>>,
    /// The folder that the calls have named. A relative one starts at the run's.
    pub dir: Option<PathBuf>,
    /// In a dry run, which of its tasks cannot run. That does not follow from arguments which are made up.
    #[serde(skip)]
    pub resolved: Option<Resolved>,
    /// For the driver, so that it prepares the callee once and not for each attempt.
    #[serde(skip)]
    pub prepared: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl CallEnv {
    pub(super) fn new(
        route: Vec<NodeId>,
        globals: Vec<Option<Arc<SharedValue>>>,
        dir: Option<PathBuf>,
    ) -> Self {
        Self { route, globals, dir, resolved: None, prepared: OnceLock::new() }
    }
}

impl Job {
    /// The attachments that it reads, and those among the arguments of its call.
    pub fn attachments(&self) -> Attachments {
        let globals = self.call.iter().flat_map(|call| &call.globals);
        Attachments::of(self.reads.iter().chain(globals).flatten().map(|value| value.json()))
    }

    /// Its folder, if it or a call around it names one.
    pub fn named_dir(&self) -> Option<PathBuf> {
        within(self.call.as_ref().and_then(|call| call.dir.as_deref()), self.dir.clone())
    }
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
    /// What a person has answered it in earlier rounds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_answers: Vec<EarlierAnswer>,
    /// What its earlier attempts left.
    pub progress: Progress,
}

impl Scheduler {
    /// What the attempt that has just been started needs.
    pub fn job(&self, instance: InstanceId) -> Job {
        let state = self.instance(instance);
        let task = self.node(instance).task().unwrap_or(&Task::RUST);
        let mut reads = self.reads(instance, task);
        reads.extend(task.ask.and_then(|_| self.answer_to_check(instance, task)).map(Some));
        Job {
            id: self.id(instance),
            node: state.node,
            call: self.call_env(instance, task),
            attempt: state.attempts,
            reads,
            dir: self.own_dir(instance, task),
            failures: self.upstream_failures(instance),
            is_tainted: state.is_tainted,
            agent_context: task.is_agent().then(|| Box::new(self.agent_context(instance, task))),
        }
    }

    fn call_env(&self, instance: InstanceId, task: &Task) -> Option<Arc<CallEnv>> {
        let env = self.activation(instance).call.as_ref()?.env.as_ref()?;
        if !self.config.dry_run {
            return Some(Arc::clone(env));
        }
        let globals = self.globals_for(instance, task);
        let resolved = Some(self.activation(instance).resolved.clone());
        Some(Arc::new(CallEnv {
            resolved,
            ..CallEnv::new(env.route.clone(), globals, env.dir.clone())
        }))
    }

    /// What a task's `dir` holds.
    pub(super) fn own_dir(&self, instance: InstanceId, task: &Task) -> Option<PathBuf> {
        let (scope, path) = (self.instance(instance).scope, task.dir.as_ref()?);
        self.viewed.follow(path, &self.whole(scope, path)?)?.as_str().map(PathBuf::from)
    }

    fn agent_context(&self, instance: InstanceId, task: &Task) -> AgentContext {
        if let Some(given) = self.focused_context(instance) {
            return given;
        }
        let (mut handoffs, handoffs_cut) = self.handoffs(instance, task);
        handoffs.sort_by_cached_key(|&(earlier, _)| self.sort_key(earlier));
        let (state, Activation { flow, plan, .. }) =
            (self.instance(instance), self.activation(instance));
        // A planner has seen all that an isolated task has not.
        let names_planner =
            task.handoffs.iter().any(|&it| flow.node(it).task().is_some_and(|it| it.planner));
        AgentContext {
            note: plan.notes.get(&state.node).filter(|_| !task.isolated || names_planner).cloned(),
            handoffs: handoffs
                .into_iter()
                .map(|(by, text)| (self.id(by), text.to_owned()))
                .collect(),
            handoffs_cut,
            earlier_answers: self.earlier_answers(instance),
            progress: state.progress.as_deref().cloned().unwrap_or_default(),
        }
    }

    /// The handoffs that an agent task gets, nearest first, and whether more distant ones are left out.
    pub(super) fn handoffs(
        &self,
        instance: InstanceId,
        task: &Task,
    ) -> (Vec<(InstanceId, &str)>, bool) {
        let (mut nearest, mut bytes) = (Vec::new(), 0);
        if task.isolated && task.handoffs.is_empty() {
            return (nearest, false);
        }
        let handoff = |earlier| {
            let is_wanted = !task.isolated || task.handoffs.contains(&self.instance(earlier).node);
            Some(self.result(earlier).filter(|_| is_wanted)?.done()?.handoff.as_str())
        };
        let walk = self.visit_ancestors(instance, Trace::Handoff, |earlier| {
            let Some(text) = handoff(earlier) else { return ControlFlow::Continue(()) };
            bytes += text.len() + self.node(earlier).name.len();
            if bytes > MAX_HANDOFF_BYTES {
                return ControlFlow::Break(());
            }
            nearest.push((earlier, text));
            ControlFlow::Continue(())
        });
        (nearest, walk.is_break())
    }
}
