//! Writes a schema with its fields in order, whatever order serde_json's maps have.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::flow::contract::Schema;
use crate::flow::contract::schema::FIELD_ORDER;

/// The keywords that a reader wants first. The others follow by name, and the definitions last.
const FIRST: [&str; 5] = ["title", "description", "type", "properties", "required"];

pub(super) struct InOrder<'a>(pub(super) Schema<'a>);

impl Serialize for InOrder<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(schema) = *self;
        let Some(keywords) = schema.json.as_object() else { return schema.json.serialize(to) };
        let mut keywords = Vec::from_iter(keywords.iter().filter(|(name, _)| *name != FIELD_ORDER));
        keywords.sort_by_key(|&(name, _)| {
            (
                FIRST.iter().position(|first| first == name).unwrap_or(FIRST.len()),
                name == "$defs",
                name,
            )
        });
        let inner = |json| Self(schema.at(json));
        let mut map = to.serialize_map(Some(keywords.len()))?;
        for (keyword, value) in keywords {
            map.serialize_key(keyword)?;
            match (keyword.as_str(), value) {
                ("properties", _) => {
                    let fields = schema.fields().into_iter();
                    map.serialize_value(&Named(
                        fields.map(|(name, it, _)| (name, Self(it))).collect(),
                    ))
                }
                ("patternProperties" | "$defs", Value::Object(schemas)) => {
                    let schemas = schemas.iter().map(|(name, json)| (name.as_str(), inner(json)));
                    map.serialize_value(&Named(schemas.collect()))
                }
                ("oneOf" | "anyOf" | "allOf" | "prefixItems", Value::Array(schemas)) => {
                    map.serialize_value(&Vec::from_iter(schemas.iter().map(inner)))
                }
                ("items" | "additionalProperties", json) => map.serialize_value(&inner(json)),
                _ => map.serialize_value(value),
            }?;
        }
        map.end()
    }
}

struct Named<'a>(Vec<(&'a str, InOrder<'a>)>);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(name, schema)| (name, schema)))
    }
}
