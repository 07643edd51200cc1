//! Where a crate's flows and prompts are read from: the disk for a build, and an editor's buffers before it.

use std::io::Read;
use std::path::{Path, PathBuf};

use preflow_prompt::{Code, Diagnostic, MAX_FILE_BYTES};

use super::files::{Unlisted, lex, walk};
use super::find::{Found, may_hold_flow};
use super::items::items;
use crate::compile::compile;

/// The files of a crate.
pub trait Sources {
    /// The files under `folder`, in a fixed order. There are none if it is no folder.
    fn list(&self, folder: &Path) -> Vec<Result<PathBuf, Unlisted>>;

    /// The path of a file without its links.
    fn real(&self, file: &Path) -> PathBuf;

    /// The flows in a Rust file.
    fn flows(&self, file: &Path) -> Vec<Found>;

    /// The text of a prompt, which a fault is to call `path`.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is too large, or is in no known encoding.
    fn prompt(&self, file: &Path, path: &str) -> Result<String, Diagnostic>;
}

/// The files as they are saved.
pub struct Disk;

impl Sources for Disk {
    fn list(&self, folder: &Path) -> Vec<Result<PathBuf, Unlisted>> {
        walk(folder)
    }

    fn real(&self, file: &Path) -> PathBuf {
        dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned())
    }

    fn flows(&self, file: &Path) -> Vec<Found> {
        // A file that cannot be read or lexed stops rustc too, if it is part of the crate at all.
        let text = std::fs::read_to_string(file).ok().filter(|text| may_hold_flow(text));
        let flows = items(text.and_then(|text| lex(&text)).unwrap_or_default()).flows.into_iter();
        Vec::from_iter(flows.map(|(body, cfg)| Found {
            file: file.to_owned(),
            compiled: compile(body.stream()).into(),
            cfg,
        }))
    }

    fn prompt(&self, file: &Path, path: &str) -> Result<String, Diagnostic> {
        let read = || {
            // Opening a pipe would wait for ever.
            if !file.metadata()?.is_file() {
                return Err(std::io::Error::other("it is not a regular file"));
            }
            let mut bytes = Vec::new();
            std::fs::File::open(file)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let unread = |error| {
            Diagnostic::new(Code::Encoding, format!("the file cannot be read: {error}"))
                .in_file(path)
        };
        preflow_prompt::decode(path, read().map_err(unread)?)
    }
}
