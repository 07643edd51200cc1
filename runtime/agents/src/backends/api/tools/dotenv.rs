//! The text of a dotenv file with its values masked, and the way back from a changed copy of that text.
//!
//! A model reads, searches and edits only the masked text, so no answer of a tool depends on a value. Loaders
//! disagree on the syntax, and their parsers keep neither layout nor comments. So this one shows what it knows
//! to be a name, and masks all else.

use std::collections::{HashMap, HashSet, VecDeque};
use std::iter::from_fn;
use std::sync::LazyLock;

use preflow_engine::agent::REDACTED;
use preflow_prompt::strip_bom;
use regex::Regex;

use super::Output;

/// The start of an assignment, which may be commented out.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[ \t]*(#[# \t]*)?(?:export[ \t]+)?([A-Za-z_][A-Za-z0-9_.-]*)[ \t]*=[ \t]*")
        .expect("the pattern is valid")
});

const QUOTES: [&str; 5] = ["\"\"\"", "'''", "\"", "'", "`"];
const LINE_BREAKS: [char; 2] = ['\r', '\n'];

/// The text with a placeholder for each value and comment. A value of several lines becomes one line.
pub(super) fn mask(text: &str) -> String {
    entries(strip_bom(text)).map(|entry| entry.masked() + entry.line_break).collect()
}

/// Gives the placeholders in `changed`, which began as the [`mask`] of `old`, their values back.
///
/// A value goes back only to its own line, and is given up only for a new value of its variable.
pub(super) fn unmask(old: &str, changed: &str) -> Output {
    let mut hidden = HashMap::<String, VecDeque<Entry<'_>>>::new();
    for entry in entries(old).filter(Entry::is_masked) {
        hidden.entry(entry.masked()).or_default().push_back(entry);
    }
    let (mut new, mut kept, mut set) = (Vec::new(), HashSet::new(), HashSet::new());
    for entry in entries(changed) {
        if entry.text.contains(REDACTED) {
            let line = entry.text.trim_end();
            let original = hidden.get_mut(line).and_then(VecDeque::pop_front).ok_or_else(|| {
                format!("{REDACTED} stands for a value that you may not see: edit around it")
            })?;
            kept.insert(line);
            new.push(Entry { line_break: entry.line_break, ..original });
        } else if entry.is_unclosed {
            return Err(format!("`{}` opens a quote and does not end with it", entry.text));
        } else {
            set.extend(entry.variable);
            new.push(entry);
        }
    }
    for entry in entries(old).filter(Entry::is_masked) {
        let line = entry.masked();
        if hidden[&line].is_empty() {
            continue;
        } else if !entry.variable.is_some_and(|name| set.contains(name)) {
            return Err(format!(
                "`{line}` would be lost: keep each such line as `read` shows it. \
                 To remove a variable, first set it to nothing"
            ));
        } else if kept.contains(line.as_str()) {
            return Err(format!("`{line}` occurs more than once: set all of them"));
        }
    }
    let text: String = new.iter().flat_map(|entry| [entry.text, entry.line_break]).collect();
    // A quote that was left open in the old text could pair with a new one, and turn values inside out.
    let has_text = |text: &&str| !text.is_empty();
    let (found, meant) =
        (entries(&text).map(|entry| entry.text), new.iter().map(|entry| entry.text));
    if !found.filter(has_text).eq(meant.filter(has_text)) {
        return Err("a masked value has a quote that is not closed: ask the user to fix it".into());
    }
    Ok(text)
}

/// Whether `changed` keeps none of several masked values, as when a template is written over the file.
pub(super) fn replaces_all(old: &str, changed: &str) -> bool {
    let values = |text| entries(text).filter(|entry| entry.variable.is_some() && entry.is_masked());
    values(old).count() > 1 && !values(changed).any(|entry| entry.text.contains(REDACTED))
}

/// A line, or an assignment whose quoted value spans several.
#[derive(Clone, Copy)]
struct Entry<'a> {
    text: &'a str,
    line_break: &'a str,
    /// How many bytes of the text a model may see.
    shown: usize,
    /// The variable that it sets.
    variable: Option<&'a str>,
    is_unclosed: bool,
}

fn entries(mut rest: &str) -> impl Iterator<Item = Entry<'_>> {
    from_fn(move || {
        let entry = (!rest.is_empty()).then(|| Entry::first(rest))?;
        rest = &rest[entry.text.len() + entry.line_break.len()..];
        Some(entry)
    })
}

impl<'a> Entry<'a> {
    fn first(text: &'a str) -> Self {
        let line = first_line(text);
        let (mut end, mut variable, mut is_unclosed) = (line.len(), None, false);
        let assignment =
            ASSIGNMENT.captures(line).filter(|found| is_name(&found[2], &line[found[0].len()..]));
        let shown = match assignment {
            Some(found) => {
                let start = found[0].len();
                if found.get(1).is_none() {
                    variable = found.get(2).map(|name| name.as_str());
                    match value_length(&text[start..]) {
                        Some(length) => end = start + length,
                        None => is_unclosed = true,
                    }
                }
                if matches!(text[start..end].trim(), "" | "\"\"" | "''") { end } else { start }
            }
            // A blank line, or a rule between sections.
            None if line.trim_matches([' ', '\t', '#', '-', '=']).is_empty() => end,
            None => line.len() - line.trim_start_matches([' ', '\t', '#']).len(),
        };
        let (text, rest) = text.split_at(end);
        let line_break = ["\r\n", "\n", "\r"].into_iter().find(|end| rest.starts_with(end));
        Self { text, line_break: line_break.unwrap_or_default(), shown, variable, is_unclosed }
    }

    fn is_masked(&self) -> bool {
        self.shown < self.text.len()
    }

    fn masked(&self) -> String {
        [&self.text[..self.shown], if self.is_masked() { REDACTED } else { "" }].concat()
    }
}

/// A line of Base64 or Base32 that ends in padding looks like an assignment of nothing. It has mixed case or
/// digits, as few names do.
fn is_name(name: &str, value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| name.as_bytes().iter().any(class);
    let is_one_case = !(has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase));
    let has_value =
        value.trim_start_matches(['"', '\'', '`']).starts_with(|c| !"=\\#,".contains(c));
    has_value || is_one_case && (name.contains('_') || !has(u8::is_ascii_digit))
}

/// How far a value and the comment after it reach, unless it opens a quote that is not closed.
fn value_length(text: &str) -> Option<usize> {
    let line = first_line(text);
    let Some(quote) = QUOTES.into_iter().find(|quote| text.starts_with(quote)) else {
        return Some(line.len());
    };
    let mut rest = text[quote.len()..].chars();
    while !rest.as_str().starts_with(quote) {
        if rest.next()? == '\\' {
            rest.next();
        }
    }
    let closed = text.len() - rest.as_str().len() + quote.len();
    let after = first_line(&text[closed..]);
    // On a later line, a quote with more after it is the start of another variable's value.
    let is_end = closed <= line.len() || after.trim().chars().next().is_none_or(|c| c == '#');
    is_end.then_some(closed + after.len())
}

fn first_line(text: &str) -> &str {
    text.split(LINE_BREAKS).next().unwrap_or_default()
}
