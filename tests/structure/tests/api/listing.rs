//! Prints a crate's public API as lines of text.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use public_api::Builder;
use rustdoc_types::Crate;
use tempfile::NamedTempFile;

use crate::merge::{Merged, merge};
use crate::public::keep_public;

/// Auto traits that no caller can reasonably rely on, or that stable Rust cannot name.
const NOISE: [&str; 4] = ["Freeze for", "Unpin for", "UnwindSafe for", "StructuralPartialEq for"];

pub(crate) struct Api(Merged);

impl Api {
    /// Reads rustdoc's JSON for each crate of a workspace. `public` names the crates that users name.
    pub(crate) fn read(files: impl IntoIterator<Item = PathBuf>, public: &[&str]) -> Self {
        let mut merged = merge(files);
        keep_public(&mut merged, public);
        Self(merged)
    }

    /// One line for each item of a public crate, and for each trait that a type implements.
    pub(crate) fn lines(&self, library: &str) -> Vec<String> {
        let document = Crate { root: self.0.roots[library], ..self.0.document.clone() };
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, serde_json::to_vec(&document).unwrap()).unwrap();

        let all = Builder::from_rustdoc_json(file.path()).omit_blanket_impls(true);
        let lines = |builder: Builder| -> Vec<String> {
            builder.build().unwrap().items().map(ToString::to_string).collect()
        };
        let written: HashSet<_> =
            lines(all.clone().omit_auto_derived_impls(true)).into_iter().collect();
        let mut lines = lines(all);
        lines.retain(|line| line.starts_with("impl") || written.contains(line));
        lines.retain(|line| !NOISE.iter().any(|noise| line.contains(noise)));
        // The header of an inherent impl recurs before each method.
        let mut seen = HashSet::new();
        lines.retain(|line| seen.insert(line.clone()));
        lines
    }
}
