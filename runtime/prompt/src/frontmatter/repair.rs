//! Accepts the values that people leave unquoted and other agent tools let pass, such as
//! `description: Use when: the build fails` and `argument-hint: [file] [line]`.
//!
//! Such a value is overwritten with as many `x`s, so that the parser takes it and every offset stays true.

use std::collections::HashMap;
use std::ops::Range;

use super::keys::{self, Key};
use crate::source::lines;

#[derive(Default)]
pub(super) struct Repaired {
    pub(super) text: String,
    /// What each overwritten value said, by its offset.
    pub(super) values: HashMap<usize, String>,
}

/// Repairs each top-level entry that does not parse by itself and reads as plain text.
pub(super) fn repair(yaml: &str, parses: impl Fn(&str) -> bool) -> Repaired {
    let mut repaired = Repaired::default();
    for range in entries(yaml) {
        let entry = yaml[range.clone()].trim_end();
        let Some(value) = plain_value(entry).filter(|_| !parses(entry)) else { continue };
        let start = range.start + entry.len() - value.len();
        repaired.text.push_str(&yaml[repaired.text.len()..start]);
        repaired.text.extend(std::iter::repeat_n('x', value.len()));
        repaired.values.insert(start, value.lines().map(str::trim).collect::<Vec<_>>().join(" "));
    }
    repaired.text.push_str(&yaml[repaired.text.len()..]);
    repaired
}

/// Each unindented line, with the indented ones that follow it.
fn entries(yaml: &str) -> Vec<Range<usize>> {
    let mut entries: Vec<Range<usize>> = Vec::new();
    for (start, line) in lines(yaml) {
        match entries.last_mut() {
            Some(entry) if line.is_empty() || line.starts_with(' ') => {
                entry.end = start + line.len()
            }
            _ => entries.push(start..start + line.len()),
        }
    }
    entries
}

/// The entry's value, unless it was more likely meant as YAML and is broken.
fn plain_value(entry: &str) -> Option<&str> {
    let (key, rest) = keys::entry(entry)?;
    let value = rest.trim_start_matches([' ', '\t']);
    let hides_a_key = |line: &str| {
        keys::entry(line.trim_start()).is_some_and(|(key, _)| Key::parse(key).is_some())
    };
    if value.lines().skip(1).any(hides_a_key) {
        return None;
    }
    let mut chars = value.chars();
    let (first, rest) = (chars.next()?, chars.as_str());
    let is_text = match (Key::parse(key), first) {
        (_, '\n' | '#' | '|' | '>' | '&' | '!') => false,
        (Some(Key::Tools | Key::DisallowedTools), _) => {
            value == "*" || (first.is_alphabetic() && value.ends_with(')'))
        }
        (Some(Key::Label | Key::Description) | None, '"' | '\'') => rest.contains(first),
        (Some(Key::Label | Key::Description) | None, '[') => {
            value.matches('[').count() == value.matches(']').count()
        }
        (Some(Key::Label | Key::Description) | None, '{') => value.starts_with("{{"),
        (Some(Key::Label | Key::Description) | None, '*') => {
            rest.is_empty() || !rest.chars().all(char::is_alphanumeric)
        }
        (Some(Key::Label | Key::Description) | None, _) => true,
        (Some(_), _) => false,
    };
    is_text.then_some(value)
}
