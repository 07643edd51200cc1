//! A file of JSON, TOML or YAML that a user wrote. Each error in it is shown with its line.

mod attachments;
mod limits;
mod probe;
mod repeats;
mod typed;

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use preflow_core::flow::contract::Schema;
use preflow_core::types::wording;
use preflow_engine::sys::text::{pasted_cause, read_text};
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;

pub(crate) use self::attachments::{Attacher, Files};
use self::limits::{JSON_DEPTH, TOML_DEPTH, YAML_DEPTH};
use self::probe::Probe;
use self::typed::Members;
use crate::failure::Failure;

const MAX_WARNINGS: usize = 10;

pub(crate) struct Document {
    path: PathBuf,
    text: String,
    format: Format,
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Toml,
    Yaml,
}

/// A parser's error, with its line and column.
struct ParseError {
    message: String,
    position: Option<(usize, usize)>,
}

impl Document {
    /// The format goes by the extension, or else by the first line that is neither blank nor a comment.
    pub(crate) fn read(path: &Path) -> Result<Self, Failure> {
        let text = read_text(path)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let first =
            text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let mark = first.and_then(|line| line.chars().find(|c| "{[=:".contains(*c)));
        let format = match (extension.to_str(), first, mark) {
            // TOML is the one format in which nothing at all is an empty table.
            (_, None, _) | (Some("toml"), ..) => Format::Toml,
            (Some("json"), ..) => Format::Json,
            (Some("yaml" | "yml"), ..) => Format::Yaml,
            (.., Some('{')) => Format::Json,
            (.., Some('[' | '=')) => Format::Toml,
            _ => Format::Yaml,
        };
        Ok(Self { path: path.to_owned(), text, format })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        self.deserialize(PhantomData).map_err(|error| self.failure(&error))
    }

    /// The keys and values of the outermost table, each value read by the schema for its key.
    pub(crate) fn members(
        &self,
        schema_of: &dyn Fn(&str) -> Option<Schema<'static>>,
    ) -> Result<Vec<(String, Value)>, Failure> {
        self.deserialize(Members { document: self, schema_of })
            .map_err(|error| self.failure(&error))
    }

    /// A warning for each key that stands twice. TOML and YAML make an error of that.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let Format::Json = self.format else { return Vec::new() };
        let warning = |(key, offset): (String, usize)| {
            let (place, key) =
                (self.place(Some(self.position(offset))), wording::shorten(&key, 80));
            format!("{place}: the key `{key}` is given twice, and the last value is used")
        };
        repeats::repeated_keys(&self.text).into_iter().take(MAX_WARNINGS).map(warning).collect()
    }

    fn failure(&self, ParseError { message, position }: &ParseError) -> Failure {
        let failure = self.error_at(*position, reworded(message));
        let line = position.and_then(|(line, _)| self.text.lines().nth(line.checked_sub(1)?));
        match line.and_then(|line| pasted_cause(line, matches!(self.format, Format::Json))) {
            Some(cause) => failure.with_help(cause),
            None => failure,
        }
    }

    /// An error that was found after parsing, shown at the last of these nested keys.
    pub(crate) fn error_at_key(&self, keys: &[&str], message: impl Display) -> Failure {
        self.error_at(self.deserialize(Probe(keys)).err().and_then(|error| error.position), message)
    }

    /// No excerpt is shown, since the line may hold a credential.
    fn error_at(&self, position: Option<(usize, usize)>, message: impl Display) -> Failure {
        Failure::usage(format!("{}: {message}", self.place(position)))
    }

    fn place(&self, position: Option<(usize, usize)>) -> String {
        let position =
            position.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
        format!("{}{position}", self.path.display())
    }

    fn deserialize<T, S>(&self, seed: S) -> Result<T, ParseError>
    where
        S: for<'de> DeserializeSeed<'de, Value = T>,
    {
        let text = self.text.as_str();
        match self.format {
            Format::Json => {
                let mut json = serde_json::Deserializer::from_str(text);
                let value = seed.deserialize(&mut json);
                value.and_then(|value| json.end().map(|()| value)).map_err(|why| {
                    ParseError::new(json_error(&why), Some((why.line(), why.column().max(1))))
                })
            }
            Format::Toml => {
                let error = |prefix, why: toml::de::Error| {
                    let position = why.span().map(|span| self.position(span.start));
                    let limit = limits::of_depth(why.message(), "TOML", TOML_DEPTH);
                    ParseError::new(limit.unwrap_or(format!("{prefix}{}", why.message())), position)
                };
                let toml = toml::Deserializer::parse(text)
                    .map_err(|why| error("not valid TOML: ", why))?;
                seed.deserialize(toml).map_err(|why| error("", why))
            }
            Format::Yaml => {
                use serde_saphyr::{
                    UserMessageFormatter, with_deserializer_from_str_with_options as read,
                };
                read(text, limits::yaml_options(), |yaml| seed.deserialize(yaml)).map_err(|why| {
                    let position =
                        why.location().map(|at| (at.line() as usize, at.column() as usize));
                    let message = why.render_with_formatter(&UserMessageFormatter);
                    let limit = limits::of_yaml(&why)
                        .or_else(|| limits::of_depth(&message, "YAML", YAML_DEPTH));
                    ParseError::new(limit.unwrap_or(message), position)
                })
            }
        }
    }

    fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        (before.matches('\n').count() + 1, column + 1)
    }
}

impl ParseError {
    fn new(message: impl Display, position: Option<(usize, usize)>) -> Self {
        let message = message.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
        Self { message: wording::shorten(message.trim(), 600), position }
    }
}

/// The limit that some JSON has passed, if that is its error.
pub(crate) fn json_limit(error: &serde_json::Error) -> Option<String> {
    limits::of_depth(&error.to_string(), "JSON", JSON_DEPTH)
}

fn json_error(error: &serde_json::Error) -> String {
    let prefix = if error.is_data() { "" } else { "not valid JSON: " };
    json_limit(error).unwrap_or_else(|| format!("{prefix}{error}"))
}

/// Puts serde's messages in a user's words, with the nearest name for an unknown one.
fn reworded(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(name) if message.starts_with("unknown field") => wording::unknown("key", name, names),
        _ if message.contains("expected string scalar") => {
            "expected text, and found a list or a map; put it in quotes".to_owned()
        }
        _ => message
            .replace("missing field", "missing key")
            .replace("a nonzero usize", "a whole number of 1 or more")
            .replace("a nonzero u32", "a whole number of 1 or more"),
    }
}
