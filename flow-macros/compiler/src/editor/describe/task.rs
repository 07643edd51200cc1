//! Says when a task runs, what it waits for, and who does it.

use std::collections::BTreeSet;

use super::{Description, Role};
use crate::diagnostic::list;
use crate::model::{Flow, Kind, Mode, NodeId, Task};

pub(super) fn describe(flow: &Flow, id: NodeId, task: &Task) -> Description {
    let (node, options) = (&flow.nodes[id], &task.options);
    let reads = task.reads.iter().map(|read| {
        let slot = &flow.slots[read.slot];
        match read.mode.keyword() {
            Some(keyword) => format!("{keyword} {}", slot.name),
            None => slot.label() + if read.mode == Mode::Optional { "?" } else { "" },
        }
    });
    let reads = Vec::from_iter(reads).join(", ");
    let reads = if reads.is_empty() { reads } else { format!("({reads})") };
    let key = task.owns.map(|key| format!(" -> {}: {}", flow.slots[key].name, flow.slots[key].ty));
    let keyword = if options.planner { "planner" } else { "task" };
    let signature = format!("{keyword} {}{reads}{}", node.name, key.unwrap_or_default());
    let own = Description::new(Role::Task, &node.name, signature, &node.description).with_prompt();
    let prompt = options.prompt.as_ref().map(|name| name.dashed()).or(own.prompt.clone());
    let prompt = prompt.filter(|_| options.is_agent());
    let path = |tokens: &proc_macro2::TokenStream| tokens.to_string().replace(' ', "");
    let doer = match (&prompt, &options.run, &task.call) {
        (Some(prompt), ..) => format!("An agent does it, with `agent/{prompt}.md`."),
        (_, Some(function), _) => format!("The function `{}` does it.", path(&function.path)),
        (.., Some(call)) => format!("The program in `{}` does it.", path(&call.module)),
        _ => "A person does it.".to_owned(),
    };
    let marks = [
        (options.confirm.is_some(), "A person approves it first."),
        (options.always, "It runs even after a failure."),
        (options.seeded, "The runner queues it, and never the planner."),
        (options.optional, "It is optional: the run goes on without it."),
    ];
    let marks = marks.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned());
    let facts = [when(flow, id), waits(flow, id)].into_iter().chain(marks).chain([doer]).collect();
    Description { facts, prompt, ..own }
}

fn when(flow: &Flow, task: NodeId) -> String {
    let mut parts = Vec::new();
    for node in flow.outwards(task).map(|node| &flow.nodes[node]) {
        match node.kind {
            Kind::For { .. } => parts.push(format!("for each item of `{}`", node.name)),
            Kind::Repeat { .. } => parts.push(format!("in each round of `{}`", node.name)),
            Kind::Task(_) => {}
        }
        parts.extend(node.when.as_ref().map(|when| format!("when `{}`", when.text)));
    }
    if parts.is_empty() {
        "It has no condition.".to_owned()
    } else {
        format!("It runs {}.", parts.join(", "))
    }
}

fn waits(flow: &Flow, task: NodeId) -> String {
    if flow.nodes[task].is(|it| it.sink) {
        return "It is the sink, and waits for every other task.".to_owned();
    }
    let awaited =
        BTreeSet::from_iter(flow.outwards(task).flat_map(|node| flow.nodes[node].waits_for()));
    let names = list(awaited.iter().map(|&node| &flow.nodes[node].name), "and");
    format!("It waits for {}.", if awaited.is_empty() { "nothing" } else { &names })
}
