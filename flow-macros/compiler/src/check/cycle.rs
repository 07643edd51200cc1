//! What the whole graph shows: an order, the cycles that forbid one, and exclusions that do nothing.

use std::collections::{HashMap, VecDeque};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeRef, Walker};

use super::Checker;
use super::order::{Edge, Exclusion, Reason};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Flow, NodeId};

/// Each edge leads from a node to one that it waits for.
type Graph<E> = DiGraph<(), E, usize>;

fn graph<E>(nodes: usize, edges: impl Iterator<Item = (NodeId, NodeId, E)>) -> Graph<E> {
    let mut graph = Graph::with_capacity(nodes, 0);
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    edges.for_each(|(from, to, edge)| _ = graph.add_edge(from.into(), to.into(), edge));
    graph
}

impl Checker<'_> {
    /// The nodes, each after all that it waits for. Or else an error for each knot of cycles.
    pub(super) fn sorted(&mut self, edges: &[Edge]) -> Option<Vec<NodeId>> {
        let graph =
            graph(self.flow.nodes.len(), edges.iter().map(|edge| (edge.from, edge.to, edge)));
        // Kosaraju's algorithm does not recurse, so a long chain cannot overflow the stack.
        let components = petgraph::algo::kosaraju_scc(&graph);
        let mut cycles: Vec<_> =
            components.iter().filter_map(|knot| shortest_cycle(&graph, knot)).collect();
        if cycles.is_empty() {
            return Some(components.into_iter().flatten().map(NodeIndex::index).collect());
        }
        cycles.sort_by_key(|cycle| cycle[0].from);
        self.diagnostics.extend(cycles.iter().map(|cycle| describe(&self.flow, cycle)));
        None
    }

    pub(super) fn warn_of_useless(&mut self, exclusions: &[Exclusion<'_>]) {
        let flow = &self.flow;
        if exclusions.is_empty() || flow.order.is_none() {
            return;
        }
        let edges = flow
            .nodes
            .iter()
            .enumerate()
            .flat_map(|(id, node)| node.waits_for().map(move |to| (id, to, ())));
        let graph = graph(flow.nodes.len(), edges);
        for &Exclusion { task, excluded, name } in exclusions {
            let (from, to) = flow.siblings(task, excluded);
            let waiter = &flow.nodes[task].name;
            let why = if task == excluded {
                "a task is never among its own editors".to_owned()
            } else if !flow.nodes[excluded].is(|it| it.edits && !it.sink && !it.seeded)
                || from != task
            {
                format!("`{name}` is not among the editors of `{waiter}`")
            } else if Dfs::new(&graph, from.into()).iter(&graph).any(|node| node.index() == to) {
                format!(
                    "`{waiter}` waits for `{name}` anyway, by way of its reads or of other tasks"
                )
            } else {
                continue;
            };
            let useless =
                Diagnostic::new(Code::UselessExclusion, name, format!("`- {name}` has no effect"));
            self.diagnostics.push(useless.note(why).help("remove it").or_remove());
        }
    }
}

/// A shortest way round a strongly connected component, through the edge that is likeliest to be wrong.
fn shortest_cycle<'e>(graph: &Graph<&'e Edge>, knot: &[NodeIndex<usize>]) -> Option<Vec<&'e Edge>> {
    if let &[only] = knot {
        return graph
            .edges(only)
            .find(|edge| edge.target() == only)
            .map(|edge| vec![*edge.weight()]);
    }
    let mut reached_by: HashMap<_, Option<&Edge>> =
        knot.iter().map(|node| (node.index(), None)).collect();
    let edges_of = |node: NodeId| graph.edges(node.into()).map(|edge| *edge.weight());
    let within = knot
        .iter()
        .flat_map(|node| edges_of(node.index()))
        .filter(|edge| reached_by.contains_key(&edge.to));
    // People write in the order of the work, so suspect a written wait for something further down.
    let suspect = within.min_by_key(|edge| {
        let implied = matches!(edge.reason, Reason::Sink | Reason::Planner);
        let on_sink = graph
            .edges(edge.to.into())
            .next()
            .is_some_and(|next| next.weight().reason == Reason::Sink);
        (implied, !on_sink, edge.to < edge.from, edge.from)
    })?;
    let mut queue = VecDeque::from([suspect]);
    while let Some(edge) = queue.pop_front() {
        if let Some(slot @ None) = reached_by.get_mut(&edge.to) {
            *slot = Some(edge);
            queue.extend(edges_of(edge.to));
        }
    }
    let mut cycle = vec![reached_by[&suspect.from]?];
    while let Some(last) = cycle.last().filter(|last| last.from != suspect.from) {
        cycle.push(reached_by[&last.from]?);
    }
    cycle.reverse();
    Some(cycle)
}

