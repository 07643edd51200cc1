//! The dependency graph of a flow's nodes, with its topological order.

use super::table::NodeId;

/// Which node waits for which: the flow's own edges, or a planner's.
#[derive(Debug)]
pub struct Edges {
    before: Vec<Vec<NodeId>>,
    dependents: Vec<Vec<NodeId>>,
    /// Every node after all that it waits for, roots first. A node on or behind a cycle is missing.
    pub(crate) order: Vec<NodeId>,
    /// Each node's position in that order.
    pub topo_position: Vec<u32>,
}

impl Edges {
    /// The graph in which node `n` waits for `before[n]`.
    pub fn new(mut before: Vec<Vec<NodeId>>) -> Self {
        let mut dependents = vec![Vec::new(); before.len()];
        for (node, waits_for) in (0..).zip(&mut before) {
            waits_for.sort_unstable();
            waits_for.dedup();
            waits_for.iter().for_each(|&earlier| dependents[earlier as usize].push(node));
        }
        let mut unmet: Vec<_> = before.iter().map(Vec::len).collect();
        let mut order: Vec<NodeId> = (0..).zip(&unmet).filter(|n| *n.1 == 0).map(|n| n.0).collect();
        let mut topo_position = vec![u32::MAX; before.len()];
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            topo_position[node as usize] = next as u32;
            next += 1;
            for &later in &dependents[node as usize] {
                unmet[later as usize] -= 1;
                if unmet[later as usize] == 0 {
                    order.push(later);
                }
            }
        }
        Self { before, dependents, order, topo_position }
    }

    /// What a node waits for.
    pub(crate) fn before(&self, node: NodeId) -> &[NodeId] {
        &self.before[node as usize]
    }

    /// What waits for a node.
    pub(crate) fn dependents(&self, node: NodeId) -> &[NodeId] {
        &self.dependents[node as usize]
    }

    /// A cycle, if there is one: each node waits for the next, and the last for the first.
    pub(crate) fn cycle(&self) -> Option<Vec<NodeId>> {
        let stuck = |node: &NodeId| self.topo_position[*node as usize] == u32::MAX;
        let mut seen_at = vec![None; self.before.len()];
        let mut path = Vec::new();
        let mut node = (0..self.before.len() as NodeId).find(stuck)?;
        loop {
            if let Some(start) = seen_at[node as usize].replace(path.len()) {
                return Some(path.split_off(start));
            }
            path.push(node);
            node = self.before(node).iter().copied().find(stuck)?;
        }
    }
}
