//! Walks the project's own files: those that git would not ignore, less installed dependencies.

use std::path::Path;

use anyhow::ensure;
use ignore::{DirEntry, WalkBuilder};

use super::Context;

/// Folders that are no part of a project, even where no .gitignore says so.
const FOREIGN: &[&str] = &[".git", ".hg", ".jj", ".svn", "__pycache__", "node_modules"];

/// Files by which a Python environment, or a cache such as Cargo's `target`, marks itself.
const FOREIGN_MARKERS: &[&str] = &["pyvenv.cfg", "CACHEDIR.TAG"];

pub(super) struct File<'a> {
    pub(super) location: &'a Path,
    /// Relative to the project, with `/` between the parts.
    pub(super) path: &'a str,
    pub(super) name: &'a str,
}

/// Shows `visit` each regular file, follows no link, and counts what could not be listed.
pub(super) fn walk(cx: &Context, mut visit: impl FnMut(&File<'_>)) -> anyhow::Result<u64> {
    let in_repository = cx.traits().in_repository;
    let entries = WalkBuilder::new(cx.dir())
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .parents(in_repository)
        .require_git(in_repository)
        .filter_entry(|entry| !is_foreign(entry))
        .build();

    let mut unlisted = 0;
    for entry in entries {
        ensure!(!cx.is_cancelled(), "cancelled");
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                let location = entry.path();
                let path = location.strip_prefix(cx.dir())?.to_string_lossy();
                let path = path.replace(std::path::MAIN_SEPARATOR, "/");
                visit(&File { location, path: &path, name: &entry.file_name().to_string_lossy() });
            }
            Ok(_) => {}
            Err(error) => unlisted += u64::from(error.is_io()),
        }
    }
    Ok(unlisted)
}

fn is_foreign(entry: &DirEntry) -> bool {
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    FOREIGN.iter().any(|name| entry.file_name() == *name)
        || is_folder && FOREIGN_MARKERS.iter().any(|marker| entry.path().join(marker).exists())
}
