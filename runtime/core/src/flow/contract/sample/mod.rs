//! Makes up a value that fits a schema, for dry runs and tests. It keeps within the bounds, since a
//! scripted agent's answer is held to them.

mod number;
mod text;

use std::cell::Cell;

use serde_json::{Map, Value, json};

use super::pattern::Patterns;
use super::{Schema, bounds};

/// How deep lists and optional parts are filled in. Further in they are empty, which ends a type that
/// holds itself.
const MAX_FILLED_DEPTH: usize = 6;

/// Past this, a type has no finite value.
const MAX_DEPTH: usize = 70;

/// How many samples are tried for one that differs from the others in its list.
const MAX_TRIES: usize = 1_000;

/// A sample in which each text shows its own place, such as `<notes.title>`.
pub fn sample(schema: Schema<'_>, place: &str) -> Value {
    sample_by(schema, place, &|_| 0)
}

/// Picks one of so many ways. The first is always the fullest: true, present, a list with an item.
pub type Choose<'a> = &'a dyn Fn(usize) -> usize;

/// A sample whose bools, enums, options and lists are left to `choose`.
pub fn sample_by(schema: Schema<'_>, place: &str, choose: Choose<'_>) -> Value {
    Sampler { choose, nth: 0, patterns: &Patterns::default(), depth: 0 }.value(schema, place)
}

