//! A file's text as the checkers see it, and the lines and columns of its offsets.

use std::ops::Range;
use std::rc::Rc;

use preflow_build::editor::TextEdit;
use preflow_prompt::editor::normalize;

/// What a column counts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Utf8,
    Utf16,
    Utf32,
}

impl Unit {
    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// Text with no byte order mark and with `\n` line ends. Its lines and columns are those of the original.
pub(crate) struct Text {
    pub(crate) body: Rc<str>,
    /// As it was saved or typed.
    pub(crate) original: Rc<str>,
    /// Where each line of `body` starts.
    lines: Vec<usize>,
}

impl Text {
    pub(crate) fn new(original: &str) -> Self {
        let (body, original): (Rc<str>, Rc<str>) = (normalize(original).into(), original.into());
        // To an editor, a `\r` by itself ends a line too.
        let breaks = body.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'\n' | b'\r'));
        let lines = std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect();
        Self { body, original, lines }
    }

    /// The line and the column of an offset, both from 0.
    pub(crate) fn position(&self, offset: usize, unit: Unit) -> (usize, usize) {
        let offset = self.body.floor_char_boundary(offset);
        let line = self.lines.partition_point(|&start| start <= offset) - 1;
        (line, self.body[self.lines[line]..offset].chars().map(|c| unit.width(c)).sum())
    }

    /// The offset of a line and a column, or of the nearest place that there is.
    pub(crate) fn offset(&self, line: usize, column: usize, unit: Unit) -> usize {
        let (line, mut left) = (self.line(line), column);
        let is_reached = |&(_, c): &(usize, char)| {
            left.checked_sub(unit.width(c)).map(|rest| left = rest).is_none()
        };
        self.body[line.clone()]
            .char_indices()
            .find(is_reached)
            .map_or(line.end, |(at, _)| line.start + at)
    }

    /// How wide its byte order mark is, if it has one.
    pub(crate) fn mark_width(&self, unit: Unit) -> usize {
        if self.original.starts_with('\u{feff}') { unit.width('\u{feff}') } else { 0 }
    }

    /// `text` with the line ends that this file has.
    pub(crate) fn in_own_style(&self, text: &str) -> String {
        if self.original.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() }
    }

    /// Its body after some edits that do not overlap.
    pub(crate) fn edited(&self, edits: &[TextEdit]) -> String {
        let (mut edits, mut text) = (edits.to_vec(), self.body.to_string());
        edits.sort_by_key(|(span, _)| span.start);
        edits.into_iter().rev().for_each(|(span, new)| text.replace_range(span, &new));
        text
    }

    /// Where `span` is in another version of the text, if it lies before or after all that differs.
    pub(crate) fn follow(&self, span: Range<usize>, other: &Self) -> Option<Range<usize>> {
        let (old, new) = (self.body.as_bytes(), other.body.as_bytes());
        if old.get(..span.end) == new.get(..span.end) {
            return Some(span);
        }
        let start = new.strip_suffix(old.get(span.start..)?)?.len();
        Some(start..start + span.len())
    }

    /// The bytes of a line, without its end.
    pub(crate) fn line(&self, line: usize) -> Range<usize> {
        let start = self.lines.get(line).copied().unwrap_or(self.body.len());
        start..self.lines.get(line + 1).map_or(self.body.len(), |next| next - 1)
    }
}
