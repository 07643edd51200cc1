//! What a resume learns from a replay of a run as it stood, with its failures, by the flow as it is now.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use super::{InstanceId, Scheduler, Skip, TaskHistory, TaskResult};
use crate::flow::table::NodeId;
use crate::types::{TaskId, Wait};

impl Scheduler {
    /// Each finished task that the replay did not give its result back, and why. The build's proofs say
    /// nothing of a run in which such a task has done its work.
    pub(crate) fn stranded(&self) -> Vec<(&TaskId, String)> {
        let instances: HashMap<_, _> = self.instance_ids().map(|at| (self.id(at), at)).collect();
        let names: HashSet<_> = self.flow.tasks().map(|(id, _)| self.flow.node(id).name).collect();
        let finished = self
            .history
            .iter()
            .filter(|(id, past)| past.is_finished() && names.contains(id.name()));
        let stranded = finished.filter_map(|(id, past)| {
            Some((id, self.why_stranded(instances.get(id).copied(), past)?))
        });
        stranded.collect()
    }

    fn why_stranded(&self, instance: Option<InstanceId>, past: &TaskHistory) -> Option<String> {
        let decided = instance.filter(|&at| self.instance(at).pending_dependencies == 0);
        // What an `always` task did after a required failure stands only while that failure does.
        if past.told.required
            && decided.is_none_or(|at| self.upstream_failures(at).told() != past.told)
        {
            return None;
        }
        let Some(instance) = instance else {
            return Some("its block does not come to that item or round now".to_owned());
        };
        Some(match (self.result(instance), self.open_dependency(instance)) {
            (result, _) if result == past.result.as_ref() => return None,
            (Some(TaskResult::Skipped(Skip::Condition(text))), _) => {
                format!("its condition is now false: {text}")
            }
            (Some(TaskResult::Skipped(Skip::LeftOut)), _) => {
                "the planner's queue now leaves it out".to_owned()
            }
            _ if self.is_after_open_items(instance) => "its block now goes in order".to_owned(),
            (_, Some(earlier)) => {
                format!("it waits for `{}`, which now has work to do", self.id(earlier))
            }
            (_, None) => "it now comes after a task that failed".to_owned(),
        })
    }

    fn open_dependency(&self, instance: InstanceId) -> Option<InstanceId> {
        let state = self.instance(instance);
        let mut before = self.edges.before(state.node).iter().map(|&n| self.member(state.scope, n));
        before.find(|&earlier| self.result(earlier).is_none())
    }

    /// The tasks that were left waiting and still wait for the same kind of answer, with what for.
    pub(crate) fn still_waiting(&self) -> impl Iterator<Item = (InstanceId, &Wait)> {
        self.instance_ids().filter(|&instance| self.is_waiting(instance)).filter_map(|instance| {
            let then = self.history(instance)?.progress.wait.as_ref()?;
            let now = self.instance(instance).progress.as_ref()?.wait.as_ref()?;
            (discriminant(then) == discriminant(now)).then_some((instance, now))
        })
    }

    /// The required failures before the tasks that still wait, in a fixed order.
    pub(crate) fn failures_before_waits(&self) -> Vec<TaskId> {
        let waiting = self.still_waiting().filter(|&(at, _)| self.instance(at).after_failure);
        // A block is not entered after a required failure, so each is in the task's own scope.
        let failed: HashSet<_> =
            waiting.flat_map(|(at, _)| self.failed_in_scope_before(at)).collect();
        let is_required = |&at: &InstanceId| {
            matches!(self.result(at), Some(TaskResult::Failed { optional: false, .. }))
        };
        let mut tasks =
            Vec::from_iter(failed.into_iter().filter(is_required).map(|at| self.id(at)));
        tasks.sort();
        tasks
    }

    /// What `--from` forgets: the tasks of each one's outermost block, and all that come after.
    pub(crate) fn downstream_of(&self, starts: &[NodeId]) -> Vec<&'static str> {
        let (reached, _) = self.spread(starts);
        let tasks = self.flow.tasks().filter(|&(id, _)| reached[self.flow.outermost(id) as usize]);
        tasks.map(|(id, _)| self.flow.node(id).name).collect()
    }

    /// The fewest of these tasks from which `--from` forgets them all, roots first.
    pub(crate) fn earliest_of(&self, tasks: &[NodeId]) -> Vec<NodeId> {
        self.spread(tasks).1
    }

    /// Which outermost nodes hold or follow one of `starts`, and the starts that follow no other.
    fn spread(&self, starts: &[NodeId]) -> (Vec<bool>, Vec<NodeId>) {
        let mut start_in = vec![None; self.flow.nodes.len()];
        for &task in starts {
            start_in[self.flow.outermost(task) as usize].get_or_insert(task);
        }
        let (mut reached, mut earliest) = (vec![false; start_in.len()], Vec::new());
        for &node in &self.edges.order {
            let follows = self.edges.before(node).iter().any(|&n| reached[n as usize]);
            earliest.extend(start_in[node as usize].filter(|_| !follows));
            reached[node as usize] = follows || start_in[node as usize].is_some();
        }
        (reached, earliest)
    }
}
