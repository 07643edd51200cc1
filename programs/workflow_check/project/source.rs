//! The text of a file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::text_file;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A file's text, with `\n` for every line ending.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

/// A range of bytes in a file. It displays as `file:line:column`.
#[derive(Clone)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Source {
    pub(super) fn new(name: String, text: String) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { name, line_starts: std::iter::once(0).chain(breaks).collect(), text }
    }

    /// Reads `path`, which messages will call `name`.
    pub(super) fn read(path: &Path, name: String) -> Result<Self> {
        let text = text_file::read_up_to(path, MAX_FILE_BYTES);
        let text = text.map_err(|cause| anyhow!("cannot read {name}: {cause}"))?;
        Ok(Self::new(name, text))
    }
}

impl Place {
    /// The line on which the place starts, from 1.
    pub(crate) fn line(&self) -> usize {
        self.source.line_starts.partition_point(|&start| start <= self.range.start)
    }

    /// That line in three parts: before the place, the place itself, and after it.
    pub(crate) fn split_line(&self) -> [&str; 3] {
        let Source { text, line_starts, .. } = &*self.source;
        let line = self.line();
        let line_end = line_starts.get(line).map_or(text.len(), |next| next - 1);
        let start = text.floor_char_boundary(self.range.start);
        let end = text.floor_char_boundary(self.range.end).clamp(start, line_end);
        [&text[line_starts[line - 1]..start], &text[start..end], &text[end..line_end]]
    }

    /// An error that starts by naming this place.
    pub(super) fn error(&self, message: impl fmt::Display) -> anyhow::Error {
        anyhow!("{self}: {message}")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, ..] = self.split_line();
        write!(f, "{}:{}:{}", self.source.name, self.line(), before.chars().count() + 1)
    }
}
