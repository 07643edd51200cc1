//! Lists the ways in which JSON departs from a schema, in words that let an agent fix it.

use std::fmt;

use preflow_prompt::nearest;
use serde_json::{Map, Value};

use super::Schema;
use super::shape::Type;
use crate::types::wording::shorten;

/// More than this would bury the first ones.
const MAX_LISTED: usize = 20;

/// A bound on schemas within schemas, for a type that refers to itself without holding anything.
const MAX_DEPTH: usize = 400;

pub(super) fn faults(schema: Schema<'_>, name: &str, json: &Value) -> Vec<String> {
    let mut check = Check { faults: Vec::new(), depth: 0 };
    check.value(schema, &Place::Root(name), json);
    check.faults
}

/// Where in the JSON a fault is. It is only written out when there is one.
enum Place<'a> {
    Root(&'a str),
    Field(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => f.write_str(name),
            Self::Field(outer, name) => write!(f, "{outer}.{}", shorten(name, 80).escape_debug()),
            Self::Item(outer, index) => write!(f, "{outer}[{index}]"),
        }
    }
}

struct Check {
    faults: Vec<String>,
    depth: usize,
}

impl Check {
    fn fault(&mut self, place: &Place<'_>, fault: impl fmt::Display) {
        if self.faults.len() < MAX_LISTED {
            self.faults.push(format!("{place}: {fault}"));
        }
    }

    fn value(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) {
        if self.faults.len() >= MAX_LISTED || self.depth >= MAX_DEPTH {
            return;
        }
        if !has_expected_type(schema, json) {
            return self.fault(place, mismatch(schema, json));
        }
        self.depth += 1;
        let parts = schema.referent().map(|(_, referent)| referent);
        parts.into_iter().chain(schema.listed("allOf")).for_each(|s| self.value(s, place, json));
        self.alternatives(schema, place, json);
        match json {
            Value::Object(fields) => self.object(schema, place, fields),
            Value::Array(items) => self.list(schema, place, items),
            Value::Number(number) => self.number(schema, place, number.as_f64().unwrap_or(0.0)),
            Value::Null | Value::Bool(_) | Value::String(_) => {}
        }
        self.depth -= 1;
    }

    /// Passes if one alternative does, and otherwise gives the faults of the closest.
    fn alternatives(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) {
        let mut closest: Option<Vec<String>> = None;
        for alternative in schema.alternatives().filter(|&one| has_expected_type(one, json)) {
            let mut trial = Check { faults: Vec::new(), depth: self.depth };
            trial.value(alternative, place, json);
            if trial.faults.is_empty() {
                return;
            }
            closest = closest.into_iter().chain([trial.faults]).min_by_key(Vec::len);
        }
        match closest {
            Some(faults) => self.faults.extend(faults),
            None if schema.alternatives().next().is_some() => {
                self.fault(place, mismatch(schema, json));
            }
            None => {}
        }
    }

    fn object(&mut self, schema: Schema<'_>, place: &Place<'_>, fields: &Map<String, Value>) {
        let mut names: Vec<_> = fields.keys().collect();
        names.sort_unstable();
        for name in names {
            let place = Place::Field(place, name);
            match schema.field(name).or_else(|| schema.entries()) {
                Some(rest) if *rest.json == false && self.faults.len() < MAX_LISTED => {
                    self.fault(&place, format!("unknown field; {}", instead(schema, name, fields)));
                }
                Some(schema) => self.value(schema, &place, &fields[name]),
                None => {}
            }
        }
        for name in schema.listed("required").filter_map(|name| name.json.as_str()) {
            if !fields.contains_key(name) {
                let shape = schema
                    .field(name)
                    .map_or_else(|| "a value".into(), |field| Type::of(field).to_string());
                self.fault(&Place::Field(place, name), format!("missing; expected {shape}"));
            }
        }
    }

    fn list(&mut self, schema: Schema<'_>, place: &Place<'_>, items: &[Value]) {
        let rest = schema.inner("items").into_iter().cycle();
        for (index, (item, schema)) in
            items.iter().zip(schema.listed("prefixItems").chain(rest)).enumerate()
        {
            self.value(schema, &Place::Item(place, index), item);
        }
        self.within(schema, ["minItems", "maxItems"], place, items.len() as f64, " items");
    }

    fn number(&mut self, schema: Schema<'_>, place: &Place<'_>, number: f64) {
        self.within(schema, ["minimum", "maximum"], place, number, "");
    }

    fn within(
        &mut self,
        schema: Schema<'_>,
        keys: [&str; 2],
        place: &Place<'_>,
        n: f64,
        unit: &str,
    ) {
        match keys.map(|key| schema.json[key].as_f64()) {
            [Some(least), _] if n < least => {
                self.fault(place, format!("expected at least {least}{unit}, found {n}"));
            }
            [_, Some(most)] if n > most => {
                self.fault(place, format!("expected at most {most}{unit}, found {n}"));
            }
            _ => {}
        }
    }
}

/// Whether the JSON is of a type, or among the choices, that the schema names.
fn has_expected_type(schema: Schema<'_>, json: &Value) -> bool {
    let is = |kind| match kind {
        "null" => json.is_null(),
        "boolean" => json.is_boolean(),
        "integer" => json.is_i64() || json.is_u64(),
        "number" => json.is_number(),
        "string" => json.is_string(),
        "array" => json.is_array(),
        _ => json.is_object(),
    };
    let schema = schema.referent().map_or(schema, |(_, referent)| referent);
    *schema.json != false
        && (schema.types().next().is_none() || schema.types().any(is))
        && schema.choices().is_none_or(|choices| choices.contains(&json))
}

fn mismatch(schema: Schema<'_>, json: &Value) -> String {
    let found = match json {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => shorten(&scalar.to_string(), 60),
    };
    // The choices of an optional enum lie behind its first alternative.
    let listing = [schema].into_iter().chain(schema.alternatives()).find(|s| s.choices().is_some());
    let choices = listing.and_then(Schema::choices).unwrap_or_default();
    let meant =
        json.as_str().and_then(|text| nearest(text, choices.iter().filter_map(|c| c.as_str())));
    let hint = meant.map(|meant| format!("; did you mean {meant:?}?")).unwrap_or_default();
    let expected = Type::of(listing.filter(|_| json.is_string()).unwrap_or(schema));
    format!("expected {expected}, found {found}{hint}")
}

/// What an unknown field may have been meant as: the nearest that is not there, else any that is not.
fn instead(schema: Schema<'_>, name: &str, present: &Map<String, Value>) -> String {
    let all: Vec<_> = schema.fields().into_iter().map(|field| field.0).collect();
    let unused: Vec<_> = all.iter().copied().filter(|name| !present.contains_key(*name)).collect();
    let offered = match nearest(name, unused.iter().copied()) {
        Some(meant) => meant.to_owned(),
        None if !unused.is_empty() => unused.join(", "),
        None if !all.is_empty() => format!("only {}", all.join(", ")),
        None => "no fields".to_owned(),
    };
    format!("the contract has {offered}")
}
