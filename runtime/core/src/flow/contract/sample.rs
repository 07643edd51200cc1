//! Makes up a value that fits a schema, for dry runs and tests.

use serde_json::{Value, json};

use super::Schema;

/// How deep lists and optional parts are filled in. Further in they are empty, which ends a type that
/// holds itself.
const MAX_FILLED_DEPTH: usize = 6;

/// Past this, a type has no finite value.
const MAX_DEPTH: usize = 70;

/// A sample in which each text shows its own place, such as `<notes.title>`.
pub fn sample(schema: Schema<'_>, place: &str) -> Value {
    sample_by(schema, place, &|_| 0)
}

/// Picks one of so many ways. The first is always the fullest: true, present, a list with an item.
pub type Choose<'a> = &'a dyn Fn(usize) -> usize;

/// A sample whose bools, enums, options and lists are left to `choose`.
pub fn sample_by(schema: Schema<'_>, place: &str, choose: Choose<'_>) -> Value {
    at_depth(schema, place, 0, choose)
}

fn at_depth(schema: Schema<'_>, place: &str, depth: usize, choose: Choose<'_>) -> Value {
    let inner = |schema, place: &str| at_depth(schema, place, depth + 1, choose);
    let fill = depth < MAX_FILLED_DEPTH;
    let nullable = |schema: Schema<'_>| schema.types().any(|kind| kind == "null");
    let may_be_null = nullable(schema) || schema.alternatives().any(nullable);
    if depth > MAX_DEPTH || may_be_null && (!fill || choose(2) == 1) {
        return Value::Null;
    }
    let example = schema.listed("examples").next().map(|example| example.json);
    let choices = || schema.choices().into_iter().flatten().filter(|choice| !choice.is_null());
    if let Some(listed) = example.or_else(|| one_of(choices(), choose)) {
        return listed.clone();
    }
    let referent = schema.referent().map(|(_, referent)| referent);
    let alternatives = schema.alternatives().filter(|one| !one.types().eq(["null"]));
    let alternative = one_of(alternatives, if fill { choose } else { &|_| 0 });
    let other = referent.into_iter().chain(alternative).chain(schema.listed("allOf"));
    let parts: Vec<_> = other.map(|part| inner(part, place)).collect();
    match schema.types().find(|kind| *kind != "null") {
        Some("boolean") => (choose(2) == 0).into(),
        Some("integer" | "number") => {
            let bound = |key| schema.json[key].as_i64();
            1.max(bound("minimum").unwrap_or(1)).min(bound("maximum").unwrap_or(i64::MAX)).into()
        }
        Some("string") => text(schema, place).into(),
        Some("array") => {
            let least = schema.json["minItems"].as_u64().filter(|&least| least > 0);
            let count = least.unwrap_or_else(|| (fill && choose(2) == 0).into()) as usize;
            let rest =
                schema.inner("items").into_iter().flat_map(|s| std::iter::repeat_n(s, count));
            let items = schema.listed("prefixItems").chain(rest).enumerate();
            items.map(|(index, item)| inner(item, &format!("{place}[{index}]"))).collect()
        }
        Some(_) => {
            let mut fields = schema.fields();
            if let Some(values) = schema.entries().filter(|values| *values.json != false) {
                let by_pattern = schema.inner("patternProperties").is_some();
                fields.push((if by_pattern { "1" } else { "key" }, values, false));
            }
            let own = (fields.into_iter().filter(|&(_, _, required)| required || fill)).map(
                |(name, field, _)| (name.to_owned(), inner(field, &format!("{place}.{name}"))),
            );
            let flattened = parts.iter().filter_map(Value::as_object).flatten();
            own.chain(flattened.map(|(name, value)| (name.clone(), value.clone()))).collect()
        }
        None if nullable(schema) => Value::Null,
        None => parts.into_iter().next().unwrap_or_else(|| json!(format!("<{place}>"))),
    }
}

fn one_of<T>(all: impl Iterator<Item = T>, choose: Choose<'_>) -> Option<T> {
    let mut all: Vec<_> = all.collect();
    if all.len() > 1 { Some(all.swap_remove(choose(all.len()))) } else { all.pop() }
}

fn text(schema: Schema<'_>, place: &str) -> String {
    match schema.json["format"].as_str() {
        Some("date-time") => "2000-01-01T00:00:00Z".to_owned(),
        Some("date") => "2000-01-01".to_owned(),
        Some("uri") => "https://example.com/".to_owned(),
        Some("uuid") => "00000000-0000-0000-0000-000000000000".to_owned(),
        Some("ip" | "ipv4") => "192.0.2.1".to_owned(),
        _ if schema.json["maxLength"] == 1 => "x".to_owned(),
        _ => format!("<{place}>"),
    }
}
