//! `tools` as a map: of switches, as opencode has it, or of settings, as GitHub's agentic workflows do.

use super::read::Spanned;
use super::yaml::{Entry, Kind, Node};
use crate::tools;

/// The keys of an agentic workflow's `tools` that name no tool.
const SETTINGS: &[&str] = &["timeout", "startup-timeout"];

#[derive(Default)]
pub(super) struct ToolMap {
    pub(super) on: Vec<Spanned<String>>,
    pub(super) off: Vec<Spanned<String>>,
    /// Whether `on` is all that is allowed. Switches of which some are off leave the unnamed tools on.
    pub(super) is_complete: bool,
}

/// Gives nothing if a value is of the wrong kind.
pub(super) fn read(entries: &[Entry]) -> Option<ToolMap> {
    let mut map = ToolMap::default();
    for Entry { key, span, value } in entries {
        let whole = (key.clone(), span.clone());
        match value.switch() {
            Some(true) => map.on.push(whole),
            Some(false) if key == "*" => map.is_complete = true,
            Some(false) => map.off.push(whole),
            None if SETTINGS.contains(&key.as_str()) => {}
            None if value.text().is_some() => return None,
            None => {
                map.is_complete = true;
                let Some(parts) = parts(key, value) else {
                    map.on.push(whole);
                    continue;
                };
                for part in parts {
                    map.on.push((tools::part_of(key, part.text()?), span.clone()));
                }
            }
        }
    }
    map.is_complete |= map.off.is_empty();
    Some(map)
}

/// The patterns of a tool, or the tools of a server, if its settings list them.
fn parts<'a>(key: &str, value: &'a Node) -> Option<&'a [Node]> {
    let has_settings = |item: &Node| matches!(item.kind, Kind::Map(_));
    match &value.kind {
        // A server may have several sets of settings.
        Kind::List(items) if !tools::is_built_in(key) && items.iter().any(has_settings) => None,
        Kind::List(items) => Some(items),
        Kind::Map(settings) => match &settings.iter().find(|entry| entry.key == "allowed")?.value {
            Node { kind: Kind::List(items), .. } => Some(items),
            one => Some(std::slice::from_ref(one)),
        },
        Kind::Scalar { .. } => None,
    }
}
