//! A flow as one HTML file, in which the reader flips flags and traits and sees it resolve.

mod cases;
mod controls;
mod logic;

use preflow_core::flow::Params;
use preflow_core::flow::table::{Flow, Kind, Read, SlotId};
use serde::Serialize;

pub(crate) use self::controls::tested_globals;
use self::controls::{Control, controls};
use self::logic::{Logic, Translator};
use super::{Drawing, escape, svg};

/// What resolve.js works on.
#[derive(Serialize)]
struct Model<'a> {
    program: &'a str,
    controls: Vec<Control>,
    nodes: Vec<Node<'a>>,
    /// Every node after all that it waits for.
    order: Vec<usize>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    role: &'static str,
    description: &'a str,
    note: &'a str,
    reads: Vec<String>,
    block: Option<usize>,
    after: &'a [usize],
    condition: Option<&'a str>,
    test: Option<Logic>,
    optional: bool,
    always: bool,
    owns: Option<SlotId>,
    /// The variable of a `for`.
    item: Option<SlotId>,
    exports: &'a [(SlotId, SlotId)],
}

/// The page of a flow. Its controls start at `params`, or else undecided.
pub fn page(flow: &'static Flow, params: Option<&Params>) -> serde_json::Result<String> {
    let drawing = Drawing::of_flow(flow);
    let mut translator = Translator::new(flow);
    let nodes = (drawing.nodes.iter().zip(flow.nodes))
        .map(|(drawn, node)| Node {
            name: &drawn.name,
            role: drawn.role.word(),
            description: &drawn.description,
            note: &drawn.note,
            reads: node.task().iter().flat_map(|task| task.reads).map(|&r| read(flow, r)).collect(),
            block: drawn.block,
            after: &drawn.after,
            condition: drawn.condition.as_deref(),
            test: node.when.as_ref().map(|when| translator.logic(&when.test)),
            optional: drawn.optional,
            always: node.task().is_some_and(|task| task.always),
            owns: node.task().and_then(|task| task.owns),
            item: if let Kind::For { item, .. } = node.kind { Some(item) } else { None },
            exports: node.exports(),
        })
        .collect();
    let controls = controls(flow, &translator, params);
    let model = Model { program: flow.name, controls, nodes, order: drawing.order() };
    Ok(format!(
        include_str!("page.html"),
        title = escape(flow.name),
        description = escape(flow.description.split("\n\n").next().unwrap_or_default()),
        style = include_str!("page.css"),
        svg = svg(&drawing),
        // Without a `<`, no text can end the element that holds it.
        model = serde_json::to_string(&model)?.replace('<', "\\u003c"),
        script = concat!(include_str!("resolve.js"), include_str!("page.js")),
    ))
}

fn read(flow: &Flow, read: Read) -> String {
    read.name(flow) + if matches!(read, Read::Optional(_)) { "?" } else { "" }
}
