//! Inputs that must not be seen, and their removal from whatever might be.

mod escaped;
mod stream;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

pub(crate) use self::escaped::MAX_JSON_LAYERS;
use self::escaped::{Match, matches};
pub use self::stream::StreamRedactor;

/// The placeholder for a secret.
pub const REDACTED: &str = "[secret]";

/// An input that reaches Rust tasks and an agent's environment, and never a prompt, the store, an event
/// or a log. Printing or serializing it gives a placeholder.
///
/// ```
/// # use preflow_core::types as preflow;
/// let key = preflow::Secret::new("hunter2");
/// assert_eq!(format!("{key:?}"), "[secret]");
/// assert_eq!(key.expose(), "hunter2");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(Arc<str>);

impl Secret {
    /// Wraps a text.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into().into())
    }

    /// The text itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

/// The environment variable that holds a secret input.
pub fn secret_variable(input: &str) -> String {
    format!("PREFLOW_SECRET_{}", input.to_uppercase())
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(REDACTED)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(REDACTED)
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from).map(Self::new)
    }
}

impl schemars::JsonSchema for Secret {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Secret".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "writeOnly": true })
    }
}

/// Replaces secrets by the placeholder, both as they are and with any of the escapes of JSON.
#[derive(Clone, Default)]
pub struct Redactor {
    /// Longest first, so that a secret which holds another goes whole.
    secrets: Vec<String>,
}

impl Redactor {
    /// A redactor for these secrets.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        let secrets = secrets.into_iter().map(|secret| secret.expose().trim().to_owned());
        let mut secrets: Vec<_> = secrets.filter(|secret| !secret.is_empty()).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self { secrets }
    }

    /// Whether there are no secrets to remove.
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// Removes the secrets from a text.
    pub fn text(&self, mut text: String) -> String {
        for secret in &self.secrets {
            if text.contains('\\') {
                text = without_escaped(&text, secret);
            } else if text.contains(secret) {
                text = text.replace(secret, REDACTED);
            }
        }
        text
    }

    /// Removes the secrets from every string and key.
    pub fn json(&self, json: Value) -> Value {
        match json {
            _ if self.is_empty() => json,
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => self.object(fields).into(),
            Value::Null | Value::Bool(_) | Value::Number(_) => json,
        }
    }

    fn object(&self, fields: Map<String, Value>) -> Map<String, Value> {
        fields.into_iter().map(|(name, value)| (self.text(name), self.json(value))).collect()
    }
}

fn without_escaped(mut text: &str, secret: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let (piece, length) = match matches(text, secret).filter(|it| *it != Match::Partial).max() {
            Some(Match::Whole(length)) => (REDACTED, length),
            _ => (&text[..first.len_utf8()], first.len_utf8()),
        };
        kept.push_str(piece);
        text = &text[length..];
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::{Redactor, Secret};

    #[test]
    fn a_secret_goes_however_json_escapes_it() {
        let redactor = Redactor::new([&Secret::new("ä&\"/\\n😀")]);
        for form in [
            "ä&\"/\\n😀",
            r#"ä&\"/\\n😀"#,
            r#"\u00e4&\"/\\n\ud83d\ude00"#,
            r"\u00E4\u0026\u0022\/\u005Cn\uD83D\uDE00",
            r#"\\u00e4&\\\"/\\\\n\\ud83d\u005cude00"#,
        ] {
            assert_eq!(redactor.text(format!(r"\q {form} \u12")), r"\q [secret] \u12", "{form}");
        }
        let near = r#"\u00e4&\"/\\n\ud83d \ü\"#;
        assert_eq!(redactor.text(near.to_owned()), near);
    }
}
