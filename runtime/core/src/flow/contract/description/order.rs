//! Finds the order in which a type's fields and variants were declared.
//!
//! A schema has lost it. Its maps are sorted unless some crate turns on serde_json's `preserve_order`, its
//! `required` leaves the optional fields out, and schemars puts variants without a doc comment first. The
//! flow's tables have the order of its own types. Any other type shows it by writing a sample value.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

use crate::flow::contract::schema::FIELD_ORDER;
use crate::flow::contract::{Schema, sample};
use crate::flow::table::Type;
use crate::types::Codec;

/// A copy of the document in which variants are in order, and objects note that of their fields.
pub(super) fn noted(document: &Value, codec: Codec, types: &[Type]) -> Value {
    let mut walk = Walk { codec, types, way: Vec::new(), seen: HashSet::new(), left: Vec::new() };
    let (mut copy, root) = (document.clone(), Schema::root(document));
    walk.visit(root, root.json["title"].as_str(), &mut copy);
    // Those found first go first, so each definition is sampled by its shortest way.
    let mut next = 0;
    while let Some((name, definition, way)) = walk.left.get(next).cloned() {
        walk.way = way;
        walk.visit(definition, Some(name), &mut copy["$defs"][name]);
        next += 1;
    }
    copy
}

/// From a schema to one that it holds.
#[derive(Clone, Copy)]
struct Step<'a> {
    from: Schema<'a>,
    to: Place<'a>,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Field(&'a str),
    Item(usize),
    /// The same value, of which the inner schema describes some fields or all.
    Same,
}

struct Walk<'a> {
    codec: Codec,
    types: &'a [Type],
    /// From the top of a value to the schema at hand.
    way: Vec<Step<'a>>,
    seen: HashSet<&'a str>,
    /// The definitions that were referred to, and a way to each.
    left: Vec<(&'a str, Schema<'a>, Vec<Step<'a>>)>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, schema: Schema<'a>, name: Option<&str>, copy: &mut Value) {
        let fields = schema.fields();
        if fields.len() > 1 && fields.iter().any(|&(_, _, required)| !required) {
            let names = Vec::from_iter(fields.iter().map(|&(name, ..)| name));
            let declared = self.declared(name, &names, struct_fields);
            copy[FIELD_ORDER] = declared.map_or_else(|| json!(self.written(schema)), Value::from);
        }
        for (name, field, _) in fields {
            self.enter(schema, Place::Field(name), field, &mut copy["properties"][name]);
        }
        if let Some(values) = schema.inner("additionalProperties") {
            self.enter(schema, Place::Field("key"), values, &mut copy["additionalProperties"]);
        }
        for (pattern, values) in schema.json["patternProperties"].as_object().into_iter().flatten()
        {
            let copy = &mut copy["patternProperties"][pattern];
            self.enter(schema, Place::Field("1"), schema.at(values), copy);
        }
        if let Some(items) = schema.inner("items") {
            self.enter(schema, Place::Item(0), items, &mut copy["items"]);
        }
        for keyword in ["prefixItems", "oneOf", "anyOf", "allOf"] {
            for (at, inner) in schema.listed(keyword).enumerate() {
                let place = if keyword == "prefixItems" { Place::Item(at) } else { Place::Same };
                self.enter(schema, place, inner, &mut copy[keyword][at]);
            }
        }
        if let Some((name, definition)) =
            schema.referent().filter(|&(name, _)| self.seen.insert(name))
        {
            let way = self.way.iter().copied().chain([Step { from: schema, to: Place::Same }]);
            self.left.push((name, definition, way.collect()));
        }
        self.order_variants(schema, name, copy);
    }

    fn enter(&mut self, from: Schema<'a>, to: Place<'a>, inner: Schema<'a>, copy: &mut Value) {
        self.way.push(Step { from, to });
        self.visit(inner, None, copy);
        self.way.pop();
    }

    /// The members of the flow's own type that has just these. Its name decides between several.
    fn declared(
        &self,
        name: Option<&str>,
        members: &[&str],
        members_of: impl Fn(&'a Type) -> Option<(&'a str, Vec<&'a str>)>,
    ) -> Option<Vec<&'a str>> {
        let fits = |(_, own): &(_, Vec<&str>)| {
            own.len() == members.len() && own.iter().all(|member| members.contains(member))
        };
        let fitting = self.types.iter().filter_map(members_of).filter(fits);
        fitting.max_by_key(|&(own, _)| Some(own) == name).map(|(_, members)| members)
    }

    /// The fields of an object as the type writes them. There are none if it refuses the sample.
    fn written(&self, schema: Schema<'a>) -> Vec<String> {
        let whole = self.way.iter().rev().try_fold(sample(schema, "sample"), embed);
        let text = whole.and_then(|whole| self.codec.rewrite(&whole).ok());
        let written = text.and_then(|text| serde_json::from_str::<Written>(&text).ok());
        match written.and_then(|whole| self.way.iter().try_fold(whole, Written::follow)) {
            Some(Written::Object(Fields(fields))) => {
                fields.into_iter().map(|(name, _)| name).collect()
            }
            _ => Vec::new(),
        }
    }

    fn order_variants(&self, schema: Schema<'a>, name: Option<&str>, copy: &mut Value) {
        let Some(choices) = schema.inner("oneOf").and(schema.choices()) else { return };
        let choices = Vec::from_iter(choices.into_iter().filter_map(Value::as_str));
        let declared = self.declared(name, &choices, enum_variants);
        let Some(declared) = declared.filter(|declared| *declared != choices) else { return };
        let variant = |variant: &str| {
            let documented = schema.listed("oneOf").find(|one| one.json["const"] == variant);
            documented.map_or_else(
                || json!({ "type": "string", "const": variant }),
                |one| one.json.clone(),
            )
        };
        copy["oneOf"] = declared.into_iter().map(variant).collect();
    }
}

