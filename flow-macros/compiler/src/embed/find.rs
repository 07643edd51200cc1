//! Finds each `flow!` in a folder by lexing, so that a syntax error elsewhere in a file hides nothing.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use walkdir::{DirEntry, WalkDir};

use super::output::Output;
use crate::compile::{Compiled, compile};

pub(super) struct Found {
    pub file: PathBuf,
    pub compiled: Compiled,
}

impl Found {
    pub(super) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

pub(super) fn flows(root: &Path, folder: &Path, output: &mut Output) -> Vec<Found> {
    let mut flows = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for entry in walk(folder) {
        let file = match entry {
            Ok(entry) if entry.path().extension() == Some(OsStr::new("rs")) => entry.into_path(),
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
        let Some(tokens) = is_new.then(|| text.replace("\r\n", "\n").parse().ok()).flatten() else {
            continue;
        };
        let named = bodies(tokens)
            .into_iter()
            .map(compile)
            .filter(|compiled| compiled.flow.program.name.is_some());
        flows.extend(named.map(|compiled| Found { file: file.clone(), compiled }));
    }
    flows
}

/// The files under `folder` in a fixed order, hidden ones and build folders aside.
pub(super) fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_wanted = |entry: &DirEntry| {
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_cache = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(hidden || is_cache)
    };
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted);
    entries.filter(|entry| match entry {
        Ok(entry) => !entry.file_type().is_dir(),
        // An editor's lock is a hidden link that leads nowhere.
        Err(error) => !error
            .path()
            .and_then(Path::file_name)
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b".")),
    })
}

/// A path as messages give it: from the crate's root, with `/`.
pub(super) fn shown(root: &Path, path: &Path) -> String {
    let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The inside of each `flow!`, in the order of the source.
fn bodies(tokens: TokenStream) -> Vec<TokenStream> {
    let mut bodies = Vec::new();
    let mut streams = vec![tokens.into_iter()];
    let mut before: [Option<TokenTree>; 2] = [None, None];
    while let Some(stream) = streams.last_mut() {
        match (stream.next(), std::mem::take(&mut before)) {
            (None, _) => drop(streams.pop()),
            (
                Some(TokenTree::Group(body)),
                [Some(TokenTree::Ident(name)), Some(TokenTree::Punct(bang))],
            ) if name == "flow" && bang.as_char() == '!' => {
                bodies.push(body.stream());
            }
            (Some(TokenTree::Group(group)), _) => streams.push(group.stream().into_iter()),
            (token, [_, last]) => before = [last, token],
        }
    }
    bodies
}
