//! Says why a task or a block can never run. There is no counter-example to show, so it tells what is
//! fixed about each part of the condition.

use std::collections::HashSet;

use super::encode::Runs;
use super::explain::MAX_LINES;
use super::solver::Result;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Atom, Flow, Kind, Literal, NodeId, Path};

pub(super) fn dead(runs: &mut Runs<'_>, id: NodeId) -> Result<Diagnostic> {
    let Runs { flow, solver, node_states, .. } = runs;
    let (node, node_state) = (&flow.nodes[id], &node_states[id]);
    let message = format!("`{}` can never run", node.name);
    if !solver.possible(&[node_state.reached])? {
        let note = "it comes after a `repeat` that always runs out of rounds, because its `until` cannot hold";
        let help = "mend that `until`, or add `or continue` after it";
        return Ok(Diagnostic::new(Code::NeverRuns, node.place, message).note(note).help(help));
    }
    let mut notes = Vec::new();
    for ((path, atom), tested) in
        node.when.iter().flat_map(|when| when.atoms()).zip(&node_state.tests)
    {
        for (value, otherwise) in [(true, !tested.holds), (false, tested.holds)] {
            if !solver.possible(&[node_state.reached, otherwise])? {
                notes.push(format!("`{}` is always {value} here", atom_text(flow, path, atom)));
            }
        }
        notes.extend(origin_note(flow, path));
    }
    let blocks = flow.outwards(id).skip(1).map(|block| &flow.nodes[block]);
    notes.extend(blocks.filter_map(|block| {
        Some(format!("`{}` runs only when `{}`", block.name, block.when.as_ref()?.text))
    }));
    let mut seen = HashSet::new();
    // The first line says so already.
    seen.extend(node.when.iter().map(|when| format!("`{}` is always false here", when.text)));
    notes.retain(|note| seen.insert(note.clone()));
    notes.truncate(MAX_LINES);
    let (place, why) = match (&node.when, &node.kind) {
        (Some(when), Kind::For { .. }) => {
            (when.place, format!("`{}` is false whenever its list has an item", when.text))
        }
        (Some(when), _) => (when.place, format!("`{}` is false in every run", when.text)),
        (None, _) => (node.place, "its list never has an item when it is reached".to_owned()),
    };
    let help = if node.when.is_some() {
        "change that condition, or remove it"
    } else {
        "remove the block"
    };
    Ok(Diagnostic::new(Code::NeverRuns, place, message).note(why).notes(notes).help(help))
}

/// What the owner of a tested key says about that key, or an input's bounds about the input.
fn origin_note(flow: &Flow, path: &Path) -> Option<String> {
    let slot = &flow.slots[path.read.slot];
    let ends = ["at least", "at most"].iter().zip(slot.range);
    let ends: Vec<_> = ends
        .filter_map(|(words, end)| Some(format!("{words} {}", Literal::Number(end?))))
        .collect();
    if !ends.is_empty() {
        return Some(format!("a run starts only if `{}` is {}", slot.label(), ends.join(" and ")));
    }
    let [owner] = slot.owners.as_slice() else { return None };
    let (key, node) = (&slot.name, &flow.nodes[owner.node]);
    match (&node.when, &node.kind) {
        _ if path.read.mode.keyword().is_some() => None,
        (_, Kind::Repeat { or_continue: false, .. }) => {
            Some(format!("`{key}` comes from `{}`, which fails unless that holds", node.name))
        }
        (Some(when), _) => Some(format!(
            "`{key}` comes from `{}`, which runs only when `{}`",
            node.name, when.text
        )),
        (None, Kind::Task(task)) if !task.options.optional => {
            Some(format!("`{key}` comes from `{}`, which is not `optional`", node.name))
        }
        _ => None,
    }
}

fn atom_text(flow: &Flow, path: &Path, atom: &Atom) -> String {
    let path = &path.text;
    match atom {
        Atom::True => path.clone(),
        Atom::Has => format!("has({path})"),
        Atom::Empty => format!("{path}.is_empty()"),
        Atom::Compare(comparison) => comparison.text.clone(),
        Atom::OneOf(ty, variants) => {
            let names: Vec<_> = variants
                .iter()
                .map(|&variant| flow.types[*ty].variants[variant].name.text.as_str())
                .collect();
            match names[..] {
                [name] => format!("{path} == {name}"),
                _ => format!("matches!({path}, {})", names.join(" | ")),
            }
        }
    }
}
