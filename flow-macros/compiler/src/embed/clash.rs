//! Flows that have one name, or one folder of prompts.

use std::collections::HashMap;
use std::path::Path;

use super::files::shown;
use super::find::Found;
use crate::diagnostic::{Code, join};

pub(super) fn same_name(root: &Path, namesakes: &[&Found]) -> String {
    let places = namesakes.iter().map(|found| format!("in {}", shown(root, &found.file)));
    format!(
        "{} two programs are called `{}`: {}\n\
         help: rename one of them, or give their modules `#[cfg]`s that exclude each other",
        Code::ProgramsClash,
        namesakes[0].name(),
        join(places.collect(), "and"),
    )
}

/// An error for each flow that has the name, or the prompt folder, of an earlier one.
pub(super) fn clashes(root: &Path, flows: &[Found]) -> HashMap<usize, String> {
    let (mut names, mut folders) = (HashMap::<_, Vec<&Found>>::new(), HashMap::new());
    let mut clashes = HashMap::new();
    for (position, found) in flows.iter().enumerate() {
        let (flow, code) = (&found.compiled.flow, Code::ProgramsClash);
        let (name, file) = (flow.name(), shown(root, &found.file));
        let earlier = names.entry(name.clone()).or_default();
        let namesake = earlier.iter().copied().find(|other| !other.cfg.may_exclude(&found.cfg));
        earlier.push(found);
        let neighbour = if flow.has_prompts() {
            *folders.entry(found.folder()).or_insert(position)
        } else {
            position
        };
        if let Some(namesake) = namesake {
            clashes.insert(position, same_name(root, &[namesake, found]));
        } else if flows[neighbour].name() != name {
            let (first, folder) =
                (flows[neighbour].compiled.flow.name(), shown(root, &found.folder().join("agent")));
            let clash = format!(
                "{code} `{first}` and `{name}` would both take their prompts from {folder}\n\
                 help: move `{name}`, which is in {file}, to a folder of its own"
            );
            // Each would otherwise call the other's prompts strays.
            clashes.entry(neighbour).or_insert_with(String::new);
            clashes.insert(position, clash);
        }
    }
    clashes
}
