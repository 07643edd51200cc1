//! Rewrites a JSON Schema in the subset that providers can hold a model to.
//!
//! Every field becomes required. That loses nothing: an `Option` already admits null, and any other
//! field can be given its default. Bounds and formats go, and the runtime still checks them.
//!
//! Fields keep their order, in which a model writes them. That rests on serde_json's `preserve_order`,
//! which the feature `model-api` turns on.

use serde_json::{Map, Value};

/// Returns `None` for a schema with a map, a tuple or a value of any type in it, or with an object whose
/// fields are spread over several schemas.
pub(super) fn strict(schema: &Value) -> Option<Value> {
    let schema = schema.as_object()?;
    let has = |keyword| schema.contains_key(keyword);
    if has("properties") && ["$ref", "anyOf", "oneOf"].into_iter().any(has) {
        return None;
    }
    let mut kept = Map::new();
    for (keyword, value) in schema {
        let (keyword, value) = match keyword.as_str() {
            "type" | "enum" | "$ref" => (keyword.as_str(), value.clone()),
            "const" => ("enum", vec![value.clone()].into()),
            // OpenAI allows nothing beside a reference.
            "description" if !schema.contains_key("$ref") => ("description", value.clone()),
            "items" => ("items", strict(value)?),
            "anyOf" | "oneOf" => {
                ("anyOf", value.as_array()?.iter().map(strict).collect::<Option<_>>()?)
            }
            "properties" | "$defs" => (keyword.as_str(), strict_values(value)?),
            "additionalProperties" if *value == false => continue,
            "additionalProperties" | "patternProperties" | "prefixItems" | "allOf" => return None,
            _ => continue,
        };
        kept.insert(keyword.to_owned(), value);
    }

    let kinds = kept.get("type").cloned().unwrap_or_default();
    if kinds == "object" || kinds.as_array().is_some_and(|kinds| kinds.contains(&"object".into())) {
        let fields = kept.entry("properties").or_insert_with(|| Map::new().into());
        let required = fields.as_object()?.keys().cloned().collect();
        kept.insert("required".into(), required);
        kept.insert("additionalProperties".into(), false.into());
    }
    let is_typed =
        ["type", "enum", "$ref", "anyOf"].iter().any(|keyword| kept.contains_key(*keyword));
    is_typed.then(|| kept.into())
}

fn strict_values(schemas: &Value) -> Option<Value> {
    schemas
        .as_object()?
        .iter()
        .map(|(name, schema)| Some((name.clone(), strict(schema)?)))
        .collect()
}
