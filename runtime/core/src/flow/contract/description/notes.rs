//! Lists the doc comments of a type, under the names that its contract line uses.

use serde_json::Value;

use crate::flow::contract::Schema;

/// A line for each comment on a named type, on a field of one, or on a unit variant. `None` if a comment stands
/// anywhere else, where it would have no name.
pub(super) fn of(key: &str, root: Schema<'_>) -> Option<String> {
    let definitions = root.json["$defs"].as_object().into_iter().flatten();
    let definitions = definitions.map(|(name, json)| (name.as_str(), root.at(json)));
    let (mut text, mut listed) = (String::new(), 0);
    for (name, schema) in [(key, root)].into_iter().chain(definitions) {
        let fields = schema.fields().into_iter().map(|(name, field, _)| (name.to_owned(), field));
        let variants = schema.alternatives().filter_map(|it| Some((it.json.get("const")?, it)));
        let parts = fields.chain(variants.map(|(name, variant)| (name.to_string(), variant)));
        let parts = parts.filter_map(|(name, it)| Some(format!("  - `{name}`:{}\n", comment(it)?)));
        let (own, parts) = (comment(schema), Vec::from_iter(parts));
        listed += parts.len() + usize::from(own.is_some());
        if own.is_some() || !parts.is_empty() {
            text += &format!("- `{name}`:{}\n{}", own.unwrap_or_default(), parts.concat());
        }
    }
    (listed == count(root.json)).then_some(text)
}

/// After a space, and with its further lines indented to stay in their item.
fn comment(schema: Schema<'_>) -> Option<String> {
    Some(format!(" {}", schema.json["description"].as_str()?.replace('\n', "\n    ")))
}

/// A field that is named `description` has a schema there, and not a text.
fn count(json: &Value) -> usize {
    match json {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(keywords) => {
            usize::from(json["description"].is_string())
                + keywords.values().map(count).sum::<usize>()
        }
        _ => 0,
    }
}