fn describe(flow: &Flow, cycle: &[&Edge]) -> Diagnostic {
    const MAX_SHOWN: usize = 12;
    let name = |node: NodeId| &flow.nodes[node].name;
    let first = cycle[0];
    let mut path: Vec<_> =
        cycle.iter().take(MAX_SHOWN).map(|edge| format!("`{}`", name(edge.from))).collect();
    path.extend((cycle.len() > MAX_SHOWN).then(|| format!("{} more", cycle.len() - MAX_SHOWN)));
    let message = format!(
        "a cycle, in which each waits for the next: {} -> `{}`",
        path.join(" -> "),
        name(first.from)
    );
    let steps = cycle.iter().take(MAX_SHOWN).map(|edge| {
        let (waiter, awaited) =
            (within(flow, edge.waiter, edge.from), within(flow, edge.awaited, edge.to));
        match edge.reason {
            Reason::After => format!("{waiter} is after {awaited}"),
            Reason::Editors => format!("{waiter} is after `editors`, and {awaited} has `edits`"),
            Reason::Read(slot) => {
                format!("{waiter} reads `{}`, owned by {awaited}", flow.slots[slot].label())
            }
            Reason::Sink => format!("{waiter} is the sink, so it waits for {awaited}"),
            Reason::Planner => format!("{waiter} waits for the planner, {awaited}"),
        }
    });
    let edge = cycle.iter().find(|edge| edge.reason == Reason::Editors).unwrap_or(&first);
    let (waiter, awaited) = (name(edge.waiter), name(edge.awaited));
    let help = match edge.reason {
        Reason::Editors => {
            format!("if `{waiter}` need not wait for `{awaited}`, write `editors - {awaited}`")
        }
        _ if flow.nodes[edge.awaited].is(|it| it.sink) => {
            format!(
                "nothing can wait for the sink; if `{waiter}` is to come last, make that the sink"
            )
        }
        _ if flow.nodes[edge.waiter].is(|it| it.planner) => {
            "the planner comes first, so it can read only inputs".to_owned()
        }
        Reason::Read(slot) => {
            let key = &flow.slots[slot].name;
            let in_repeat =
                flow.outwards(edge.from).skip(1).any(|block| flow.nodes[block].until().is_some());
            if in_repeat && flow.nodes[edge.waiter].task().is_some() {
                format!("if `{waiter}` wants the `{key}` of the round before, read `prev {key}`")
            } else {
                "remove one of these waits; to go round again, use a `repeat` block and `prev`"
                    .to_owned()
            }
        }
        _ => {
            format!("remove `{awaited}` from the `after` of `{waiter}`, or another of these waits")
        }
    };
    Diagnostic::new(Code::Cycle, edge.place, message).notes(steps).help(help)
}

/// A task, and the block that stands in for it if one does.
fn within(flow: &Flow, task: NodeId, stand_in: NodeId) -> String {
    let name = &flow.nodes[task].name;
    if task == stand_in {
        format!("`{name}`")
    } else {
        format!("`{name}` (in `{}`)", flow.nodes[stand_in].name)
    }
}
