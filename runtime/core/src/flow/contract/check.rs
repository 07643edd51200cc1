//! Lists the ways in which JSON departs from a schema, in words that let an agent fix it.

use std::collections::HashMap;
use std::{fmt, mem, ptr};

use serde_json::{Map, Value};

use super::fault::{Place, instead, mismatch, missing, unknown_tag};
use super::pattern::Patterns;
use super::respell::{Edit, Respeller, variant};
use super::{Schema, bounds};

/// More than this would bury the first ones.
const MAX_LISTED: usize = 20;

/// A bound on schemas within schemas, for a type that refers to itself without holding anything.
const MAX_DEPTH: usize = 400;

/// What a value is held to. The default is for one that no model wrote.
#[derive(Clone, Copy, Default)]
pub(super) struct Rules<'a> {
    /// With these, every bound holds.
    pub(super) patterns: Option<&'a Patterns>,
    /// With this, another spelling gives an edit in place of a fault.
    pub(super) respeller: Option<Respeller<'a>>,
    pub(super) allows_unknown_fields: bool,
    pub(super) allows_missing_fields: bool,
}

#[derive(Clone, Default)]
pub(super) struct Findings {
    pub(super) faults: Vec<String>,
    pub(super) edits: Vec<Edit>,
}

/// Checks JSON against a schema. The faults call the whole of it `name`.
pub(super) fn check(root: Schema<'_>, rules: Rules<'_>, name: &str, json: &Value) -> Findings {
    let mut check = Check { root, rules, found: Findings::default(), depth: 0, checked: None };
    check.value(root, &Place::Root(name), json);
    check.found
}

struct Check<'a> {
    root: Schema<'a>,
    rules: Rules<'a>,
    found: Findings,
    depth: usize,
    /// While alternatives are tried: what each named type found in each part of the JSON, by their
    /// addresses. Without it, a type that holds itself in several variants takes exponential time.
    checked: Option<HashMap<[*const Value; 2], Findings>>,
}

