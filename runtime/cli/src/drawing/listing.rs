//! A drawing as a list: text for people, and JSON for programs.

use std::fmt::Write;

use console::{measure_text_width, style};
use serde::Serialize;

use super::{Drawing, Role};

/// A wider cell pushes its own row along, and not the whole column.
const MAX_CELL_WIDTH: usize = 34;

/// A row for each node, in an order in which they could run, with the edges that no others imply.
pub fn text(drawing: &Drawing) -> String {
    let (scopes, direct) = (drawing.scopes(), drawing.direct());
    let name = |at: usize| drawing.nodes[at].name.as_str();
    let indented = |at| format!("{}{}", "  ".repeat(drawing.outwards(at).count()), name(at));
    let after = |at: usize| {
        let earlier = direct[at].iter().map(|&at| match drawing.nodes[at].role {
            Role::Block => format!("[{}]", name(at)),
            _ => name(at).to_owned(),
        });
        let earlier = earlier.collect::<Vec<_>>().join(", ");
        if earlier.is_empty() { earlier } else { format!("after {earlier}") }
    };
    let column = |cell: &dyn Fn(usize) -> String| {
        let widths = (0..direct.len()).map(|at| measure_text_width(&cell(at)));
        widths.filter(|&width| width <= MAX_CELL_WIDTH).max().unwrap_or(0)
    };
    let (names, afters) = (column(&indented), column(&after));

    let mut text = format!("{}\n", style(&drawing.title).bold());
    for at in scopes.flattened(&scopes.top) {
        let node = &drawing.nodes[at];
        let facts = [
            matches!(node.role, Role::Rust | Role::Ask)
                .then(|| style(node.role.word().to_owned()).dim()),
            (!node.note.is_empty()).then(|| style(node.note.clone()).dim()),
            node.condition.as_ref().map(|condition| style(format!("when {condition}")).yellow()),
        ];
        let facts: Vec<_> = facts.iter().flatten().map(ToString::to_string).collect();
        let row = format!("{:names$}  {:afters$}  {}", indented(at), after(at), facts.join(" · "));
        let _ = writeln!(text, "{}", row.trim_end());
    }
    if !drawing.dropped.is_empty() {
        let _ = writeln!(text, "{} {}", style("dropped:").bold(), drawing.dropped.join(", "));
    }
    text
}

#[derive(Serialize)]
struct Graph<'a> {
    tasks: Vec<Task<'a>>,
    dropped: &'a [String],
}

#[derive(Serialize)]
struct Task<'a> {
    task: &'a str,
    /// Every task that it directly waits for, with each block replaced by its tasks.
    after: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<&'a str>,
    /// The blocks around it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocks: Vec<Block<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    planner: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ask: bool,
}

#[derive(Serialize)]
struct Block<'a> {
    block: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<&'a str>,
    /// `limit 4` or `in order`.
    #[serde(skip_serializing_if = "str::is_empty")]
    pace: &'a str,
}

/// The tasks in the order of the source.
pub(crate) fn json(drawing: &Drawing) -> impl Serialize {
    let (nodes, scopes) = (&drawing.nodes, drawing.scopes());
    let is_task = |&at: &usize| !nodes[at].is_block();
    let task = |at: usize| {
        let earlier = drawing.outwards(at).flat_map(|at| scopes.flattened(&nodes[at].after));
        let mut after: Vec<_> = earlier.filter(is_task).collect();
        after.sort_unstable();
        let block = |at: usize| Block {
            block: &nodes[at].name,
            when: nodes[at].condition.as_deref(),
            pace: &nodes[at].note,
        };
        let mut blocks: Vec<_> = drawing.outwards(at).skip(1).map(block).collect();
        blocks.reverse();
        Task {
            task: &nodes[at].name,
            after: after.into_iter().map(|at| nodes[at].name.as_str()).collect(),
            when: nodes[at].condition.as_deref(),
            blocks,
            planner: nodes[at].role == Role::Planner,
            ask: nodes[at].role == Role::Ask,
        }
    };
    Graph { tasks: (0..nodes.len()).filter(is_task).map(task).collect(), dropped: &drawing.dropped }
}
