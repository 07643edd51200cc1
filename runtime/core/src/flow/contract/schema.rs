//! Makes the JSON Schema of a type, and reads the parts of it that schemars writes.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::types::Codec;

const DEFINITIONS: &str = "#/$defs/";

/// Our own keyword, which lists an object's fields where a map cannot keep their order. It is never sent.
pub(super) const FIELD_ORDER: &str = "x-preflow-order";

/// The schema of what a type reads, as one document, with every struct closed to unknown fields.
pub(crate) fn of_read(codec: Codec) -> Value {
    document(codec, SchemaSettings::draft2020_12())
}

/// The same for what it writes.
pub(crate) fn of_written(codec: Codec) -> Value {
    document(codec, SchemaSettings::draft2020_12().for_serialize())
}

fn document(codec: Codec, settings: SchemaSettings) -> Value {
    let mut generator = settings.into_generator();
    let mut root = (codec.schema)(&mut generator);
    let mut root = std::mem::take(root.ensure_object());
    let mut definitions = generator.take_definitions(true);

    // A type that does not hold itself reads better at the top than behind a reference.
    if let Some(reference) = root.get("$ref").cloned()
        && let Some(name) = reference.as_str().and_then(|path| path.strip_prefix(DEFINITIONS))
        && !definitions.values().any(|schema| schema.to_string().contains(&reference.to_string()))
        && let Some(Value::Object(definition)) = definitions.get(name)
    {
        root = definition.clone();
        root.entry("title").or_insert(name.into());
        definitions.remove(name);
    }
    let mut document = Value::Object(root);
    let mut parts = Vec::new();
    close(&mut document, false, &mut parts);
    close_definitions(&mut definitions, parts);
    if !definitions.is_empty() {
        document["$defs"] = definitions.into();
    }
    document.sort_all_objects();
    document
}

/// Closes each definition but for those that are `parts`, which any of them may add to.
fn close_definitions(definitions: &mut Map<String, Value>, mut parts: Vec<String>) {
    // Copies, since whether a definition is a part is known only once all have been seen.
    definitions.values().for_each(|schema| close(&mut schema.clone(), false, &mut parts));
    let mut next = 0;
    while let Some(name) = parts.get(next) {
        close(&mut definitions.get(name).cloned().unwrap_or_default(), true, &mut parts);
        next += 1;
    }
    for (name, schema) in definitions {
        close(schema, parts.contains(name), &mut Vec::new());
    }
}

/// Forbids unknown fields, except where the fields of one object are spread over several schemas, as
/// `#[serde(flatten)]` of an enum does. `parts` gains each definition that holds only some of an object's
/// fields, as the struct in a variant of a `#[serde(tag)]` enum does.
fn close(schema: &mut Value, is_part: bool, parts: &mut Vec<String>) {
    let Some(schema) = schema.as_object_mut() else { return };
    let has_fields = schema.contains_key("properties");
    let has_parts = ["oneOf", "anyOf", "allOf", "$ref"].iter().any(|key| schema.contains_key(*key));
    if has_fields && !has_parts && !is_part {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    let referent = schema.get("$ref").and_then(|path| path.as_str()?.strip_prefix(DEFINITIONS));
    let is_new = |name: &&str| (is_part || has_fields) && !parts.iter().any(|part| part == name);
    parts.extend(referent.filter(is_new).map(str::to_owned));
    for (keyword, inner) in schema {
        let is_part = match keyword.as_str() {
            "allOf" => true,
            "oneOf" | "anyOf" => is_part || has_fields,
            _ => false,
        };
        match (keyword.as_str(), inner) {
            ("properties" | "patternProperties" | "$defs", Value::Object(schemas)) => {
                schemas.values_mut().for_each(|schema| close(schema, false, parts));
            }
            ("oneOf" | "anyOf" | "allOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter_mut().for_each(|schema| close(schema, is_part, parts));
            }
            ("items" | "additionalProperties", schema) => close(schema, false, parts),
            _ => {}
        }
    }
}

/// One schema within a document.
#[derive(Clone, Copy, Debug)]
pub struct Schema<'a> {
    document: &'a Value,
    pub(crate) json: &'a Value,
}

impl<'a> Schema<'a> {
    /// The schema at the top of a document.
    pub fn root(document: &'a Value) -> Self {
        Self { document, json: document }
    }

    pub(super) fn at(self, json: &'a Value) -> Self {
        Self { json, ..self }
    }

