//! Splits a request's JSON into the events, log records and metrics that it holds. No text is lost on the way.

use serde_json::{Map, Value};

/// The lists in which SDKs and exporters send many things at once, each with what one of them is.
const LISTS: [(&str, &str); 7] = [
    ("batch", "other"),
    ("resourceLogs", "resource"),
    ("scopeLogs", "scope"),
    ("logRecords", "log"),
    ("resourceMetrics", "resource"),
    ("scopeMetrics", "scope"),
    ("metrics", "metric"),
];

/// What is left of an envelope once its list is taken out. It is searched, and not listed.
pub(super) const ENVELOPES: [&str; 2] = ["envelope", "scope"];

/// Gives each item to `found`, with its name: an event's own, or else its kind.
pub(super) fn split(json: Value, kind: &str, found: &mut impl FnMut(&str, &Value)) {
    let mut fields = match json {
        Value::Array(items) => return items.into_iter().for_each(|it| split(it, kind, found)),
        Value::Object(fields) => fields,
        other => return found(kind, &other),
    };
    if let Some(name) = fields.get("event").and_then(Value::as_str).map(str::to_owned) {
        return found(&name, &fields.into());
    }
    let list = LISTS.iter().find(|(key, _)| fields.get(*key).is_some_and(Value::is_array));
    let inner = list.and_then(|&(key, kind)| Some((fields.remove(key)?, kind)));
    let is_envelope = inner.is_some() && !["resource", "scope"].contains(&kind);
    if inner.is_none() || !fields.is_empty() {
        found(if is_envelope { "envelope" } else { kind }, &plain(fields.into()));
    }
    if let Some((items, kind)) = inner {
        split(items, kind, found);
    }
}

/// Writes OTLP's `[{"key": "a", "value": {"stringValue": "b"}}]` as `{"a": "b"}`.
fn plain(json: Value) -> Value {
    let is_pair = |item: &Value| {
        item["key"].is_string()
            && item.as_object().is_some_and(|pair| pair.len() == 2 && pair.contains_key("value"))
    };
    match json {
        Value::Array(items) if !items.is_empty() && items.iter().all(is_pair) => {
            let pair = |mut it: Value| {
                (it["key"].as_str().unwrap_or_default().to_owned(), plain(it["value"].take()))
            };
            Map::from_iter(items.into_iter().map(pair)).into()
        }
        Value::Array(items) => items.into_iter().map(plain).collect(),
        Value::Object(fields) if fields.len() == 1 && fields.keys().all(|it| is_tag(it)) => {
            fields.into_iter().next().map(|(_, it)| plain(it)).unwrap_or_default()
        }
        Value::Object(fields) => fields.into_iter().map(|(key, it)| (key, plain(it))).collect(),
        scalar => scalar,
    }
}

fn is_tag(key: &str) -> bool {
    ["stringValue", "intValue", "doubleValue", "boolValue"].contains(&key)
}