fn struct_fields(ty: &Type) -> Option<(&str, Vec<&str>)> {
    let Type::Struct { name, fields, view: None } = ty else { return None };
    Some((name, fields.iter().map(|(name, _)| name.as_str()).collect()))
}

fn enum_variants(ty: &Type) -> Option<(&str, Vec<&str>)> {
    let Type::Enum { name, variants, view: None, .. } = ty else { return None };
    Some((name, variants.iter().map(|(_, json)| json.as_str()).collect()))
}

/// A sample of the schema that a step leaves, which holds `inner` where the step leads.
fn embed(inner: Value, step: &Step<'_>) -> Option<Value> {
    let outer = || sample(step.from, "sample");
    Some(match (step.to, inner) {
        (Place::Field(name), inner) => {
            let Value::Object(mut fields) = outer() else { return None };
            fields.insert(name.to_owned(), inner);
            fields.into()
        }
        (Place::Item(at), inner) => {
            let mut items = outer();
            *items.get_mut(at)? = inner;
            items
        }
        (Place::Same, Value::Object(mut fields)) => {
            let own = step.from.fields().into_iter();
            fields.extend(own.map(|(name, field, _)| (name.to_owned(), sample(field, "sample"))));
            fields.into()
        }
        (Place::Same, inner) => inner,
    })
}

/// JSON with its keys in the order of its text.
#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Written {
    Object(Fields),
    List(Vec<Written>),
    Scalar(IgnoredAny),
}

impl Written {
    fn follow(self, step: &Step<'_>) -> Option<Self> {
        match (step.to, self) {
            (Place::Same, same) => Some(same),
            (Place::Item(at), Self::List(items)) => items.into_iter().nth(at),
            (Place::Field(wanted), Self::Object(Fields(fields))) => {
                fields.into_iter().find_map(|(name, field)| (name == wanted).then_some(field))
            }
            _ => None,
        }
    }
}

struct Fields(Vec<(String, Written)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
