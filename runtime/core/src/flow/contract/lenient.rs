//! Reads JSON as models write it: with a trailing comma, a comment, single quotes, a bare key or a raw
//! line break in a string. Nothing else is let through, and nothing is completed.

use std::fmt;

use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast, parse_to_ast};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use crate::types::wording::shorten;
use crate::types::{REDACTED, Redactor};

const LENIENCY: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: true,
    allow_trailing_commas: true,
    allow_single_quoted_strings: true,
    allow_missing_commas: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// As deep as serde_json reads, so that what is taken can be read again from the store.
const MAX_DEPTH: usize = 127;

/// Why a text does not start with a value.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    /// The text ends before the value does.
    CutOff,
    Invalid(String),
}

impl Unreadable {
    fn invalid(why: impl fmt::Display) -> Self {
        Self::Invalid(why.to_string())
    }
}

/// Reads the value that a text starts with, and removes the secrets from it. The length is all that was
/// looked at, so a search that goes on from there stays linear.
pub(crate) fn leading(text: &str, redactor: &Redactor) -> (Result<Value, Unreadable>, usize) {
    let mut source = Source { rest: text, copy: String::new() };
    let value = source.take_value().and_then(|()| {
        let parsed = parse_to_ast(&source.copy, &CollectOptions::default(), &LENIENCY);
        convert(parsed.map_err(Unreadable::invalid)?.value.ok_or(Unreadable::CutOff)?, redactor)
    });
    (value, text.len() - source.rest.len())
}

/// The value that a text holds, if it holds nothing else.
pub(crate) fn whole(text: &str, redactor: &Redactor) -> Option<Value> {
    let (value, length) = leading(text, redactor);
    value.ok().filter(|_| after_comments(&text[length..]) == Some(""))
}

/// What follows the space and comments that a text starts with, unless it ends inside a `/*`.
pub(crate) fn after_comments(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        text = match text.split_at_checked(2) {
            Some(("//", comment)) => comment.trim_start_matches(|c| !matches!(c, '\n' | '\r')),
            Some(("/*", comment)) => comment.split_once("*/")?.1,
            _ => return Some(text),
        };
    }
}

/// Cuts one value out of a longer text. The parser takes only a whole document, and no raw line break.
struct Source<'a> {
    rest: &'a str,
    copy: String,
}

impl Source<'_> {
    /// Goes as far as the bracket that closes the first, or to what cannot be JSON. The parser judges it.
    fn take_value(&mut self) -> Result<(), Unreadable> {
        let mut depth = 0_usize;
        loop {
            let Some(next) = after_comments(self.rest).filter(|next| !next.is_empty()) else {
                return self.cut_off();
            };
            self.take(self.rest.len() - next.len());
            if next.starts_with(['"', '\'']) {
                self.take_string()?;
            } else {
                let mut scanner = Scanner::new(next, &ScannerOptions::default());
                match scanner.scan() {
                    Ok(Some(Token::OpenBrace | Token::OpenBracket)) => depth += 1,
                    Ok(Some(Token::CloseBrace | Token::CloseBracket)) => {
                        depth = depth.saturating_sub(1);
                    }
                    Ok(Some(_)) => {}
                    Ok(None) => return self.cut_off(),
                    Err(error) => {
                        self.take(scanner.token_end());
                        // The parser is shown the character at fault, which may begin a fence.
                        let fault = next.get(scanner.token_end()..error.range().end);
                        self.copy.push_str(fault.unwrap_or_default());
                        return Ok(());
                    }
                }
                self.take(scanner.token_end());
            }
            match depth {
                0 => return Ok(()),
                1..=MAX_DEPTH => {}
                _ => {
                    return Err(Unreadable::invalid(format!("it is over {MAX_DEPTH} levels deep")));
                }
            }
        }
    }

    /// Escapes a string's line breaks, and puts as many after it, so that an error names the right line.
    fn take_string(&mut self) -> Result<(), Unreadable> {
        let (quote, mut lines) = (char::from(self.rest.as_bytes()[0]), 0);
        self.take(1);
        while let Some(plain) = self.rest.find([quote, '\\', '\n', '\r']) {
            self.take(plain);
            match self.rest.as_bytes()[0] {
                b'\\' => self.take(self.rest.ceil_char_boundary(2)),
                b'\r' => self.replace(r"\r"),
                b'\n' => {
                    self.replace(r"\n");
                    lines += 1;
                }
                _ => {
                    self.take(1);
                    self.copy.extend(std::iter::repeat_n('\n', lines));
                    return Ok(());
                }
            }
        }
        self.cut_off()
    }

    fn take(&mut self, length: usize) {
        let (taken, rest) = self.rest.split_at(length);
        self.copy.push_str(taken);
        self.rest = rest;
    }

    fn replace(&mut self, escape: &str) {
        self.copy.push_str(escape);
        self.rest = &self.rest[1..];
    }

    fn cut_off(&mut self) -> Result<(), Unreadable> {
        self.rest = "";
        Err(Unreadable::CutOff)
    }
}

fn convert(value: ast::Value<'_>, redactor: &Redactor) -> Result<Value, Unreadable> {
    Ok(match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(bool) => bool.value.into(),
        ast::Value::NumberLit(number) if redactor.is_secret_number(number.value) => REDACTED.into(),
        ast::Value::NumberLit(number) => Value::Number(
            number.value.parse().map_err(|_| Unreadable::invalid("a number is out of range"))?,
        ),
        ast::Value::StringLit(text) => redactor.text(text.value.into_owned()).into(),
        ast::Value::Array(list) => {
            let items = list.elements.into_iter().map(|item| convert(item, redactor));
            Value::Array(items.collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => distinct_fields(object, redactor)?.into(),
    })
}

/// Of a field that is given twice with different values, it would be a guess which was meant.
fn distinct_fields(
    object: ast::Object<'_>,
    redactor: &Redactor,
) -> Result<Map<String, Value>, Unreadable> {
    let mut fields = Map::new();
    for field in object.properties {
        let value = convert(field.value, redactor)?;
        match fields.entry(redactor.text(field.name.into_string())) {
            Entry::Vacant(entry) => _ = entry.insert(value),
            Entry::Occupied(first) if *first.get() == value => {}
            Entry::Occupied(first) => {
                let name = shorten(first.key(), 80);
                let why =
                    format!("`{}` is given twice, with different values", name.escape_debug());
                return Err(Unreadable::Invalid(why));
            }
        }
    }
    Ok(fields)
}
