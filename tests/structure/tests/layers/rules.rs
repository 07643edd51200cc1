//! The two rules that imports are held to. Each gives one message for each violation.

use std::collections::{BTreeMap, BTreeSet};

use crate::imports::{Graph, Import};

/// The imports that are part of a cycle.
pub(crate) fn cycles(graph: &Graph) -> Vec<String> {
    let reach: BTreeMap<_, _> =
        graph.modules.iter().map(|module| (module, reachable(graph, module))).collect();
    let in_cycle = graph.imports.iter().filter(|import| reach[&import.to].contains(&import.from));
    in_cycle
        .map(|import| message(import, &format!("which leads back to `{}`", import.from)))
        .collect()
}

fn reachable<'a>(graph: &'a Graph, start: &'a String) -> BTreeSet<&'a String> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(module) = pending.pop() {
        let imports = graph.imports.iter().filter(|import| import.from == *module);
        pending.extend(imports.map(|import| &import.to).filter(|&to| reached.insert(to)));
    }
    reached
}

/// The imports that do not point down, and what is wrong with `order` itself.
pub(crate) fn layers(graph: &Graph, order: &[Vec<String>]) -> Vec<String> {
    let (mut errors, mut levels) = (Vec::new(), BTreeMap::new());
    for (level, layer) in order.iter().enumerate() {
        for module in layer {
            if !graph.modules.contains(module) {
                errors.push(format!("the order names `{module}`, which is no top-level module"));
            } else if levels.insert(module, level).is_some() {
                errors.push(format!("the order names `{module}` twice"));
            }
        }
    }
    for module in graph.modules.iter().filter(|module| !levels.contains_key(module)) {
        errors.push(format!("add `{module}` to the order in [package.metadata.layers]"));
    }
    for import in &graph.imports {
        match (levels.get(&import.from), levels.get(&import.to)) {
            (Some(from), Some(to)) if from < to => {
                errors.push(message(import, "which is above it"))
            }
            (Some(from), Some(to)) if from == to => {
                errors.push(message(import, "which is its peer"))
            }
            _ => {}
        }
    }
    errors
}

fn message(Import { from, to, file, line }: &Import, problem: &str) -> String {
    format!("{}:{line}: `{from}` imports `{to}`, {problem}", file.display())
}
