//! Splits the manifests that are programs (Gradle, Gemfile, mix.exs, setup.py, Package.swift) into
//! tokens. That tells code from comments and strings, which is as far as one can go without running
//! them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Symbol(char),
    LineEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    /// `# …`
    Hash,
    /// `// …` and `/* … */`
    Slashes,
}

pub(super) fn tokens(mut rest: &str, comments: Comments) -> Vec<Token<'_>> {
    let line_comment = if comments == Comments::Hash { "#" } else { "//" };
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (token, after) = if rest.starts_with(line_comment) {
            (None, &rest[rest.find('\n').unwrap_or(rest.len())..])
        } else if comments == Comments::Slashes && rest.starts_with("/*") {
            (None, rest[2..].split_once("*/").map_or("", |(_, after)| after))
        } else if matches!(first, '"' | '\'') {
            let (text, after) = string(rest, first);
            (Some(Token::Text(text)), after)
        } else if is_word_part(first) {
            let (word, after) =
                rest.split_at(rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()));
            (Some(Token::Word(word)), after)
        } else {
            let token = match first {
                '\n' => Some(Token::LineEnd),
                space if space.is_whitespace() => None,
                symbol => Some(Token::Symbol(symbol)),
            };
            (token, &rest[first.len_utf8()..])
        };
        tokens.extend(token);
        rest = after;
    }
    tokens
}

/// The tokens of `text`, for a language in which line ends don't matter.
pub(super) fn tokens_without_lines(text: &str, comments: Comments) -> Vec<Token<'_>> {
    let mut tokens = tokens(text, comments);
    tokens.retain(|&token| token != Token::LineEnd);
    tokens
}

pub(super) fn lines<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.split(|&token| token == Token::LineEnd)
}

/// Every suffix of `tokens`, so that a slice pattern can be tried at each place.
pub(super) fn tails<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    (0..tokens.len()).map(|start| &tokens[start..])
}

/// The string that `tokens` start with, as the argument of a call with or without parentheses.
pub(super) fn argument<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    match *tokens {
        [Token::Symbol('('), Token::Text(text), ..] | [Token::Text(text), ..] => Some(text),
        _ => None,
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Splits `source`, which starts with `quote`, into the string's content and what follows it. A
/// quote that its line doesn't close, as in a regular expression, spoils only that line.
fn string(source: &str, quote: char) -> (&str, &str) {
    let triple = if quote == '"' { "\"\"\"" } else { "'''" };
    if let Some(body) = source.strip_prefix(triple) {
        return body.split_once(triple).unwrap_or((body, ""));
    }
    let body = &source[1..];
    let mut chars = body.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '\n' => return body.split_at(at),
            _ if c == quote => return (&body[..at], &body[at + 1..]),
            _ => {}
        }
    }
    (body, "")
}
