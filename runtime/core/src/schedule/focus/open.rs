//! Opens the blocks and calls around one task, and decides nothing else in them.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Focus, blocks_around, fixed_arguments, inwards, node_named};
use crate::flow::Params;
use crate::flow::table::{NodeId, Read, Task};
use crate::schedule::{
    AgentContext, Failures, InstanceId, Scheduler, SchedulerConfig, TaskResult, WorkItem,
};
use crate::types::{Failure, Iteration, Status, TaskId};

/// The one task of a run.
#[derive(Debug)]
pub(in crate::schedule) struct Focused {
    focus: Arc<Focus>,
    pub(in crate::schedule) instance: InstanceId,
    /// The instances before this one only stand around the task. Those after it are inside its call.
    first_inside: InstanceId,
}

impl Scheduler {
    /// A run of one task, which has passed [`Focus::complete`].
    pub fn focused(run: &Params, config: SchedulerConfig, focus: Arc<Focus>) -> Self {
        let mut this = Self::unopened(run, config, HashMap::new());
        this.open_program(0, run.values());
        let (mut params, mut scope, mut instance) = (run.clone(), 0, InstanceId::default());
        for level in inwards(&focus.id) {
            let node = node_named(params.flow(), level.name()).unwrap_or(focus.node);
            instance = this.open_blocks(scope, node, level.iterations());
            if let Some(call) = this.node(instance).call().filter(|_| *level != focus.id) {
                let is_last = focus.id.caller() == Some(level);
                params =
                    if is_last { focus.params.clone() } else { fixed_arguments(&params, call) };
                scope = this.scopes.len() as u32;
                this.activate(instance, &params, None, Vec::new(), true);
            }
        }
        for (at, read) in focus.own_reads() {
            let home = this.home(this.instance(instance).scope, read.slot());
            let home = if let Read::Prev(_) = read {
                home.and_then(|it| this.round_before(it))
            } else {
                home
            };
            home.into_iter()
                .for_each(|home| this.write(home, read.slot(), focus.reads[at].clone()));
        }
        // So that none of them closes when the task ends.
        this.scopes.iter_mut().for_each(|scope| scope.open += 1);
        this.work = [WorkItem::Prepare(instance)].into();
        let first_inside = InstanceId(this.instances.len() as u32);
        this.focused = Some(Box::new(Focused { focus, instance, first_inside }));
        this.advance();
        this
    }

    /// Opens one item or round of each block around a node, and gives its instance there.
    fn open_blocks(&mut self, mut scope: u32, node: NodeId, at: &[Iteration]) -> InstanceId {
        for (block, &iteration) in blocks_around(self.activation_of(scope).flow, node).zip(at) {
            let block = self.member(scope, block);
            let iteration = match iteration {
                Iteration::Item(item) => item,
                Iteration::Round(round) => {
                    // Only the round before can be read, so it stands for all the earlier ones.
                    let earlier = self.open_iteration(block, 0);
                    self.block(block).scopes = vec![earlier; round as usize - 1];
                    round - 1
                }
            };
            scope = self.open_iteration(block, iteration);
        }
        self.member(scope, node)
    }

    /// Whether the run is of one task, and an instance only stands around that.
    pub(in crate::schedule) fn is_out_of_focus(&self, instance: InstanceId) -> bool {
        self.focused.as_ref().is_some_and(|focused| instance < focused.first_inside)
    }

    fn focus_on(&self, instance: InstanceId) -> Option<&Focus> {
        self.focused.as_ref().filter(|it| it.instance == instance).map(|it| &*it.focus)
    }

    /// The status of a run of one task, once that has ended.
    pub(in crate::schedule) fn focused_status(&self) -> Option<Status> {
        let has_failed =
            matches!(self.result(self.focused.as_ref()?.instance)?, TaskResult::Failed { .. });
        Some(if has_failed { Status::Failed } else { Status::Done })
    }

    /// The values of a run of one task: its key, if it has made that.
    pub(in crate::schedule) fn focused_values(&self) -> Option<Map<String, Value>> {
        let Focused { focus, instance, .. } = self.focused.as_deref()?;
        let value = self.result(*instance).and_then(|result| result.done()?.value.as_ref());
        let key = focus.task().owns.map(|key| focus.params.flow().slot(key).name.to_owned());
        Some(Map::from_iter(key.zip(value.map(|value| value.json().clone()))))
    }

    /// What the one task of a run is told beyond its values.
    pub(in crate::schedule) fn focused_context(
        &self,
        instance: InstanceId,
    ) -> Option<AgentContext> {
        let focus = self.focus_on(instance)?;
        let handoffs = self.in_order(instance, &focus.handoffs).map(|(_, id, text)| (id, text));
        Some(AgentContext {
            note: focus.note.clone(),
            handoffs: handoffs.collect(),
            handoffs_cut: false,
            earlier_answers: Vec::new(),
            progress: self.instance(instance).progress.as_deref().cloned().unwrap_or_default(),
        })
    }

    /// The failures that the one task of a run is told of.
    pub(in crate::schedule) fn focused_failures(&self, instance: InstanceId) -> Option<Failures> {
        let failures = self.in_order(instance, &self.focus_on(instance)?.failures);
        let failures = failures.map(|(failed, task, cause)| Failure {
            task,
            cause,
            optional: failed.is_some_and(|task| task.optional),
        });
        Some(Failures::default().then(failures.collect(), false))
    }

    /// What other tasks have left for an instance, under their whole ids and in the order of `sort_key`.
    fn in_order(
        &self,
        instance: InstanceId,
        left: &[(TaskId, String)],
    ) -> impl Iterator<Item = (Option<&'static Task>, TaskId, String)> {
        let activation = self.activation(instance);
        let flow = activation.flow;
        let left =
            left.iter().filter_map(|(id, text)| Some((node_named(flow, id.name())?, id, text)));
        let mut left = Vec::from_iter(left);
        left.sort_by_cached_key(|&(node, id, _)| {
            let iterations =
                id.iterations().iter().map(|&(Iteration::Item(at) | Iteration::Round(at))| at);
            let nodes = blocks_around(flow, node).chain([node]);
            let positions = nodes.map(|node| activation.edges.topo_position[node as usize]);
            Vec::from_iter([0].into_iter().chain(iterations).zip(positions))
        });
        let caller = activation.call.as_ref().map(|call| call.id.clone());
        left.into_iter().map(move |(node, id, text)| {
            (flow.node(node).task(), id.clone().within(caller.clone()), text.clone())
        })
    }
}
