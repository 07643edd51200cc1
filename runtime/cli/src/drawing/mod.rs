//! Draws a flow or a stored run. Every format is made from one plain [`Drawing`].

mod arrange;
mod diagram;
mod flow;
mod listing;
mod outline;
mod page;
mod svg;

use fixedbitset::FixedBitSet;
use preflow_core::flow::Edges;
use preflow_core::types::State;

pub(crate) use self::diagram::{dot, mermaid};
pub(crate) use self::listing::json;
pub use self::listing::text;
pub use self::page::page;
pub(crate) use self::page::tested_globals;
pub(crate) use self::svg::svg;

/// Tasks and blocks, each block before what it holds. An edge joins two nodes of the same block.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub(crate) title: String,
    pub(crate) nodes: Vec<Node>,
    /// The tasks that have been spliced out.
    pub(crate) dropped: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// A task's name, or a block's header.
    pub(crate) name: String,
    pub(crate) role: Role,
    /// A short line under the name. For a block, that is its `limit 4` or `in order`.
    pub(crate) note: String,
    pub(crate) condition: Option<String>,
    pub(crate) description: String,
    pub(crate) optional: bool,
    /// Sets its colour.
    pub(crate) state: Option<State>,
    /// Where a click on it leads.
    pub(crate) link: Option<String>,
    /// The block that it is in.
    block: Option<usize>,
    after: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Agent,
    Rust,
    /// A person does it.
    Ask,
    Planner,
    Block,
}

impl Role {
    fn of_task(is_agent: bool, asks: bool, is_planner: bool) -> Self {
        match (is_agent, asks, is_planner) {
            (_, _, true) => Self::Planner,
            (_, true, _) => Self::Ask,
            (true, ..) => Self::Agent,
            (false, ..) => Self::Rust,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Rust => "rust",
            Self::Ask => "ask",
            Self::Planner => "planner",
            Self::Block => "block",
        }
    }
}

impl Node {
    pub(crate) fn is_block(&self) -> bool {
        self.role == Role::Block
    }

    /// What is written under the name.
    fn captions(&self) -> impl Iterator<Item = String> {
        let note = Some(self.note.clone()).filter(|note| !note.is_empty());
        note.into_iter().chain(self.condition.iter().map(|condition| format!("when {condition}")))
    }
}

impl Drawing {
    /// Takes tasks out, and blocks that are left empty. Their dependents inherit their dependencies.
    pub(crate) fn without(mut self, is_dropped: impl Fn(usize) -> bool) -> Self {
        let mut kept = vec![false; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().rev() {
            kept[at] |= !node.is_block() && !is_dropped(at);
            if let Some(block) = node.block {
                kept[block] |= kept[at];
            }
        }
        for at in self.order() {
            let mut after = Vec::new();
            for &earlier in &self.nodes[at].after {
                if kept[earlier] {
                    after.push(earlier);
                } else {
                    after.extend(&self.nodes[earlier].after);
                }
            }
            after.sort_unstable();
            after.dedup();
            self.nodes[at].after = after;
        }

        let staying: Vec<_> = (0..kept.len()).filter(|&at| kept[at]).collect();
        let moved = |at| staying.binary_search(&at).ok();
        for (node, kept) in std::mem::take(&mut self.nodes).into_iter().zip(kept) {
            if kept {
                let after = node.after.iter().copied().filter_map(moved).collect();
                self.nodes.push(Node { block: node.block.and_then(moved), after, ..node });
            } else if !node.is_block() {
                self.dropped.push(node.name);
            }
        }
        self
    }

    /// Every node after all that it waits for.
    fn order(&self) -> Vec<usize> {
        let before = |node: &Node| node.after.iter().map(|&earlier| earlier as u32).collect();
        let Edges { topo_position, .. } = Edges::new(self.nodes.iter().map(before).collect());
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&at| topo_position[at]);
        order
    }

    /// What each node waits for, less the edges that others imply.
    fn direct(&self) -> Vec<Vec<usize>> {
        let count = self.nodes.len();
        let mut ancestors = vec![FixedBitSet::new(); count];
        let mut direct = vec![Vec::new(); count];
        for at in self.order() {
            let after = &self.nodes[at].after;
            let mut implied = FixedBitSet::with_capacity(count);
            after.iter().for_each(|&earlier| implied.union_with(&ancestors[earlier]));
            direct[at] = after.iter().copied().filter(|&earlier| !implied[earlier]).collect();
            implied.extend(after.iter().copied());
            ancestors[at] = implied;
        }
        direct
    }

    fn scopes(&self) -> Scopes {
        let mut scopes = Scopes { top: Vec::new(), inside: vec![Vec::new(); self.nodes.len()] };
        for at in self.order() {
            self.nodes[at]
                .block
                .map_or(&mut scopes.top, |block| &mut scopes.inside[block])
                .push(at);
        }
        scopes
    }

    /// A node, and then each block around it.
    fn outwards(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.nodes[at].block)
    }
}

/// The nodes outside any block and those directly in each, in an order in which they could run.
struct Scopes {
    top: Vec<usize>,
    inside: Vec<Vec<usize>>,
}

impl Scopes {
    /// These nodes, each followed by all that it holds.
    fn flattened(&self, nodes: &[usize]) -> Vec<usize> {
        nodes
            .iter()
            .flat_map(|&at| [at].into_iter().chain(self.flattened(&self.inside[at])))
            .collect()
    }
}

/// Text as it may stand in an element or a quoted attribute of HTML or SVG.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            '\n' | '\t' => escaped.push(c),
            _ if c.is_control() => escaped.push('\u{fffd}'),
            _ => escaped.push(c),
        }
    }
    escaped
}
