//! Finds each `flow!` in a folder by lexing, so that a syntax error elsewhere in a file hides nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::cfg::Cfg;
use super::files::{is_rust, lex, shown, walk};
use super::items::items;
use super::modules::Modules;
use super::output::Output;
use crate::compile::{Compiled, compile};

pub(super) struct Found {
    pub file: PathBuf,
    pub compiled: Compiled,
    /// When it is compiled. Beyond its own file, that is worked out only if two flows have one name.
    pub cfg: Cfg,
}

impl Found {
    pub(super) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub(super) fn name(&self) -> String {
        self.compiled.flow.name()
    }
}

pub(super) fn flows(root: &Path, folder: &Path, output: &mut Output) -> Vec<Found> {
    let mut flows = Vec::new();
    let mut seen = HashSet::new();
    for entry in walk(folder) {
        let file = match entry {
            Ok(entry) if is_rust(entry.path()) => entry.into_path(),
            Ok(_) => continue,
            Err(error) => {
                if error.loop_ancestor().is_none() {
                    output.warning(&format!(
                        "no flow was looked for in {}: {error}",
                        shown(root, error.path().unwrap_or(folder))
                    ));
                }
                continue;
            }
        };
        // A file that cannot be read or lexed stops rustc too, if it is part of the crate at all.
        let Ok(text) = std::fs::read_to_string(&file) else { continue };
        let is_new = text.contains("flow")
            && seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()));
        let Some(tokens) = is_new.then(|| lex(&text)).flatten() else { continue };
        let found = |(body, cfg)| Found { file: file.clone(), compiled: compile(body), cfg };
        let found = items(tokens).flows.into_iter().map(found);
        flows.extend(found.filter(|found| found.compiled.flow.program.name.is_some()));
    }
    if flows.iter().map(Found::name).collect::<HashSet<_>>().len() < flows.len() {
        let modules = Modules::read(folder);
        for found in &mut flows {
            found.cfg = found.cfg.and(&modules.cfg(&found.file));
        }
    }
    flows
}
