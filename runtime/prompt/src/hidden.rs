//! Characters that show a reviewer one text and give a model another.

use std::ops::Range;

use crate::diagnostic::MAX_PER_FILE;
use crate::sanitize::{is_bidi_control, is_tag};
use crate::source::{Source, lines};
use crate::{Code, Diagnostic, Fix};

const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';

/// A run of hiding characters.
pub struct Hidden {
    /// Where it is.
    pub span: Range<usize>,
    /// Its description.
    pub what: String,
}

/// One fault for each line that hides text.
pub(crate) fn check(source: &Source<'_>) -> Vec<Diagnostic> {
    let fault = |Hidden { span, what }| {
        source
            .fault(Code::HiddenText, span.clone(), "invisible characters hide text from a reviewer")
            .with_label(what)
            .with_help("delete them; they are shown here as \u{fffd}")
            .with_fixes([Fix::edit("Delete the invisible characters", span, "")])
    };
    find(&source.text).take(MAX_PER_FILE).map(fault).collect()
}

/// The first hiding run of each line.
pub fn find(text: &str) -> impl Iterator<Item = Hidden> {
    lines(if text.is_ascii() { "" } else { text }).filter(|(_, line)| !line.is_ascii()).filter_map(
        |(start, line)| {
            let Hidden { span, what } = tags(line).or_else(|| reordering(line))?;
            Some(Hidden { span: start + span.start..start + span.end, what })
        },
    )
}

/// Tag characters mirror ASCII and are never drawn. Their one legitimate use is a region's flag emoji.
fn tags(line: &str) -> Option<Hidden> {
    let mut from = 0;
    loop {
        let start = from + line[from..].find(is_tag)?;
        let end = line[start..].find(|c| !is_tag(c)).map_or(line.len(), |length| start + length);
        let run = &line[start..end];
        let spelt: String =
            run.chars().filter(|&c| c != CANCEL_TAG).map(|c| char::from(c as u8)).collect();
        let is_region = (3..=6).contains(&spelt.len())
            && spelt.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
        if !(is_region && line[..start].ends_with(BLACK_FLAG) && run.ends_with(CANCEL_TAG)) {
            let what = format!(
                "Unicode tag characters that spell \"{}\"",
                crate::diagnostic::clip(&spelt)
            );
            return Some(Hidden { span: start..end, what });
        }
        from = end;
    }
}

/// Right-to-left prose has a use for embeddings and isolates, closed on their line, and none for overrides.
fn reordering(line: &str) -> Option<Hidden> {
    let controls = || line.char_indices().filter(|&(_, c)| is_bidi_control(c));
    let first = controls().next()?;
    let closers = controls().filter(|(_, c)| matches!(c, '\u{202c}' | '\u{2069}')).count();
    let is_prose = line.chars().any(is_right_to_left) && controls().count() <= 2 * closers;
    let (at, c, kind) = match controls().find(|(_, c)| matches!(c, '\u{202d}' | '\u{202e}')) {
        Some((at, c)) => (at, c, "override"),
        None if is_prose => return None,
        None => (first.0, first.1, "control"),
    };
    let what = format!(
        "U+{:04X}, a bidirectional {kind}, changes the order in which the line is shown",
        u32::from(c)
    );
    Some(Hidden { span: at..at + c.len_utf8(), what })
}

fn is_right_to_left(c: char) -> bool {
    c.is_alphabetic()
        && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
}
