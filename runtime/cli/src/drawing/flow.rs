//! Makes the drawing of a flow.

use preflow_core::flow::table::{self, Bound, Flow, Kind, Origin, Pace, Read, SlotId, Task};
use preflow_core::flow::{Known, Params, Resolved};

use super::{Drawing, Node, Role};

impl Drawing {
    /// Every task with its condition, each at its position in the flow.
    pub(crate) fn of_flow(flow: &Flow) -> Self {
        let nodes = flow.nodes.iter().map(|node| Node::of(flow, node)).collect();
        Self { title: flow.name.to_owned(), nodes, dropped: Vec::new() }
    }

    /// The tasks that resolving keeps, with the conditions that are still open.
    pub fn resolved(params: &Params) -> Self {
        let (flow, globals) = (params.flow(), params.known());
        let known =
            |read: Read| globals.get(read.slot() as usize).copied().unwrap_or(Known::Nothing);
        let mut drawing = Self::of_flow(flow);
        for (drawn, node) in drawing.nodes.iter_mut().zip(flow.nodes) {
            drawn
                .condition
                .take_if(|_| node.when.iter().all(|when| when.test.holds(&known).is_some()));
        }
        let resolved = Resolved::new(flow, &globals);
        drawing.without(|at| resolved.is_dropped(at as u32))
    }
}

impl Node {
    fn of(flow: &Flow, node: &table::Node) -> Self {
        let task = node.task();
        let mut after: Vec<_> =
            node.needs.iter().chain(node.after).map(|&at| at as usize).collect();
        after.sort_unstable();
        Self {
            name: node.name.to_owned(),
            role: task.map_or(Role::Block, |task| {
                Role::of_task(task.is_agent(), task.ask.is_some(), task.planner)
            }),
            note: match &node.kind {
                Kind::Task(task) => note(flow, task),
                Kind::For { pace, .. } => pace_as_written(flow, *pace),
                Kind::Repeat { .. } => String::new(),
            },
            condition: node.when.as_ref().map(|when| when.text.to_owned()),
            description: node.description.to_owned(),
            optional: task.is_some_and(|task| task.optional),
            block: node.scope.map(|block| block as usize),
            after,
            ..Self::default()
        }
    }
}

fn pace_as_written(flow: &Flow, pace: Pace) -> String {
    match pace {
        Pace::Together => String::new(),
        Pace::InOrder => "in order".to_owned(),
        Pace::Limit(Bound::Fixed(limit)) => format!("limit {limit}"),
        Pace::Limit(Bound::Given(slot)) => format!("limit {}", name_as_written(flow, slot)),
    }
}

/// The name of a slot in a condition or a header.
pub(super) fn name_as_written(flow: &Flow, slot: SlotId) -> String {
    let slot = flow.slot(slot);
    match slot.origin {
        Origin::Flag => format!("flags.{}", slot.name),
        Origin::Trait { .. } => format!("traits.{}", slot.name),
        _ => slot.name.to_owned(),
    }
}

/// Its key and the options that a reader of the graph would want to know.
fn note(flow: &Flow, task: &Task) -> String {
    let options = [
        ("planner", task.planner),
        ("edits", task.edits),
        ("exclusive", task.exclusive),
        ("optional", task.optional && !task.seeded),
        ("seeded", task.seeded),
        ("confirm", task.confirm.is_some()),
        ("sink", task.sink),
        ("always", task.always),
    ];
    let options = options.into_iter().filter(|&(_, set)| set).map(|(name, _)| name.to_owned());
    let key = task.owns.map(|key| format!("→ {}", flow.slot(key).name));
    key.into_iter().chain(options).collect::<Vec<_>>().join(" · ")
}