/// Samples between which each part that can differ does: the fullest, that with other texts and numbers,
/// and the emptiest.
pub(crate) fn varied_samples(schema: Schema<'_>) -> [Value; 3] {
    let ways: [(Choose<'_>, _, _); 3] = [(&|_| 0, 0, "a"), (&|_| 0, 1, "b"), (&|n| n - 1, 0, "c")];
    let patterns = &Patterns::default();
    ways.map(|(choose, nth, place)| {
        Sampler { choose, nth, patterns, depth: 0 }.value(schema, place)
    })
}

/// Whether a number or a text is within every bound of its schema.
pub(crate) fn is_within_bounds(schema: Schema<'_>, json: &Value) -> bool {
    let patterns = &Patterns::default();
    Sampler { choose: &|_| 0, nth: 0, patterns, depth: 0 }.is_within(schema, json)
}

/// Cuts a list or a map down to a length, or fills it up with samples.
pub(crate) fn resize_sample(schema: Schema<'_>, json: &mut Value, length: usize, place: &str) {
    let sampler = Sampler { choose: &|_| 0, nth: 0, patterns: &Patterns::default(), depth: 0 };
    if let Value::Array(items) = json {
        let mut samples = sampler.items(schema, place, length);
        match schema.json["uniqueItems"] == true {
            true => samples.retain(|sample| !items.contains(sample)),
            false => drop(samples.drain(..items.len().min(length))),
        }
        items.extend(samples);
        items.truncate(length);
    } else if let Value::Object(entries) = json {
        let samples = sampler.fields(schema, place, length, Some(length));
        let mut all = std::mem::take(entries).into_iter().chain(samples);
        while entries.len() < length
            && let Some((key, value)) = all.next()
        {
            entries.entry(key).or_insert(value);
        }
    }
}

#[derive(Clone, Copy)]
struct Sampler<'a> {
    choose: Choose<'a>,
    /// Which of the texts and numbers that fit to take.
    nth: usize,
    patterns: &'a Patterns,
    depth: usize,
}

impl Sampler<'_> {
    fn fills(self) -> bool {
        self.depth < MAX_FILLED_DEPTH
    }

    fn inner(self, schema: Schema<'_>, place: &str) -> Value {
        Self { depth: self.depth + 1, ..self }.value(schema, place)
    }

    fn value(self, schema: Schema<'_>, place: &str) -> Value {
        let choose = self.choose;
        let nullable = |schema: Schema<'_>| schema.types().any(|kind| kind == "null");
        let may_be_null = nullable(schema) || schema.alternatives().any(nullable);
        if self.depth > MAX_DEPTH || may_be_null && (!self.fills() || choose(2) == 1) {
            return Value::Null;
        }
        let choices = || schema.choices().into_iter().flatten().filter(|choice| !choice.is_null());
        if let Some(listed) = self.example(schema).or_else(|| one_of(choices(), choose)) {
            return listed.clone();
        }
        let referent = schema.referent().map(|(_, referent)| referent);
        let alternatives = schema.alternatives().filter(|one| !one.types().eq(["null"]));
        let alternative = one_of(alternatives, if self.fills() { choose } else { &|_| 0 });
        let other = referent.into_iter().chain(alternative).chain(schema.listed("allOf"));
        let parts: Vec<_> = other.map(|part| self.inner(part, place)).collect();
        match schema.types().find(|kind| *kind != "null") {
            Some("boolean") => (choose(2) == 0).into(),
            Some("integer" | "number") => self.nth_within(schema, number::candidates(schema)),
            Some("string") => self.text(schema, place),
            Some("array") => self.list(schema, place).into(),
            Some(_) => {
                let flattened = parts.iter().filter_map(Value::as_object).flatten();
                let mut fields = self.object(schema, place);
                fields.extend(flattened.map(|(name, value)| (name.clone(), value.clone())));
                fields.into()
            }
            None if nullable(schema) => Value::Null,
            None => parts.into_iter().next().unwrap_or_else(|| json!(format!("<{place}>"))),
        }
    }

    fn example<'s>(self, schema: Schema<'s>) -> Option<&'s Value> {
        let examples = schema.listed("examples").map(|example| example.json);
        examples.filter(|example| self.is_within(schema, example)).nth(self.nth)
    }

    fn is_within(self, schema: Schema<'_>, json: &Value) -> bool {
        bounds::of_any_value(schema, json).is_none()
            && bounds::of_an_answer(schema, json, self.patterns).is_empty()
    }

    /// If none is within the bounds, the first stands, and the check of it says which it breaks.
    fn nth_within(self, schema: Schema<'_>, candidates: impl Iterator<Item = Value>) -> Value {
        let mut candidates = candidates.peekable();
        let first = candidates.peek().cloned().unwrap_or_default();
        candidates.filter(|one| self.is_within(schema, one)).nth(self.nth).unwrap_or(first)
    }

    fn text(self, schema: Schema<'_>, place: &str) -> Value {
        let candidates = text::candidates(schema, place, self.nth).map(Value::from);
        Self { nth: 0, ..self }.nth_within(schema, candidates)
    }

    fn list(self, schema: Schema<'_>, place: &str) -> Vec<Value> {
        let may_fill = self.fills() && schema.json["maxItems"] != 0;
        let least = schema.json["minItems"].as_u64().filter(|&least| least > 0);
        let count = least.unwrap_or_else(|| (may_fill && (self.choose)(2) == 0).into()) as usize;
        self.items(schema, place, count)
    }

    fn items(self, schema: Schema<'_>, place: &str, count: usize) -> Vec<Value> {
        let rest = schema.inner("items").into_iter().flat_map(|s| std::iter::repeat_n(s, count));
        let (mut items, mut others) = (Vec::new(), 1..MAX_TRIES + count);
        for (at, of_item) in schema.listed("prefixItems").chain(rest).enumerate() {
            let place = format!("{place}[{at}]");
            let mut item = self.inner(of_item, &place);
            while schema.json["uniqueItems"] == true
                && items.contains(&item)
                && let Some(nth) = others.next()
            {
                item = Sampler { choose: &digits(nth), nth, ..self }.inner(of_item, &place);
            }
            items.push(item);
        }
        items
    }

    fn object(self, schema: Schema<'_>, place: &str) -> Map<String, Value> {
        let bound = |key| schema.json[key].as_u64().map(|bound| bound as usize);
        self.fields(schema, place, bound("minProperties").unwrap_or(0), bound("maxProperties"))
    }

    fn fields(
        self,
        schema: Schema<'_>,
        place: &str,
        least: usize,
        most: Option<usize>,
    ) -> Map<String, Value> {
        let mut fields = Vec::from_iter(
            schema
                .fields()
                .into_iter()
                .map(|(name, field, needed)| (name.to_owned(), field, needed)),
        );
        if let Some(values) = schema.entries().filter(|values| *values.json != false) {
            fields.extend((0..least.max(1)).map(|nth| (self.key(schema, nth), values, false)));
        }
        let wanted = if self.fills() { most.unwrap_or(usize::MAX) } else { least };
        let mut optional = 0..wanted.saturating_sub(fields.iter().filter(|field| field.2).count());
        fields.retain(|&(_, _, needed)| needed || optional.next().is_some());
        let filled = fields.into_iter().map(|(name, field, _)| {
            let value = self.inner(field, &format!("{place}.{name}"));
            (name, value)
        });
        filled.collect()
    }

    fn key(self, map: Schema<'_>, nth: usize) -> String {
        let Some(pattern) = map.json["patternProperties"].as_object().and_then(|p| p.keys().next())
        else {
            return if nth == 0 { "key".to_owned() } else { format!("key{}", nth + 1) };
        };
        let number = (nth + 1).to_string();
        if self.patterns.allow(pattern, &number) {
            return number;
        }
        let key = Self { nth, ..self }.text(Schema::root(&json!({ "pattern": pattern })), "key");
        key.as_str().unwrap_or_default().to_owned()
    }
}

fn one_of<T>(all: impl Iterator<Item = T>, choose: Choose<'_>) -> Option<T> {
    let mut all: Vec<_> = all.collect();
    if all.len() > 1 { Some(all.swap_remove(choose(all.len()))) } else { all.pop() }
}

/// Chooses by the digits of a number, so that counting up goes through every combination.
fn digits(number: usize) -> impl Fn(usize) -> usize {
    let rest = Cell::new(number);
    move |ways| rest.replace(rest.get() / ways) % ways
}
