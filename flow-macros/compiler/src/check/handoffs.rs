//! Whose handoffs an isolated task gets, and which handoffs no task can get.

use std::collections::HashSet;

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Ancestry, Flow, Name, NodeId};
use crate::syntax;

impl Checker<'_> {
    pub(super) fn resolve_handoffs(&mut self) {
        let mut named = Vec::new();
        for (id, node) in self.source.nodes.iter().enumerate() {
            let syntax::Kind::Task(task) = &node.kind else { continue };
            for name in task.handoffs.iter().filter(|_| task.options.is_agent()) {
                named.extend(self.known_task(id, name).ok().map(|author| (id, author, name)));
            }
        }
        let flow = &self.flow;
        let is_used = !named.is_empty() || flow.nodes.iter().any(|it| it.is(|it| it.isolated));
        let Some(order) = flow.order.as_deref().filter(|_| is_used) else { return };
        let ancestry = Ancestry::of(flow, order);
        let faults =
            named.iter().filter_map(|&(id, author, name)| fault(flow, &ancestry, id, author, name));
        self.diagnostics.extend(faults);
        for id in unread(flow, &ancestry, &named.iter().map(|&(_, author, _)| author).collect()) {
            self.task_mut(id, |task| task.no_handoff = true);
        }
        for (id, author, _) in named {
            self.task_mut(id, |task| task.handoffs.push(author));
        }
    }
}

fn fault(
    flow: &Flow,
    ancestry: &Ancestry<'_>,
    id: NodeId,
    author: NodeId,
    name: &Name,
) -> Option<Diagnostic> {
    let reader = &flow.nodes[id].name;
    let (message, help) = if !flow.nodes[id].is(|it| it.isolated) {
        (
            format!("`{reader}` is not isolated, so it gets every earlier handoff"),
            "add `isolated`, or remove `handoffs`".to_owned(),
        )
    } else if !flow.nodes[author].is(|it| it.is_agent()) {
        (
            format!("no agent does `{name}`, so it leaves no handoff"),
            "read its key instead".to_owned(),
        )
    } else if !ancestry.follows(id, author) {
        (
            format!("`{name}` is not sure to have ended when `{reader}` starts"),
            format!("add `after: [{name}]`, or take it off the list"),
        )
    } else {
        return None;
    };
    let (error, reader) =
        (Diagnostic::new(Code::BadHandoffs, name, message).help(help), &flow.nodes[id]);
    Some(if reader.is(|it| it.isolated) {
        error.or_remove()
    } else {
        error.or_set(reader.place, "isolated")
    })
}

/// The agent tasks that nobody names, and after which comes no agent that takes every handoff.
fn unread(flow: &Flow, ancestry: &Ancestry<'_>, named: &HashSet<NodeId>) -> Vec<NodeId> {
    let agents = || flow.tasks().filter(|(_, task)| task.options.is_agent());
    let open =
        Vec::from_iter(agents().filter(|(_, task)| !task.options.isolated).map(|(id, _)| id));
    // A planner may put any task after any other.
    let has_planner = agents().any(|(_, task)| task.options.planner);
    let is_read = |author: &NodeId| {
        named.contains(author)
            || open.iter().any(|&id| has_planner || ancestry.follows(id, *author))
    };
    agents().map(|(id, _)| id).filter(|id| !is_read(id)).collect()
}