impl Check<'_> {
    fn is_full(&self) -> bool {
        self.found.faults.len() >= MAX_LISTED
    }

    fn fault(&mut self, place: &Place<'_>, fault: impl fmt::Display) {
        if !self.is_full() {
            self.found.faults.push(format!("{place}: {fault}"));
        }
    }

    fn add(&mut self, findings: Findings) {
        self.found.faults.extend(findings.faults);
        self.found.edits.extend(findings.edits);
    }

    /// What a check would find, which is not yet held against the value.
    fn trial(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) -> Findings {
        let outer = mem::take(&mut self.found);
        self.value(schema, place, json);
        mem::replace(&mut self.found, outer)
    }

    /// Checks a field or an item, whose edits `nest` makes into one of the whole.
    fn part(
        &mut self,
        schema: Schema<'_>,
        place: &Place<'_>,
        json: &Value,
        nest: impl FnOnce(Vec<Edit>) -> Edit,
    ) {
        let outer = mem::take(&mut self.found.edits);
        self.value(schema, place, json);
        let inner = mem::replace(&mut self.found.edits, outer);
        self.found.edits.extend((!inner.is_empty()).then(|| nest(inner)));
    }

    fn value(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) {
        if self.is_full() || self.depth >= MAX_DEPTH {
            return;
        }
        if !admits(schema, json) {
            return self.respelt(schema, place, json);
        }
        self.depth += 1;
        if let Some((_, referent)) = schema.referent() {
            self.named(referent, place, json);
        }
        schema.listed("allOf").for_each(|part| self.value(part, place, json));
        self.alternatives(schema, place, json);
        match json {
            Value::Object(fields) => self.object(schema, place, fields),
            Value::Array(items) => self.list(schema, place, items),
            _ => {}
        }
        let further = self.rules.patterns.map(|all| bounds::of_an_answer(schema, json, all));
        for fault in
            bounds::of_any_value(schema, json).into_iter().chain(further.unwrap_or_default())
        {
            self.fault(place, fault);
        }
        self.depth -= 1;
    }

    /// Checks what a value of the wrong type stands for, if it stands for one of the right type.
    fn respelt(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) {
        let read = self.rules.respeller.and_then(|respeller| respeller.read(schema, json));
        let Some((meant, inside)) = read.filter(|(meant, _)| admits(schema, meant)) else {
            return self.fault(place, mismatch(schema, json));
        };
        let rules = Rules { respeller: Some(inside), ..self.rules };
        let findings = Check { rules, found: Findings::default(), checked: None, ..*self }
            .trial(schema, place, &meant);
        self.found.edits.push(Edit::Replace(meant));
        self.add(findings);
    }

    fn named(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) {
        let Some(checked) = &mut self.checked else { return self.value(schema, place, json) };
        let key = [schema.json, json].map(ptr::from_ref);
        if let Some(findings) = checked.get(&key).cloned() {
            return self.add(findings);
        }
        // A type that comes back to itself without holding anything finds this, and ends there.
        checked.insert(key, Findings::default());
        let mut findings = self.trial(schema, place, json);
        if !findings.edits.is_empty() {
            findings.edits = vec![Edit::Shared(findings.edits.into())];
        }
        self.checked.get_or_insert_default().insert(key, findings.clone());
        self.add(findings);
    }

    fn alternatives(&mut self, schema: Schema<'_>, place: &Place<'_>, json: &Value) {
        let typed = schema.alternatives().filter(|&one| has_expected_type(one, json));
        let (tagged, others): (Vec<_>, Vec<_>) = typed.partition(|&one| self.has_tag(one, json));
        if tagged.is_empty()
            && !others.is_empty()
            && let Some((tag, variants)) = schema.tagged()
        {
            return self.fault(&Place::Field(place, tag), unknown_tag(&variants, json.get(tag)));
        }
        match &(if tagged.is_empty() { others } else { tagged })[..] {
            [] => {}
            [only] => self.value(*only, place, json),
            several if self.checked.is_some() => self.best_of(several, place, json),
            several => {
                self.checked = Some(HashMap::new());
                self.best_of(several, place, json);
                self.checked = None;
            }
        }
    }

    /// Passes if the value fits one as written, or all that it fits would spell it alike. If it fits
    /// none, gives the faults of the closest.
    fn best_of(&mut self, alternatives: &[Schema<'_>], place: &Place<'_>, json: &Value) {
        let mut all = Vec::new();
        for &alternative in alternatives {
            let findings = self.trial(alternative, place, json);
            if findings.faults.is_empty() && findings.edits.is_empty() {
                return;
            }
            all.push(findings);
        }
        all.sort_by_key(|findings| findings.faults.len());
        let mut all = all.into_iter();
        let closest = all.next().unwrap_or_default();
        if all.any(|other| other.faults.is_empty() && other.edits != closest.edits) {
            return self
                .fault(place, "it could be read as several variants; write it exactly as one");
        }
        self.add(closest);
    }

    /// False if an object's tag names another variant of an enum, whose faults would only mislead.
    fn has_tag(&self, schema: Schema<'_>, json: &Value) -> bool {
        let Some(fields) = json.as_object() else { return true };
        let is = |text: &str, name: &str| {
            text == name || self.rules.respeller.is_some() && variant(text, [name]).is_some()
        };
        let is_external = schema.json["properties"].as_object().is_some_and(|all| all.len() == 1);
        required(schema).all(|name| {
            match schema.field(name).and_then(|field| field.json["const"].as_str()) {
                Some(tag) => json[name].as_str().is_some_and(|text| is(text, tag)),
                None => !is_external || fields.keys().any(|key| is(key, name)),
            }
        })
    }

    fn object(&mut self, schema: Schema<'_>, place: &Place<'_>, fields: &Map<String, Value>) {
        let mut entries: Vec<_> = fields.iter().collect();
        entries.sort_unstable_by_key(|(name, _)| *name);
        let mut renamed = Vec::new();
        for (written, json) in entries {
            if self.is_full() {
                return;
            }
            let meant = (self.variant_key(schema, written))
                .filter(|meant| !fields.contains_key(*meant) && !renamed.contains(meant));
            if let Some(meant) = meant {
                renamed.push(meant);
                self.found.edits.push(Edit::Rename { from: written.clone(), to: meant.to_owned() });
            }
            let name = meant.unwrap_or(written);
            let (place, field) = (Place::Field(place, name), schema.field(name));
            let patterns = self.rules.patterns.filter(|_| field.is_none());
            if let Some(fault) = patterns.and_then(|all| bounds::of_key(schema, name, all)) {
                self.fault(&place, fault);
            }
            match field.or_else(|| schema.entries()) {
                Some(rest) if *rest.json == false && self.rules.allows_unknown_fields => {}
                Some(rest) if *rest.json == false => {
                    self.fault(&place, format!("unknown field; {}", instead(schema, name, fields)));
                }
                Some(field) => self.part(field, &place, json, |all| Edit::Field(name.into(), all)),
                None => {}
            }
        }
        let is_whole = !self.rules.allows_missing_fields;
        for name in required(schema).filter(|_| is_whole) {
            if !fields.contains_key(name) && !renamed.contains(&name) {
                self.fault(&Place::Field(place, name), missing(schema, name));
            }
        }
    }

    /// The variant that an unknown key stands for: in a map whose keys are an enum, or as the one key of a
    /// variant that holds data. Unlike a struct, neither has a name of its own.
    fn variant_key<'s>(&self, schema: Schema<'s>, key: &str) -> Option<&'s str> {
        self.rules.respeller?;
        let known = schema.json["properties"].as_object().filter(|all| !all.contains_key(key))?;
        let mut named = self.root.json["$defs"].as_object().into_iter().flat_map(Map::values);
        let has_variants = schema.json["additionalProperties"] == false
            && (known.len() == 1 || required(schema).next().is_none())
            && schema.json.get("title").is_none()
            && !named.any(|named| ptr::eq(named, schema.json));
        variant(key, known.keys().map(String::as_str).filter(|_| has_variants))
    }

    fn list(&mut self, schema: Schema<'_>, place: &Place<'_>, items: &[Value]) {
        let rest = schema.inner("items").into_iter().cycle();
        let schemas = schema.listed("prefixItems").chain(rest);
        for (at, (item, schema)) in items.iter().zip(schemas).enumerate() {
            self.part(schema, &Place::Item(place, at), item, |all| Edit::Item(at, all));
        }
    }
}

fn required(schema: Schema<'_>) -> impl Iterator<Item = &str> {
    schema.listed("required").filter_map(|name| name.json.as_str())
}

/// Whether the JSON has the type of the schema, and of one of its alternatives if it has any.
fn admits(schema: Schema<'_>, json: &Value) -> bool {
    let mut alternatives = schema.alternatives().peekable();
    has_expected_type(schema, json)
        && (alternatives.peek().is_none() || alternatives.any(|one| has_expected_type(one, json)))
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
