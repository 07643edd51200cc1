//! Parses the data formats of manifests. JSON, TOML and YAML all become one kind of value, so that
//! a field of an unexpected type reads as absent and costs nothing else.

use serde_json::Value;

pub(super) fn json(text: &str) -> Result<Value, String> {
    table(serde_json::from_str(text).map_err(|error| error.to_string())?)
}

pub(super) fn toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{} at line {}", error.message(), before.matches('\n').count() + 1)
    })
}

pub(super) fn yaml(text: &str) -> Result<Value, String> {
    let first_line = |error: serde_saphyr::Error| {
        let message = error.without_snippet().to_string();
        message.lines().next().unwrap_or_default().to_owned()
    };
    table(serde_saphyr::from_str(text).map_err(first_line)?)
}

pub(super) fn xml(text: &str) -> Result<roxmltree::Document<'_>, String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| error.to_string())
}

fn table(value: Value) -> Result<Value, String> {
    if value.is_object() { Ok(value) } else { Err("it does not hold a table of fields".to_owned()) }
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(String::from)
}

/// The entries of a table.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The keys of a table.
pub(super) fn keys(value: &Value) -> impl Iterator<Item = &str> {
    entries(value).map(|(key, _)| key)
}

/// The items of a list.
pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
