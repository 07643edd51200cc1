//! Tells whether a schema says more than the contract line of its type.

use serde_json::Value;

use crate::flow::contract::Schema;

/// Whether a description counts as saying more.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    Count,
    Ignored,
}

/// Whether it has a description, a bound, a default or a structure that a line cannot show.
pub(super) fn says_more(schema: Schema<'_>, comments: Comments) -> bool {
    let Some(keywords) = schema.json.as_object() else { return false };
    let has = |keyword| keywords.contains_key(keyword);
    let within = |json| says_more(schema.at(json), comments);
    // The fields of `#[serde(flatten)]`, and the tag of a variant that holds a struct, lie beside other parts.
    let is_spread = has("properties") && ["$ref", "oneOf", "anyOf"].into_iter().any(has);
    is_spread
        || keywords.iter().any(|(keyword, value)| match (keyword.as_str(), value) {
            ("type" | "required" | "$ref" | "enum" | "const" | "title", _) => false,
            ("description", _) => comments == Comments::Count,
            ("properties" | "$defs", Value::Object(schemas)) => schemas.values().any(within),
            ("oneOf" | "anyOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter().any(within)
            }
            ("items", items) => has("prefixItems") || within(items),
            ("additionalProperties", rest) => *rest != false && (has("properties") || within(rest)),
            ("minItems" | "maxItems", count) => {
                !has("prefixItems") || *count != schema.listed("prefixItems").count()
            }
            ("default", default) => !default.is_null(),
            ("format", _) => !schema.types().any(|kind| kind == "integer" || kind == "number"),
            ("minimum", least) => schema.own_range().is_none_or(|(own, _)| *least != own),
            ("maximum", most) => schema.own_range().is_none_or(|(_, own)| *most != own),
            _ => true,
        })
}
