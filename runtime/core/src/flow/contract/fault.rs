//! The words for a value that does not fit its schema: where it is, and what was expected.

use std::fmt;

use preflow_prompt::nearest;
use serde_json::{Map, Value, json};

use super::Schema;
use super::shape::Type;
use crate::types::wording::shorten;

/// Where in the JSON a fault is. It is only written out when there is one.
pub(super) enum Place<'a> {
    Root(&'a str),
    Field(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => f.write_str(name),
            Self::Field(outer, name) => write!(f, "{outer}.{}", shorten(name, 80).escape_debug()),
            Self::Item(outer, index) => write!(f, "{outer}[{index}]"),
        }
    }
}

pub(super) fn missing(schema: Schema<'_>, name: &str) -> String {
    let shape = schema.field(name).map(|field| Type::of(field).to_string());
    format!("missing; expected {}", shape.as_deref().unwrap_or("a value"))
}

pub(super) fn mismatch(schema: Schema<'_>, json: &Value) -> String {
    let found = match json {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => shorten(&scalar.to_string(), 60),
    };
    // The choices of an optional enum lie behind its first alternative.
    let listing = [schema].into_iter().chain(schema.alternatives()).find(|s| s.choices().is_some());
    let choices = listing.and_then(Schema::choices).unwrap_or_default();
    let meant =
        json.as_str().and_then(|text| nearest(text, choices.iter().filter_map(|c| c.as_str())));
    let hint = meant.map(|meant| format!("; did you mean {meant:?}?")).unwrap_or_default();
    let expected = Type::of(listing.filter(|_| json.is_string()).unwrap_or(schema));
    format!("expected {expected}, found {found}{hint}")
}

/// The fault of a tag that names none of an enum's variants.
pub(super) fn unknown_tag(variants: &[(&str, Schema<'_>)], found: Option<&Value>) -> String {
    let names = json!({ "enum": Vec::from_iter(variants.iter().map(|(name, _)| name)) });
    match found {
        Some(found) => mismatch(Schema::root(&names), found),
        None => format!("missing; expected {}", Type::of(Schema::root(&names))),
    }
}

/// What an unknown field may have been meant as: the nearest that is not there, else any that is not.
pub(super) fn instead(schema: Schema<'_>, name: &str, present: &Map<String, Value>) -> String {
    let all: Vec<_> = schema.fields().into_iter().map(|field| field.0).collect();
    let unused: Vec<_> = all.iter().copied().filter(|name| !present.contains_key(*name)).collect();
    let offered = match nearest(name, unused.iter().copied()) {
        Some(meant) => meant.to_owned(),
        None if !unused.is_empty() => unused.join(", "),
        None if !all.is_empty() => format!("only {}", all.join(", ")),
        None => "no fields".to_owned(),
    };
    format!("the contract has {offered}")
}
