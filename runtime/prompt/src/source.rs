//! A file's text with its byte order mark and line ends normalised, so that nothing later depends on how
//! it was saved.

use std::borrow::Cow;
use std::ops::Range;

use crate::encoding::strip_bom;
use crate::{Code, Diagnostic};

/// Text with no byte order mark and with `\n` line ends. Lines and columns are those of the file.
pub struct Source<'a> {
    pub(crate) path: &'a str,
    /// The normalised text.
    pub text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    /// Normalises the text of the file at `path`.
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let text = strip_bom(text);
        let text = if !text.contains('\r') {
            Cow::Borrowed(text)
        } else if text.contains('\n') {
            Cow::Owned(text.replace("\r\n", "\n"))
        } else {
            Cow::Owned(text.replace('\r', "\n"))
        };
        Source { path, text }
    }

    pub(crate) fn fault(
        &self,
        code: Code,
        span: Range<usize>,
        message: impl AsRef<str>,
    ) -> Diagnostic {
        Diagnostic::new(code, message).at(self.path, &self.text, span)
    }
}

/// Each line of `text`, without its line end, and the offset at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.strip_suffix('\n').unwrap_or(line)))
    })
}
