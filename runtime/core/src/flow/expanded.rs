//! A flow with every call opened, each callee resolved by as much of its arguments as is known before a run.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::flow::table::{Call, Flow, NodeId, ParamKind, Source};
use crate::flow::{Found, Known, Params, Resolved};

/// One flow, at the root of a run or inside one call.
#[derive(Clone, Debug)]
pub struct Expanded {
    /// The flow.
    pub flow: &'static Flow,
    /// What the paths of its tasks begin with: nothing, or `review/`.
    pub prefix: String,
    /// Which of its nodes cannot run. In a call that is dropped, none can.
    pub resolved: Resolved,
    /// The inside of each of its calls.
    pub calls: BTreeMap<NodeId, Self>,
}

impl Expanded {
    /// `globals` is what is known of each input, trait and flag.
    fn at(flow: &'static Flow, prefix: String, globals: &[Known<'_>], resolved: Resolved) -> Self {
        let open = |(node, call): (NodeId, &Call)| {
            let (callee, passed) = (call.flow(), call.passed(globals));
            let known = Vec::from_iter(passed.iter().map(Found::as_deref));
            let inside = match resolved.is_dropped(node) {
                true => Resolved::nothing(callee),
                false => Resolved::new(callee, &known),
            };
            (node, Self::at(callee, format!("{prefix}{}/", flow.node(node).name), &known, inside))
        };
        let calls = flow.calls().map(open).collect();
        Self { flow, prefix, resolved, calls }
    }

    /// The path of one of its own tasks.
    pub fn path(&self, node: NodeId) -> String {
        format!("{}{}", self.prefix, self.flow.node(node).name)
    }

    /// The tasks that cannot run, at any depth. A call that is dropped stands for all inside it.
    pub fn dropped(&self) -> Vec<String> {
        let of_task = |(node, _)| match self.calls.get(&node) {
            _ if self.resolved.is_dropped(node) => vec![self.path(node)],
            Some(inside) => inside.dropped(),
            None => Vec::new(),
        };
        self.flow.tasks().flat_map(of_task).collect()
    }

    /// The paths of the agent tasks that a run may come to, in any call.
    pub fn agent_tasks(&self) -> Vec<String> {
        self.flow.tasks().flat_map(|(node, _)| self.agent_tasks_at(node)).collect()
    }

    /// The same for one task: itself, or those inside its call.
    pub(crate) fn agent_tasks_at(&self, node: NodeId) -> Vec<String> {
        let is_agent = self.flow.node(node).task().is_some_and(|task| task.is_agent());
        match self.calls.get(&node) {
            _ if self.resolved.is_dropped(node) => Vec::new(),
            Some(inside) => inside.agent_tasks(),
            None => Vec::from_iter(is_agent.then(|| self.path(node))),
        }
    }

    fn first_agent_task(&self) -> Option<String> {
        let mut kept = self.flow.tasks().filter(|&(node, _)| !self.resolved.is_dropped(node));
        kept.find_map(|(node, task)| match task.is_agent() {
            true => Some(self.path(node)),
            false => task.call.and_then(|_| self.calls.get(&node)?.first_agent_task()),
        })
    }
}

impl Params {
    /// The flow with its calls opened, as these parameters leave it.
    pub fn expanded(&self) -> Expanded {
        self.expanded_at(String::new())
    }

    /// The same for the callee whose paths begin with `prefix`.
    pub(crate) fn expanded_at(&self, prefix: String) -> Expanded {
        let known = self.known();
        Expanded::at(self.flow(), prefix, &known, Resolved::new(self.flow(), &known))
    }

    /// The path of the first agent task that a run may come to, in any call.
    pub fn first_agent_task(&self) -> Option<String> {
        self.expanded().first_agent_task()
    }
}

impl Call {
    /// What is known of each parameter of the callee, given what is of the caller's.
    pub fn passed<'a>(&self, globals: &[Known<'a>]) -> Vec<Found<Cow<'a, Value>>> {
        let callee = self.flow();
        let left_out = callee.globals().iter().map(|slot| match slot.default {
            _ if callee.detects && ParamKind::of(slot) == Some(ParamKind::Traits) => Found::Nothing,
            default => default.map(|default| Cow::Owned(default())).into(),
        });
        let mut passed = Vec::from_iter(left_out);
        for (slot, argument) in self.filled() {
            passed[slot as usize] = match &argument.source {
                Source::Literal(value) => Found::Value(Cow::Owned(value())),
                Source::Path(path) => match globals.get(path.read.slot() as usize) {
                    Some(Found::Value(value)) => path.follow(value).into(),
                    Some(Found::Absent) => Found::Absent,
                    _ => Found::Nothing,
                },
            };
        }
        for (known, slot) in passed.iter_mut().zip(callee.globals()) {
            if matches!(known, Found::Nothing) && !slot.is_optional() {
                *known = Found::Present;
            }
        }
        passed
    }
}
