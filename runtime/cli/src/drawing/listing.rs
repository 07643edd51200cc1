//! A drawing as a list: text for people, and JSON for programs.

use std::collections::BTreeMap;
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
            node.call.as_ref().map(|call| style(format!("call {}", call.as_written())).cyan()),
            (!node.note.is_empty()).then(|| style(node.note.clone()).dim()),
            node.condition.as_ref().map(|condition| style(format!("when {condition}")).yellow()),
            node.taint().map(|taint| style(taint).red()),
        ];
        let facts: Vec<_> = facts.iter().flatten().map(ToString::to_string).collect();
        let row = format!("{:names$}  {:afters$}  {}", indented(at), after(at), facts.join(" · "));
        let _ = writeln!(text, "{}", row.trim_end());
    }
    for node in &drawing.nodes {
        text.extend(node.unreviewed.map(|reason| unreviewed_line(&node.name, reason)));
    }
    if !drawing.dropped.is_empty() {
        let _ = writeln!(text, "{} {}", style("dropped:").bold(), drawing.dropped.join(", "));
    }
    text
}

/// Names a task that acts on untrusted text with nobody looking, and the flow's reason.
pub(crate) fn unreviewed_line(task: &str, reason: &str) -> String {
    format!("{} {task}: {reason:?}\n", style("unreviewed:").bold())
}

#[derive(Serialize)]
struct Graph<'a> {
    tasks: Vec<Task<'a>>,
    dropped: &'a [String],
}

#[derive(Serialize)]
struct Task<'a> {
    task: &'a str,
    /// Inside a call, its path and its own program.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<&'a str>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<Call<'a>>,
    /// It is there if the task can be tainted, and empty if that is only by its own `untrusted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    tainted_by: Option<&'a [String]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    acts: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unreviewed: Option<&'a str>,
}

#[derive(Serialize)]
struct Call<'a> {
    program: &'a str,
    /// As written.
    arguments: BTreeMap<&'a str, &'a str>,
}

#[derive(Serialize)]
struct Block<'a> {
    block: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<&'a str>,
    /// As written.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_order: bool,
}

/// The tasks in the order of the source.
pub(crate) fn json(drawing: &Drawing) -> impl Serialize {
    let (nodes, scopes) = (&drawing.nodes, drawing.scopes());
    let is_task = |&at: &usize| !nodes[at].is_block();
    let task = |at: usize| {
        let mut earlier = Vec::from_iter(drawing.outwards(at).flat_map(|at| &nodes[at].after));
        let mut after = Vec::new();
        while let Some(&at) = earlier.pop() {
            match nodes[at].is_block() {
                true => earlier.extend(&scopes.inside[at]),
                false => after.push(at),
            }
        }
        after.sort_unstable();
        let block = |at: usize| Block {
            block: &nodes[at].name,
            when: nodes[at].condition.as_deref(),
            limit: nodes[at].limit.as_deref(),
            in_order: nodes[at].in_order,
        };
        let mut blocks: Vec<_> =
            drawing.outwards(at).filter(|at| !is_task(at)).map(block).collect();
        blocks.reverse();
        let caller = drawing.outwards(at).skip(1).find_map(|at| nodes[at].call.as_ref());
        let path = nodes[at].name.as_str();
        Task {
            task: path.rsplit('/').next().unwrap_or(path),
            id: caller.map(|_| path),
            program: caller.map(|call| &*call.program),
            after: after.into_iter().map(|at| nodes[at].name.as_str()).collect(),
            when: nodes[at].condition.as_deref(),
            blocks,
            planner: nodes[at].role == Role::Planner,
            ask: nodes[at].role == Role::Ask,
            tainted_by: nodes[at].tainted_by.as_deref(),
            acts: nodes[at].acts,
            unreviewed: nodes[at].unreviewed,
            call: nodes[at].call.as_ref().map(|call| Call {
                program: &call.program,
                arguments: call.arguments.iter().map(|(label, text)| (&**label, *text)).collect(),
            }),
        }
    };
    Graph { tasks: (0..nodes.len()).filter(is_task).map(task).collect(), dropped: &drawing.dropped }
}
