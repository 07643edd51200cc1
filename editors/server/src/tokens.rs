//! Splits Rust into tokens, even where it is half typed and the compiler's lexer gives up.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// A string or a character, with its quotes.
    Quoted,
    Comment,
    /// One character of punctuation, or a bracket.
    Symbol,
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
    /// False for a string or a comment that the text ends in.
    pub(crate) is_closed: bool,
}

impl<'a> Token<'a> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// What is between the quotes of a string, with its escapes as they are.
    pub(crate) fn content(&self) -> Option<&'a str> {
        let (_, rest) = self.text.split_once('"').filter(|_| self.kind == Kind::Quoted)?;
        Some(if self.is_closed { rest.rsplit_once('"')?.0 } else { rest })
    }
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let (kind, length) = first(rest)?;
        let start = text.len() - rest.len();
        end = length.map_or(text.len(), |length| start + length);
        Some(Token { kind, text: &text[start..end], start, is_closed: length.is_some() })
    })
}

/// The token that `text` starts with, and its length unless it is never closed.
fn first(text: &str) -> Option<(Kind, Option<usize>)> {
    let word = |text: &str| text.len() - text.trim_start_matches(is_word).len();
    let raw = text.strip_prefix(['b', 'c']).unwrap_or(text).strip_prefix('r');
    let raw = raw.map(|rest| rest.split_at(rest.len() - rest.trim_start_matches('#').len()));
    Some(match (text.chars().next()?, raw) {
        _ if text.starts_with("//") => (Kind::Comment, text.find('\n')),
        _ if text.starts_with("/*") => (Kind::Comment, block_comment(text)),
        (_, Some((hashes, rest))) if rest.starts_with('"') => {
            let end = rest[1..].find(&format!("\"{hashes}"));
            (Kind::Quoted, end.map(|end| text.len() - rest.len() + end + 2 + hashes.len()))
        }
        ('r', Some(("#", rest))) => (Kind::Word, Some(2 + word(rest))),
        ('"', _) => (Kind::Quoted, quoted(text, '"')),
        // Any other `'` starts a lifetime.
        ('\'', _) if text[1..].starts_with('\\') || text.chars().nth(2) == Some('\'') => {
            (Kind::Quoted, quoted(text, '\''))
        }
        (first, _) if is_word(first) => (Kind::Word, Some(word(text))),
        (first, _) => (Kind::Symbol, Some(first.len_utf8())),
    })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let is_end = |&(_, c): &(usize, char)| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == quote && !was_escaped
    };
    text.char_indices().skip(1).find(is_end).map(|(at, _)| at + 1)
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
}
