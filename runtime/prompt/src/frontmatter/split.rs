//! Finds where the frontmatter starts and ends.

use std::ops::Range;

use super::keys::{self, Key};
use crate::source::{Source, lines};
use crate::{Code, Diagnostic, Fix};

pub(super) struct Parts {
    pub(super) yaml: Range<usize>,
    /// Where the template starts.
    pub(super) body: usize,
}

/// The parts of a file that has frontmatter.
pub(super) fn split(source: &Source<'_>) -> Result<Option<Parts>, Diagnostic> {
    let text = &*source.text;
    let mut lines = lines(text).skip_while(|(_, line)| line.trim().is_empty());
    let Some((start, first)) = lines.clone().next() else { return Ok(None) };
    let fault =
        |message| source.fault(Code::BrokenFrontmatter, start..start + first.len(), message);
    if first.trim() != "---" {
        if is_unopened(lines.map(|(_, line)| line)) {
            let mistyped = if keys::entry(first).is_some() { 0 } else { first.len() + 1 };
            return Err(fault("the frontmatter has no opening line")
                .with_help("start the file with a line of `---`")
                .with_fixes([Fix::edit("Start with `---`", start..start + mistyped, "---\n")]));
        }
        return Ok(None);
    }
    lines.next();
    match lines.find(|(_, line)| ["---", "...", first.trim_end()].contains(&line.trim_end())) {
        Some((end, last)) => Ok(Some(Parts {
            yaml: start + first.len() + 1..end,
            body: text.len().min(end + last.len() + 1),
        })),
        None => Err(fault("the frontmatter is never closed")
            .with_label("it starts here")
            .with_help("end it with a line of `---`; for a horizontal rule, write `***`")),
    }
}

/// Whether the file starts with our keys above a `---`, and the line before them is mistyped or missing.
/// Sent as text, its `tools` would limit nothing.
fn is_unopened<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut has_key = false;
    for (index, line) in lines.enumerate() {
        let is_rule = line.starts_with("--") || line.starts_with(['–', '—']);
        match keys::entry(line) {
            Some((key, _)) => has_key |= Key::parse(key).is_some(),
            None if is_rule && index > 0 => return has_key,
            None if is_rule || (index > 0 && line.starts_with([' ', '-'])) => {}
            None => return false,
        }
    }
    false
}
