//! The structure of a type, without its descriptions and bounds. A stored run keeps it, to notice that a
//! key's type has changed, so its JSON may grow and nothing in it may be renamed or removed.

mod display;
mod format1;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Schema;

/// A type, and each named type that it holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    root: Type,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    named: BTreeMap<String, Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Type {
    Any,
    /// A key of [`Shape::named`].
    Named(String),
    /// A JSON type that holds no other, such as `string`.
    Scalar(String),
    Literal(Value),
    List(Box<Type>),
    Tuple(Vec<Type>),
    Map(Box<Type>),
    Object(Vec<Field>),
    OneOf(Vec<Type>),
    AllOf(Vec<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Field {
    name: String,
    #[serde(rename = "type")]
    ty: Type,
    required: bool,
}

impl Shape {
    /// The shape that is stored and compared.
    pub(super) fn of(schema: Schema<'_>) -> Self {
        Self::read(schema, Reader::default())
    }

    /// The shape that agents and people are shown.
    pub fn shown(schema: Schema<'_>) -> Self {
        Self::read(schema, Reader::with_tags())
    }

    fn read<'a>(schema: Schema<'a>, mut reader: Reader<'a>) -> Self {
        let root = match schema.json["title"].as_str() {
            Some(title) => reader.name(title, schema),
            None => reader.read(schema),
        };
        let mut named = BTreeMap::new();
        let mut next = 0;
        while let Some(&(name, schema)) = reader.referenced.get(next) {
            if !named.contains_key(name) {
                named.insert(name.to_owned(), reader.read(schema));
            }
            next += 1;
        }
        Self { root, named }
    }
}

impl Type {
    /// The type alone, with the types that it holds by their names.
    pub(super) fn of(schema: Schema<'_>) -> Self {
        let referent = schema.referent().filter(|_| schema.fields().is_empty());
        Reader::with_tags().read(referent.map_or(schema, |(_, referent)| referent))
    }

    fn one_of(types: impl Iterator<Item = Self>) -> Self {
        let flat = types.flat_map(|ty| match ty {
            Self::OneOf(inner) if !inner.is_empty() => inner,
            other => vec![other],
        });
        <[Self; 1]>::try_from(Vec::from_iter(flat)).map_or_else(Self::OneOf, |[only]| only)
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// Each mention of a named type so far.
    referenced: Vec<(&'a str, Schema<'a>)>,
    /// Whether to keep the tag that an enum adds to a variant's struct. Stored shapes lack it.
    keeps_tags: bool,
}

impl<'a> Reader<'a> {
    fn with_tags() -> Self {
        Self { keeps_tags: true, ..Self::default() }
    }

    fn name(&mut self, name: &'a str, schema: Schema<'a>) -> Type {
        self.referenced.push((name, schema));
        Type::Named(name.to_owned())
    }

    fn read(&mut self, schema: Schema<'a>) -> Type {
        if let Some((name, referent)) = schema.referent() {
            if self.keeps_tags && !schema.fields().is_empty() {
                return Type::AllOf(vec![
                    self.read_as("object", schema),
                    self.name(name, referent),
                ]);
            }
            return self.name(name, referent);
        }
        if let Some(choices) = schema.choices() {
            return Type::one_of(choices.into_iter().cloned().map(Type::Literal));
        }
        let mut parts = vec![
            Type::one_of(schema.types().map(|kind| self.read_as(kind, schema))),
            Type::one_of(schema.alternatives().map(|one| self.read(one))),
        ];
        parts.extend(schema.listed("allOf").map(|part| self.read(part)));
        parts.retain(|part| *part != Type::OneOf(Vec::new()));
        if parts.len() > 1 { Type::AllOf(parts) } else { parts.pop().unwrap_or(Type::Any) }
    }

    fn read_as(&mut self, kind: &str, schema: Schema<'a>) -> Type {
        match kind {
            "array" => match schema.inner("items") {
                Some(items) => Type::List(self.read(items).into()),
                None => Type::Tuple(schema.listed("prefixItems").map(|s| self.read(s)).collect()),
            },
            "object" => match (schema.fields(), schema.entries()) {
                (fields, Some(values)) if fields.is_empty() && *values.json != false => {
                    Type::Map(self.read(values).into())
                }
                (fields, _) => {
                    let field = |(name, schema, required): (&str, _, _)| Field {
                        name: name.to_owned(),
                        ty: self.read(schema),
                        required,
                    };
                    Type::Object(fields.into_iter().map(field).collect())
                }
            },
            scalar => Type::Scalar(scalar.to_owned()),
        }
    }
}
