//! Draws a flow or a stored run. Every format is made from one plain [`Drawing`].

mod arrange;
mod diagram;
mod flow;
mod listing;
mod outline;
mod page;
mod svg;
mod taint;

use fixedbitset::FixedBitSet;
use preflow_core::flow::Edges;
use preflow_core::types::State;

pub(crate) use self::diagram::{dot, mermaid};
pub use self::listing::text;
pub(crate) use self::listing::{json, unreviewed_line};
pub use self::page::page;
pub(crate) use self::page::tested_globals;
pub(crate) use self::svg::svg;

/// How a flow's calls are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calls {
    /// Each as one task.
    Closed,
    /// Each around the flow of its callee.
    Open,
}

/// Tasks and blocks, each block or open call before what it holds. An edge joins two nodes of the same one.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub(crate) title: String,
    pub(crate) nodes: Vec<Node>,
    /// The tasks that have been spliced out.
    pub(crate) dropped: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// A task's path, or a block's header.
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
    /// If it can be tainted, by what besides its own `untrusted`.
    tainted_by: Option<Vec<String>>,
    acts: bool,
    unreviewed: Option<&'static str>,
    call: Option<Call>,
    /// The bound of a `limit`, as written.
    limit: Option<String>,
    in_order: bool,
    /// The block or the open call that it is in.
    block: Option<usize>,
    after: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Call {
    program: String,
    /// Each label with its value, as written. A stored run does not have these.
    arguments: Vec<(String, &'static str)>,
    is_open: bool,
}

impl Call {
    /// `text: article, strict`.
    fn arguments(&self) -> String {
        let argument = |(label, text): &(String, &str)| match label == text {
            true => label.clone(),
            false => format!("{label}: {text}"),
        };
        Vec::from_iter(self.arguments.iter().map(argument)).join(", ")
    }

    /// `proof { text: article }`.
    fn as_written(&self) -> String {
        match self.arguments.is_empty() {
            true => self.program.clone(),
            false => format!("{} {{ {} }}", self.program, self.arguments()),
        }
    }
}

/// The kinds of line under a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caption {
    Callee,
    Arguments,
    Note,
    When,
    Taint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Agent,
    Rust,
    /// A person does it.
    Ask,
    Planner,
    /// Another program does it.
    Call,
    Block,
}

impl Role {
    fn of_task(is_agent: bool, asks: bool, calls: bool, is_planner: bool) -> Self {
        match (is_agent, asks, calls, is_planner) {
            (.., true) => Self::Planner,
            (_, _, true, _) => Self::Call,
            (_, true, ..) => Self::Ask,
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
            Self::Call => "call",
            Self::Block => "block",
        }
    }
}

impl Node {
    pub(crate) fn is_block(&self) -> bool {
        self.role == Role::Block
    }

    /// Whether it is drawn around other nodes.
    fn is_frame(&self) -> bool {
        self.is_block() || self.call.as_ref().is_some_and(|call| call.is_open)
    }

    fn taint(&self) -> Option<String> {
        let sources = self.tainted_by.as_ref().filter(|sources| !sources.is_empty())?;
        Some(format!("tainted by {}", sources.join(", ")))
    }

    /// What is written under the name.
    fn captions(&self) -> impl Iterator<Item = (Caption, String)> + use<> {
        let call = self.call.as_ref();
        let captions = [
            (Caption::Callee, call.map(|call| format!("call {}", call.program))),
            (Caption::Arguments, call.map(Call::arguments)),
            (Caption::Note, Some(self.note.clone())),
            (Caption::When, self.condition.as_ref().map(|condition| format!("when {condition}"))),
            (Caption::Taint, self.taint()),
            (Caption::Taint, self.unreviewed.map(|reason| format!("unreviewed: {reason:?}"))),
        ];
        captions
            .into_iter()
            .filter_map(|(kind, text)| Some((kind, text.filter(|it| !it.is_empty())?)))
    }
}

impl Drawing {
    /// Takes tasks out, and blocks that are left empty. Their dependents inherit their dependencies.
    /// A call that is left empty is closed.
    pub(crate) fn without(mut self, is_dropped: impl Fn(usize) -> bool) -> Self {
        let mut kept = vec![false; self.nodes.len()];
        for (at, node) in self.nodes.iter_mut().enumerate().rev() {
            node.call.iter_mut().for_each(|call| call.is_open &= kept[at]);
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

    /// A node, and then each block and call around it.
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
