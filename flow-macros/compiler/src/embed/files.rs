//! Lists and lexes the files under a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use walkdir::{DirEntry, WalkDir};

/// An entry of a folder that could not be listed.
#[derive(Clone)]
pub struct Unlisted {
    pub(super) path: Option<PathBuf>,
    pub(super) cause: String,
    /// It is a link to a folder that holds it.
    pub(super) is_loop: bool,
}

pub(super) fn is_rust(file: &Path) -> bool {
    file.extension() == Some(OsStr::new("rs"))
}

pub(super) fn lex(source: &str) -> Option<TokenStream> {
    source.replace("\r\n", "\n").parse().ok()
}

/// The files under `folder` in a fixed order, hidden ones and build folders aside.
pub(super) fn walk(folder: &Path) -> Vec<Result<PathBuf, Unlisted>> {
    if !folder.is_dir() {
        return Vec::new();
    }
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
    let files = entries.filter(|entry| match entry {
        Ok(entry) => !entry.file_type().is_dir(),
        // An editor's lock is a hidden link that leads nowhere.
        Err(error) => !error
            .path()
            .and_then(Path::file_name)
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b".")),
    });
    let unlisted = |error: walkdir::Error| Unlisted {
        path: error.path().map(Path::to_owned),
        cause: error.to_string(),
        is_loop: error.loop_ancestor().is_some(),
    };
    files.map(|entry| entry.map(DirEntry::into_path).map_err(unlisted)).collect()
}

/// A path as messages give it: from the crate's root, with `/`.
pub(super) fn shown(root: &Path, path: &Path) -> String {
    let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    path.replace(std::path::MAIN_SEPARATOR, "/")
}
