//! JavaScript taken from a file, with the way back from a span of the code to its place there.

use std::sync::{Arc, OnceLock};

use oxc_span::Span;

use super::{Place, Source};

pub(crate) struct Script {
    pub code: String,
    written: Place,
    style: Style,
    /// Pairs of offsets, in the code and in the file, from which the two texts run in step.
    anchors: OnceLock<Vec<(usize, usize)>>,
}

/// How a scalar is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

impl Script {
    /// The code of a YAML or JSON scalar.
    pub(super) fn embedded(code: &str, written: Place, style: Style) -> Self {
        Self { code: code.to_owned(), written, style, anchors: OnceLock::new() }
    }

    pub(super) fn whole_file(source: Source) -> Self {
        let source = Arc::new(source);
        let written = Place { range: 0..source.text.len(), source: source.clone() };
        Self::embedded(&source.text, written, Style::Block)
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        let start = self.offset_in_file(span.start as usize);
        let end = self.offset_in_file(span.end.saturating_sub(1) as usize) + 1;
        Place { source: self.written.source.clone(), range: start..end }
    }

    fn offset_in_file(&self, offset: usize) -> usize {
        let anchors = self.anchors.get_or_init(|| self.align());
        let (in_code, in_file) = anchors[anchors.partition_point(|&(at, _)| at <= offset) - 1];
        (in_file + offset - in_code).min(self.written.range.end.saturating_sub(1))
    }

    /// Indenting and folding change only white space, so once quotes and escapes are accounted
    /// for, the nth visible character of the code is the nth of the file.
    fn align(&self) -> Vec<(usize, usize)> {
        if matches!(self.style, Style::Plain | Style::Block) {
            return self.align_unquoted();
        }
        let mut anchors = vec![(0, self.written.range.start)];
        let visible = self.code.char_indices().filter(|(_, c)| !c.is_ascii_whitespace());
        for ((in_code, _), in_file) in visible.zip(self.visible_in_file()) {
            if anchors.last().is_some_and(|&(code, file)| in_code + file != in_file + code) {
                anchors.push((in_code, in_file));
            }
        }
        anchors
    }

    /// With no escapes, the two texts run in step for as long as their bytes agree.
    fn align_unquoted(&self) -> Vec<(usize, usize)> {
        let Place { source, range } = &self.written;
        let mut code = self.code.as_bytes();
        let mut file = source.text.as_bytes().get(range.clone()).unwrap_or_default();
        let mut anchors = vec![(0, range.start)];
        loop {
            (code, file) = (code.trim_ascii_start(), file.trim_ascii_start());
            let same = code.iter().zip(file).take_while(|(a, b)| a == b).count();
            if same == 0 {
                return anchors;
            }
            anchors.push((self.code.len() - code.len(), range.end - file.len()));
            (code, file) = (&code[same..], &file[same..]);
        }
    }

    /// Where each visible character of a quoted scalar is.
    fn visible_in_file(&self) -> impl Iterator<Item = usize> {
        let Place { source, range } = &self.written;
        let mut at = range.start + 1;
        std::iter::from_fn(move || {
            loop {
                let (start, rest) = (at, source.text.get(at..range.end)?);
                let first = rest.chars().next()?;
                let (length, visible) = match (self.style, first) {
                    (Style::DoubleQuoted, '\\') => escape(rest),
                    (Style::SingleQuoted, '\'') => (2, true),
                    _ => (first.len_utf8(), !first.is_ascii_whitespace()),
                };
                at += length;
                if visible {
                    return Some(start);
                }
            }
        })
    }
}

/// The length of the escape that `text` starts with, and whether it stands for a visible character.
fn escape(text: &str) -> (usize, bool) {
    let length = match text.as_bytes().get(1) {
        Some(b'x') => 4,
        Some(b'u') => 6,
        Some(b'U') => 10,
        Some(b'n' | b'r' | b't' | b'f' | b' ' | b'\t' | b'\n') => return (2, false),
        _ => return (2, true),
    };
    let code = text.get(2..length).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    // The second half of a surrogate pair adds no character of its own.
    (length, !matches!(code, Some(0x09 | 0x0A | 0x0C | 0x0D | 0x20 | 0xDC00..=0xDFFF)))
}
