//! A file of JSON, TOML or YAML that a user wrote. Each error in it is shown with its line.

mod probe;
mod text;

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use preflow_core::types::wording;
use serde::de::{DeserializeOwned, DeserializeSeed};

use self::probe::Probe;
pub(crate) use self::text::read_text;
use crate::failure::Failure;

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
        let parsed = self.deserialize(PhantomData);
        parsed
            .map_err(|ParseError { message, position }| self.error_at(position, reworded(&message)))
    }

    /// An error that was found after parsing, shown at the last of these nested keys.
    pub(crate) fn error_at_key(&self, keys: &[&str], message: impl Display) -> Failure {
        self.error_at(self.deserialize(Probe(keys)).err().and_then(|error| error.position), message)
    }

    /// No excerpt is shown, since the line may hold a credential.
    fn error_at(&self, position: Option<(usize, usize)>, message: impl Display) -> Failure {
        let position =
            position.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
        Failure::usage(format!("{}{position}: {message}", self.path.display()))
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
                    let prefix = if why.is_data() { "" } else { "not valid JSON: " };
                    ParseError::new(
                        format!("{prefix}{why}"),
                        Some((why.line(), why.column().max(1))),
                    )
                })
            }
            Format::Toml => {
                let error = |prefix, why: toml::de::Error| {
                    let position = why.span().map(|span| self.position(span.start));
                    ParseError::new(format!("{prefix}{}", why.message()), position)
                };
                let toml = toml::Deserializer::parse(text)
                    .map_err(|why| error("not valid TOML: ", why))?;
                seed.deserialize(toml).map_err(|why| error("", why))
            }
            Format::Yaml => {
                use serde_saphyr::{
                    UserMessageFormatter, with_deserializer_from_str_with_options as read,
                };
                let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
                read(text, options, |yaml| seed.deserialize(yaml)).map_err(|why| {
                    let position =
                        why.location().map(|at| (at.line() as usize, at.column() as usize));
                    ParseError::new(why.render_with_formatter(&UserMessageFormatter), position)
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

/// Puts serde's messages in a user's words, with the nearest name for an unknown one.
fn reworded(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(name) if message.starts_with("unknown field") => wording::unknown("key", name, names),
        _ => message
            .replace("missing field", "missing key")
            .replace("a nonzero usize", "a whole number of 1 or more")
            .replace("a nonzero u32", "a whole number of 1 or more"),
    }
}
