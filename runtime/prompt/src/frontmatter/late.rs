//! Frontmatter below a comment, such as a licence.
//!
//! It is text, as it is to other tools, and so nothing in it is an error. Only its tool limits are read,
//! since a task would otherwise get every tool.

use std::ops::Range;

use super::keys::{self, Key};
use super::read::Header;
use super::yaml::{self, Entry, Kind, Node};
use crate::source::{Source, lines};
use crate::{Code, Diagnostic};

/// How a comment starts and ends. Of two starts, the longer comes first.
const COMMENTS: &[(&str, &str)] = &[
    ("<!--", "-->"),
    ("{{!--", "--}}"),
    ("{{!", "}}"),
    ("/*", "*/"),
    ("#", "\n"),
    ("//", "\n"),
    ("[//]:", "\n"),
    ("[comment]:", "\n"),
];

/// The header of a file that does not start with frontmatter.
pub(super) fn read(source: &Source<'_>, faults: &mut Vec<Diagnostic>) -> Header {
    let mut header = Header::default();
    let Some((opening, yaml)) = find(&source.text) else { return header };
    let mut read = Header::default();
    for entry in entries(&source.text[yaml]) {
        if let Some(key @ (Key::Tools | Key::DisallowedTools)) = Key::parse(&entry.key) {
            // A value of the wrong kind limits nothing. It is reported once the comment is moved.
            _ = read.set(key, &entry);
        }
    }
    (header.frontmatter.tools, header.is_late) = (read.frontmatter.tools, true);
    let label = if header.frontmatter.tools == crate::Tools::default() {
        "so it is sent as text, and sets nothing"
    } else {
        "so it is sent as text, and sets nothing but a task's tool limits"
    };
    faults.push(
        source
            .fault(Code::LateFrontmatter, opening, "the frontmatter is not at the top of the file")
            .with_label(label)
            .with_help("move what stands above it to below it, or into it as `#` comments"),
    );
    header
}

/// The opening `---` and the YAML of the first thing below the comments, if that has a key of ours.
fn find(text: &str) -> Option<(Range<usize>, Range<usize>)> {
    let mut rest = text.trim_start();
    while let Some((open, close)) = COMMENTS.iter().find(|(open, _)| rest.starts_with(open)) {
        rest = rest[open.len()..].split_once(close)?.1.trim_start();
    }
    let start = text.len() - rest.len();
    let mut lines = lines(rest);
    let (_, opening) = lines.next().filter(|(_, line)| line.trim_end() == "---")?;
    let mut has_key = false;
    for (at, line) in lines {
        match keys::entry(line) {
            _ if matches!(line.trim_end(), "---" | "...") => {
                let yaml = start + opening.len() + 1..start + at;
                return has_key.then_some((start..start + "---".len(), yaml));
            }
            Some((key, _)) => has_key |= Key::parse(key).is_some() || keys::meant(key).is_some(),
            None if line.is_empty()
                || line.starts_with([' ', '\t', '#', '-', ']', '}', '"', '\'']) => {}
            // Prose between two horizontal rules.
            None => return None,
        }
    }
    None
}

/// If the whole does not parse, each key is tried alone, so that a mistake in one lifts no limit.
fn entries(yaml: &str) -> Vec<Entry> {
    let parse = |yaml| match yaml::parse(yaml, 0) {
        Ok(Some(Node { kind: Kind::Map(entries), .. })) => Some(entries),
        _ => None,
    };
    parse(yaml).unwrap_or_else(|| {
        let starts = lines(yaml).filter(|(_, line)| keys::entry(line).is_some()).map(|(at, _)| at);
        let ends = starts.clone().skip(1).chain([yaml.len()]);
        starts.zip(ends).filter_map(|(start, end)| parse(&yaml[start..end])).flatten().collect()
    })
}
