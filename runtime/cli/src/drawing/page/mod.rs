//! A flow as one HTML file, in which the reader flips flags and traits and sees it resolve.

mod controls;

use preflow_core::flow::Params;
use preflow_core::flow::table::{Flow, Kind, Read, SlotId, Test};
use serde::Serialize;

use self::controls::Control;
pub(crate) use self::controls::tested_globals;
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

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Logic {
    Not {
        of: Box<Logic>,
    },
    All {
        of: Vec<Logic>,
    },
    Any {
        of: Vec<Logic>,
    },
    /// A test of an input, trait or flag, whose every result its control lists.
    #[serde(rename = "given")]
    Param {
        slot: SlotId,
        test: usize,
    },
    /// A test of a key that is in the first of these slots to have a value. `has` asks no more than that.
    Key {
        slots: Vec<SlotId>,
        has: bool,
    },
    /// A test of the round before.
    Prev,
}

/// The page of a flow. Its controls start at `params`, or else undecided.
pub fn page(flow: &Flow, params: Option<&Params>) -> serde_json::Result<String> {
    let drawing = Drawing::of_flow(flow);
    let tests = controls::tests_of(flow);
    let tested = (0..).zip(&tests).filter(|(_, tests)| !tests.is_empty());
    let controls = tested.map(|(id, tests)| Control::new(flow, id, tests, params)).collect();
    let mut seen = vec![0; tests.len()];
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
            test: node.when.as_ref().map(|when| logic(flow, &when.test, &mut seen)),
            optional: drawn.optional,
            always: node.task().is_some_and(|task| task.always),
            owns: node.task().and_then(|task| task.owns),
            item: if let Kind::For { item, .. } = node.kind { Some(item) } else { None },
            exports: node.exports(),
        })
        .collect();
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

/// `seen` counts each global's tests so far, which numbers them as its control does.
fn logic(flow: &Flow, test: &Test, seen: &mut [usize]) -> Logic {
    let mut each = |tests: &[Test]| tests.iter().map(|test| logic(flow, test, seen)).collect();
    let path = match test {
        Test::All(tests) => return Logic::All { of: each(tests) },
        Test::Any(tests) => return Logic::Any { of: each(tests) },
        Test::Not(test) => return Logic::Not { of: Box::new(logic(flow, test, seen)) },
        Test::Compare(..) => return Logic::Prev,
        Test::True(path) | Test::OneOf(path, _) | Test::Has(path) | Test::Empty(path) => path,
    };
    let slot = path.read.slot();
    match (seen.get_mut(slot as usize), path.read) {
        (Some(count), _) => Logic::Param { slot, test: std::mem::replace(count, *count + 1) },
        (None, Read::Prev(_)) => Logic::Prev,
        (None, _) => Logic::Key {
            slots: std::iter::successors(Some(slot), |&slot| flow.slot(slot).outer).collect(),
            has: matches!(test, Test::Has(_)) && path.steps.is_empty(),
        },
    }
}
