//! The tools that find files, by name or by what is in them. Both skip what git ignores.

use std::path::PathBuf;

use globset::{GlobBuilder, GlobMatcher};
use ignore::{DirEntry, WalkBuilder};
use preflow_prompt::Capability;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::files::{as_text, load};
use super::{MOST_OUTPUT, Output, clipped, downward};
use crate::agent::toolbox::Rights;

const MOST_LINES: usize = 500;
const LONGEST_LINE: usize = 300;

/// Lists what a folder holds, or with `glob` the matching files at any depth.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    /// Relative to the task's folder, which is the default.
    path: Option<String>,
    /// Such as `*.rs` or `src/**/*.ts`.
    glob: Option<String>,
}

/// Finds the lines that match a regular expression.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// Start it with `(?i)` to ignore case.
    pattern: String,
    /// A file or folder, relative to the task's folder, which is the default.
    path: Option<String>,
    /// Searches only the files that match, such as `*.rs`.
    glob: Option<String>,
}

pub(super) fn list(rights: &Rights, List { path, glob }: List) -> Output {
    let walk = Walk::new(rights, path, glob)?;
    let depth = walk.glob.is_none().then_some(1);
    let names = walk.entries(depth).filter_map(|entry| {
        let name = rights.relative(entry.path());
        match entry.file_type()?.is_dir() {
            true => (entry.path() != walk.start && depth.is_some()).then(|| name + "/"),
            false => rights.covers(Capability::List, entry.path()).then_some(name),
        }
    });
    Ok(gather(names))
}

pub(super) fn search(rights: &Rights, Search { pattern, path, glob }: Search) -> Output {
    let pattern = Regex::new(&pattern).map_err(|error| error.to_string())?;
    let walk = Walk::new(rights, path, glob)?;
    let files = walk.entries(None).filter(|entry| {
        entry.file_type().is_some_and(|kind| kind.is_file())
            && rights.covers(Capability::Search, entry.path())
    });
    Ok(gather(files.flat_map(|file| {
        let text = load(file.path()).ok().and_then(|bytes| as_text(&bytes)).unwrap_or_default();
        let name = rights.relative(file.path());
        let hits =
            text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line)).take(MOST_LINES + 1);
        Vec::from_iter(
            hits.map(|(line, number)| format!("{name}:{number}: {}", clipped(line, LONGEST_LINE))),
        )
    })))
}

struct Walk {
    root: PathBuf,
    start: PathBuf,
    glob: Option<GlobMatcher>,
}

impl Walk {
    fn new(rights: &Rights, path: Option<String>, glob: Option<String>) -> Result<Self, String> {
        let path = path.unwrap_or_default();
        let start = rights.locate(downward(&path)?)?;
        start.metadata().map_err(|error| format!("{path}: {error}"))?;
        let glob = glob.filter(|glob| !glob.is_empty()).map(|glob| {
            let anywhere = format!("**/{}", glob.trim_start_matches("./"));
            GlobBuilder::new(&anywhere)
                .literal_separator(true)
                .build()
                .map_err(|error| error.to_string())
        });
        let glob = glob.transpose()?.map(|glob| glob.compile_matcher());
        Ok(Self { root: rights.locate("".as_ref())?, start, glob })
    }

    /// It follows no link, and reads no ignore file outside the task's folder.
    fn entries(&self, depth: Option<usize>) -> impl Iterator<Item = DirEntry> {
        // Walking down from the root picks up the ignore files above the start. A start that they
        // ignore is never reached that way, and is walked by itself: the model asked for it by name.
        let mut from_root = self.under(self.root.clone(), depth).peekable();
        let reached = from_root.peek().is_some();
        let alone = (!reached).then(|| self.under(self.start.clone(), depth));
        from_root.chain(alone.into_iter().flatten()).filter(|entry| {
            let path = entry.path().strip_prefix(&self.root).unwrap_or(entry.path());
            self.glob.as_ref().is_none_or(|glob| glob.is_match(path))
        })
    }

    /// The start and what is under it, found by walking from `top`.
    fn under(&self, top: PathBuf, depth: Option<usize>) -> impl Iterator<Item = DirEntry> {
        let above = self.start.components().count() - top.components().count();
        let start = self.start.clone();
        let on_the_way = move |entry: &DirEntry| {
            start.starts_with(entry.path())
                || entry.path().starts_with(&start) && entry.file_name() != ".git"
        };
        WalkBuilder::new(top)
            .standard_filters(false)
            .git_ignore(true)
            .require_git(false)
            .max_depth(depth.map(|depth| depth + above))
            .sort_by_file_name(Ord::cmp)
            .filter_entry(on_the_way)
            .build()
            .flatten()
            .filter(move |entry| entry.depth() >= above)
    }
}

fn gather(lines: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for (count, line) in lines.enumerate() {
        if count == MOST_LINES || text.len() + line.len() > MOST_OUTPUT {
            return text + "[there is more; narrow the path, the glob or the pattern]";
        }
        text.extend([&line, "\n"]);
    }
    if text.is_empty() { "(nothing found)".into() } else { text }
}
