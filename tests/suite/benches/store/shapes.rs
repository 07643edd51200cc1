//! Flows of 1,000 tasks that do nothing, as the tables that `flow!` would emit.

use preflow::glue::{Function, Glue};
use preflow::table::{Flow, Kind, Node, NodeId, Task};
use preflow::{Program, Signature};
use serde_json::{Map, Value};

pub(crate) const TASKS: u32 = 1_000;

pub(crate) struct Bare;

impl Signature for Bare {
    type Inputs = Map<String, Value>;
    type Traits = Map<String, Value>;
    type Flags = Map<String, Value>;
    type Values = ();
    type State = ();
}

pub(crate) fn all() -> [(&'static str, &'static Program<Bare>); 3] {
    // Each task waits for the whole of the layer before its own.
    [("chain", 1), ("fan", TASKS), ("layers", 100)].map(|(name, width)| (name, layers(width)))
}

fn layers(width: u32) -> &'static Program<Bare> {
    let node = |at: NodeId| {
        let layer = at / width * width;
        Node {
            name: format!("task-{at}").leak(),
            description: "",
            scope: None,
            after: Vec::from_iter(layer.saturating_sub(width)..layer).leak(),
            needs: &[],
            when: None,
            kind: Kind::Task(Task { function: Some(0), ..Task::RUST }),
        }
    };
    let flow = Flow {
        name: "shape",
        description: "",
        types: Vec::new,
        slots: &[],
        nodes: Vec::from_iter((0..TASKS).map(node)).leak(),
        templates: &[],
        prompts: &[],
        derived: Box::leak(Box::default()),
    };
    let functions = vec![Function::Async(|_| Box::pin(async { Ok(None) }))].leak();
    let glue = Glue { functions, detect: None, secrets: |_| Vec::new(), values: |_| Ok(()) };
    Box::leak(Box::new(Program::new(flow, glue)))
}
