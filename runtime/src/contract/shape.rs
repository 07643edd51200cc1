//! Writes a schema on one line: `Notes, where Notes is {title: string, tags: list of string}`.

use std::collections::HashSet;

use serde_json::Value;

use super::Schema;

/// The type, followed by each named type that it holds.
pub(super) fn describe(root: Schema<'_>) -> String {
    let mut writer = Writer::default();
    let mut line = match root.json["title"].as_str() {
        Some(title) => writer.name(title, root),
        None => writer.shape(root),
    };
    let mut next = 0;
    while let Some(&(name, schema)) = writer.named.get(next) {
        let joint = if next == 0 { ", where" } else { ";" };
        line += &format!("{joint} {name} is {}", writer.shape(schema));
        next += 1;
    }
    line
}

/// The type alone, with the types that it holds by their names.
pub(super) fn outline(schema: Schema<'_>) -> String {
    Writer::default().shape(schema.referent().map_or(schema, |(_, referent)| referent))
}

#[derive(Default)]
struct Writer<'a> {
    named: Vec<(&'a str, Schema<'a>)>,
    seen: HashSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn name(&mut self, name: &'a str, schema: Schema<'a>) -> String {
        if self.seen.insert(name) {
            self.named.push((name, schema));
        }
        name.to_owned()
    }

    fn shape(&mut self, schema: Schema<'a>) -> String {
        if let Some((name, referent)) = schema.referent() {
            return self.name(name, referent);
        }
        if let Some(choices) = schema.choices() {
            return choices.into_iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
        }
        let own: Vec<_> = schema.types().map(|kind| self.of_type(kind, schema)).collect();
        let either: Vec<_> = schema.alternatives().map(|one| self.shape(one)).collect();
        let mut parts = vec![own.join(" | "), either.join(" | ")];
        parts.extend(schema.listed("allOf").map(|part| self.shape(part)));
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() { "any JSON".to_owned() } else { parts.join(" and ") }
    }

    fn of_type(&mut self, kind: &str, schema: Schema<'a>) -> String {
        match kind {
            "array" => match schema.inner("items") {
                Some(items) => format!("list of {}", self.grouped(items)),
                None => {
                    let items: Vec<_> =
                        schema.listed("prefixItems").map(|s| self.shape(s)).collect();
                    format!("[{}]", items.join(", "))
                }
            },
            "object" => match (schema.fields(), schema.entries()) {
                (fields, Some(values)) if fields.is_empty() && *values.json != false => {
                    format!("map of {}", self.grouped(values))
                }
                (fields, _) => {
                    let field = |(name, schema, required): (&str, _, bool)| {
                        format!("{name}{}: {}", if required { "" } else { "?" }, self.shape(schema))
                    };
                    format!("{{{}}}", fields.into_iter().map(field).collect::<Vec<_>>().join(", "))
                }
            },
            plain => plain.to_owned(),
        }
    }

    fn grouped(&mut self, schema: Schema<'a>) -> String {
        let shape = self.shape(schema);
        if shape.contains(" | ") { format!("({shape})") } else { shape }
    }
}
