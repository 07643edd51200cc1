//! Cargo.toml.

use std::iter;

use super::syntax::{self, entries, text};
use super::{Folder, Manifest, Parsed, Role};

const TABLES: &[(&str, bool)] =
    &[("dependencies", false), ("dev-dependencies", true), ("build-dependencies", true)];

pub(super) fn cargo_toml(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let toml = syntax::toml(source)?;
    manifest.name = text(&toml["package"]["name"]);
    manifest.description = text(&toml["package"]["description"]);
    for section in iter::once(&toml).chain(entries(&toml["target"]).map(|(_, target)| target)) {
        for &(table, dev) in TABLES {
            for (name, details) in entries(&section[table]) {
                manifest.add(details["package"].as_str().unwrap_or(name), dev);
            }
        }
    }
    if toml["package"].is_null() {
        manifest.role = Role::Workspace;
    }
    Ok(())
}
