//! A flow as a stored run remembers it: enough to draw it, and to notice that it has changed.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::resolve::Resolved;
use crate::table::{Flow, NodeId, Task};
use crate::wording;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// In the order of the source.
    pub tasks: Vec<OutlineTask>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OutlineTask {
    pub name: String,
    /// The tasks that it directly waits for, dropped ones too, with blocks opened up.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub after: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub reads: BTreeSet<String>,
    /// Its key, and that key's type with its exact fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owns: Option<(String, String)>,
    /// The headers of the blocks around it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<String>,
    /// How many of those it shares with the task before it, since two blocks may have one header.
    #[serde(skip_serializing_if = "is_zero")]
    pub shares: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub agent: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub planner: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Outline {
    pub(crate) fn new(flow: &Flow, resolved: &Resolved) -> Self {
        let name = |node: NodeId| flow.node(node).name.to_owned();
        let mut begun = HashSet::new();
        let task = |(id, task): (NodeId, &Task)| {
            let mut blocks: Vec<_> = flow.outwards(id).skip(1).map(name).collect();
            blocks.reverse();
            OutlineTask {
                name: name(id),
                after: flow.tasks_before(id).map(name).collect(),
                reads: task.reads.iter().map(|read| read.name(flow)).collect(),
                owns: task
                    .owns
                    .map(|key| (flow.slot(key).name.into(), flow.contract(key).shape.clone())),
                blocks,
                shares: flow.outwards(id).skip(1).filter(|&block| !begun.insert(block)).count(),
                agent: task.is_agent(),
                planner: task.planner,
                dropped: resolved.is_dropped(id),
            }
        };
        Self { tasks: flow.tasks().map(task).collect() }
    }

    /// Each of the `finished` tasks that `now` has changed, and how. A task that is gone is
    /// noticed by those that waited for it.
    pub(crate) fn changes_under(
        &self,
        now: &Self,
        finished: impl Fn(&str) -> bool,
    ) -> Vec<(&str, String)> {
        let now: HashMap<_, _> = now.tasks.iter().map(|task| (&task.name, task)).collect();
        (self.tasks.iter().filter(|task| finished(&task.name)))
            .filter_map(|was| Some((was.name.as_str(), was.change(now.get(&was.name)?)?)))
            .collect()
    }
}

impl OutlineTask {
    fn change(&self, now: &Self) -> Option<String> {
        let gained = |what, was: &BTreeSet<String>, now: &BTreeSet<String>| {
            let new = (!now.is_subset(was)).then(|| ("now", wording::list(now.difference(was))));
            let old =
                (!was.is_subset(now)).then(|| ("no longer", wording::list(was.difference(now))));
            new.or(old).map(|(when, names)| format!("it {when} {what} {names}"))
        };
        let owns = |task: &Self| match &task.owns {
            Some((key, shape)) => format!("`{key}`: {shape}"),
            None => "no key".to_owned(),
        };
        // The number of rounds may be raised to let a run go on, so only the kinds of block count.
        let nesting = |task: &Self| {
            Vec::from_iter(task.blocks.iter().map(|header| {
                if header.starts_with("repeat") { "repeat".to_owned() } else { header.clone() }
            }))
        };
        (self.owns != now.owns)
            .then(|| format!("it owned {}, and now owns {}", owns(self), owns(now)))
            .or_else(|| gained("reads", &self.reads, &now.reads))
            .or_else(|| gained("waits for", &self.after, &now.after))
            .or_else(|| {
                (nesting(self) != nesting(now)).then(|| "its blocks have changed".to_owned())
            })
    }
}