    /// What it has under a keyword, such as `description`, or else null.
    pub fn keyword(self, keyword: &str) -> &'a Value {
        &self.json[keyword]
    }

    /// The bounds that schemars gives an integer for its Rust type alone.
    pub fn own_range(self) -> Option<(i64, u64)> {
        Some(match self.json["format"].as_str()? {
            "int8" => (i8::MIN.into(), i8::MAX.unsigned_abs().into()),
            "int16" => (i16::MIN.into(), i16::MAX.unsigned_abs().into()),
            "uint8" => (0, u8::MAX.into()),
            "uint16" => (0, u16::MAX.into()),
            unsigned if unsigned.starts_with("uint") => (0, u64::MAX),
            _ => return None,
        })
    }

    /// The schema under a keyword, such as `items`.
    pub fn inner(self, keyword: &str) -> Option<Self> {
        self.json.get(keyword).map(|json| self.at(json))
    }

    /// The schemas listed under a keyword, such as `prefixItems`.
    pub fn listed(self, keyword: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.json[keyword].as_array().into_iter().flatten().map(move |json| self.at(json))
    }

    /// The name and the schema that `$ref` points at.
    pub fn referent(self) -> Option<(&'a str, Self)> {
        let name = self.json["$ref"].as_str()?.strip_prefix(DEFINITIONS)?;
        Some((name, self.at(self.document["$defs"].get(name)?)))
    }

    /// The schemas of which a value must fit one.
    pub fn alternatives(self) -> impl Iterator<Item = Self> {
        self.listed("oneOf").chain(self.listed("anyOf"))
    }

    /// The JSON types that it names.
    pub fn types(self) -> impl Iterator<Item = &'a str> {
        let named = &self.json["type"];
        let all = named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice);
        all.iter().filter_map(Value::as_str)
    }

    /// Every value that it allows, if it lists them, as the schema of an enum does.
    pub fn choices(self) -> Option<Vec<&'a Value>> {
        if let Some(only) = self.json.get("const") {
            return Some(vec![only]);
        }
        if let Some(choices) = self.json["enum"].as_array() {
            return Some(choices.iter().collect());
        }
        if let Some((_, referent)) = self.referent() {
            return referent.choices();
        }
        // Only one level deep, since an untagged enum may refer to itself.
        let listed = |one: Self| one.referent().map_or_else(|| one.choices(), |_| None);
        let each: Vec<_> = self.alternatives().map(listed).collect::<Option<_>>()?;
        (!each.is_empty()).then(|| each.concat())
    }

    /// For an enum whose variants are objects that one field tells apart: that field, and each variant by
    /// its name.
    pub fn tagged(self) -> Option<(&'a str, Vec<(&'a str, Self)>)> {
        let schema = self.referent().map_or(self, |(_, referent)| referent);
        let name = |variant: Self, tag: &str| variant.field(tag)?.json["const"].as_str();
        schema.alternatives().next()?.properties()?.keys().find_map(|tag| {
            let variants =
                schema.alternatives().map(|variant| Some((name(variant, tag)?, variant)));
            Some((tag.as_str(), variants.collect::<Option<_>>()?))
        })
    }

    /// Its fields, and whether each is required. Unless the schema notes their order, the required ones
    /// come as they are declared, and then the others by name. Stored shapes have that order.
    pub fn fields(self) -> Vec<(&'a str, Self, bool)> {
        let names = |keyword| Vec::from_iter(self.listed(keyword).filter_map(|n| n.json.as_str()));
        let (noted, required) = (names(FIELD_ORDER), names("required"));
        let mut fields: Vec<_> = (self.properties().into_iter().flatten())
            .map(|(name, json)| (name.as_str(), self.at(json), required.contains(&name.as_str())))
            .collect();
        fields.sort_by_cached_key(|field| {
            noted.iter().chain(&required).position(|name| *name == field.0).unwrap_or(usize::MAX)
        });
        fields
    }

    /// The same, and then those of the type that it refers to. A variant from outside the flow may hold a
    /// struct, whose fields stand beside the tag.
    pub fn all_fields(self) -> impl Iterator<Item = (&'a str, Self, bool)> {
        [self].into_iter().chain(self.referent().map(|(_, held)| held)).flat_map(Self::fields)
    }

    /// The schema of one of its fields.
    pub fn field(self, name: &str) -> Option<Self> {
        self.properties()?.get(name).map(|json| self.at(json))
    }

    /// The schema of a map's values. Patterns on its keys are left to the type itself to check.
    pub fn entries(self) -> Option<Self> {
        let by_pattern = self.json["patternProperties"].as_object().and_then(|p| p.values().next());
        by_pattern.map(|json| self.at(json)).or_else(|| self.inner("additionalProperties"))
    }

    fn properties(self) -> Option<&'a Map<String, Value>> {
        self.json["properties"].as_object()
    }
}
