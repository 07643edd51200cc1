//! Inputs that must not be seen, and their removal from whatever might be.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::given::Blocks;
use crate::schedule::Answer;

/// What stands wherever a secret would.
pub(crate) const STAND_IN: &str = "[secret]";

/// An input that reaches Rust tasks and an agent's environment, and never a prompt, the store, an event
/// or a log. Printing or serializing it gives a stand-in.
///
/// ```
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
pub(crate) fn variable(input: &str) -> String {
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
        f.write_str(STAND_IN)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(STAND_IN)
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

/// Replaces secrets by the stand-in, both as they are and as JSON would escape them.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    /// Longest first, so that a secret which holds another goes whole.
    forms: Vec<String>,
}

impl Redactor {
    pub(crate) fn new<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        let mut forms = Vec::new();
        for secret in secrets {
            let plain = secret.expose().trim();
            let quoted = Value::from(plain).to_string();
            let escaped = &quoted[1..quoted.len() - 1];
            forms.extend([plain.to_owned(), escaped.to_owned(), escaped.replace('/', "\\/")]);
        }
        forms.retain(|form| !form.is_empty());
        forms.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        forms.dedup();
        Self { forms }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    pub(crate) fn text(&self, mut text: String) -> String {
        for form in &self.forms {
            if text.contains(form) {
                text = text.replace(form, STAND_IN);
            }
        }
        text
    }

    pub(crate) fn json(&self, json: Value) -> Value {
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

    /// A person may paste a secret into another input.
    pub(crate) fn blocks(&self, blocks: Blocks) -> Blocks {
        let inputs = blocks.inputs.into_iter().map(|(name, value)| (name, self.json(value)));
        Blocks { inputs: inputs.collect(), ..blocks }
    }

    pub(crate) fn answer(&self, answer: Answer) -> Answer {
        match answer {
            Answer::Text(text) => Answer::Text(self.text(text)),
            Answer::Reply(text) => Answer::Reply(self.text(text)),
            Answer::Approve | Answer::ApproveAll | Answer::Reject => answer,
        }
    }
}
