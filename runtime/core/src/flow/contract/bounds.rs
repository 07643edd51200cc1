//! The bounds that a schema sets on a value of the right type. Each fault names the bound that was broken.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde_json::Value;

use super::Schema;
use super::pattern::Patterns;
use super::respell::integer;
use crate::types::wording::shorten;

/// The bound that a value breaks, of those that hold wherever it came from.
pub(super) fn of_any_value(schema: Schema<'_>, json: &Value) -> Option<String> {
    match json {
        Value::Number(_) => broken(schema, json, "minimum", "at least", Ordering::is_ge)
            .or_else(|| broken(schema, json, "maximum", "at most", Ordering::is_le)),
        Value::Array(items) => {
            within(schema, ["minItems", "maxItems"], items.len() as f64, " items")
        }
        _ => None,
    }
}

/// The bounds that a value breaks, of those that hold only for an agent's answer.
pub(super) fn of_an_answer(schema: Schema<'_>, json: &Value, patterns: &Patterns) -> Vec<String> {
    let faults = match json {
        Value::Number(_) => of_number(schema, json),
        Value::String(text) => of_text(schema, text, patterns),
        Value::Array(items) if schema.json["uniqueItems"] == true => [repeated(items), None, None],
        Value::Object(fields) => {
            let count = fields.len() as f64;
            [within(schema, ["minProperties", "maxProperties"], count, " entries"), None, None]
        }
        _ => Default::default(),
    };
    faults.into_iter().flatten().collect()
}

/// What is wrong with a key of a map whose keys must match a pattern.
pub(super) fn of_key(schema: Schema<'_>, key: &str, patterns: &Patterns) -> Option<String> {
    let allowed = schema.json["patternProperties"].as_object()?;
    let is_closed = schema.json["additionalProperties"] == false;
    (is_closed && !allowed.keys().any(|pattern| patterns.allow(pattern, key))).then(|| {
        let allowed = Vec::from_iter(allowed.keys().map(String::as_str)).join(" or ");
        format!("expected a key that matches {allowed}")
    })
}

fn within(schema: Schema<'_>, keys: [&str; 2], n: f64, unit: &str) -> Option<String> {
    match keys.map(|key| schema.json[key].as_f64()) {
        [Some(least), _] if n < least => {
            Some(format!("expected at least {least}{unit}, found {n}"))
        }
        [_, Some(most)] if n > most => Some(format!("expected at most {most}{unit}, found {n}")),
        _ => None,
    }
}

/// Compares as the number's own type does, since the proofs rely on a parameter's range.
fn broken(
    schema: Schema<'_>,
    json: &Value,
    key: &str,
    expected: &str,
    holds: fn(Ordering) -> bool,
) -> Option<String> {
    let bound = schema.json.get(key)?;
    let integer = |json: &Value| json.as_number()?.as_i128();
    let fault =
        |bound: &dyn Display, n: &dyn Display| format!("expected {expected} {bound}, found {n}");
    if let Some((n, bound)) = integer(json).zip(integer(bound)) {
        return (!holds(n.cmp(&bound))).then(|| fault(&bound, &n));
    }
    let (n, bound) = (as_written(schema, json)?, as_written(schema, bound)?);
    (!holds(n.partial_cmp(&bound)?)).then(|| fault(&bound, &n))
}

/// JSON widens the `f32` 0.8 to 0.800000011920929, which is more than a bound of 0.8.
fn as_written(schema: Schema<'_>, json: &Value) -> Option<f64> {
    let wide = json.as_f64()?;
    let single = Some(wide as f32).filter(|it| schema.json["format"] == "float" && it.is_finite());
    single.map_or(Some(wide), |single| single.to_string().parse().ok())
}

fn of_number(schema: Schema<'_>, json: &Value) -> [Option<String>; 3] {
    let step = schema.json["multipleOf"].as_f64().filter(|&step| step > 0.0);
    let multiple = step.zip(as_written(schema, json)).and_then(|(step, n)| {
        // 0.3 is a multiple of 0.1, though not as floats.
        let divides = (n - (n / step).round() * step).abs() <= n.abs() * 4.0 * f64::EPSILON;
        (!divides).then(|| format!("expected a multiple of {step}, found {n}"))
    });
    [
        broken(schema, json, "exclusiveMinimum", "more than", Ordering::is_gt),
        broken(schema, json, "exclusiveMaximum", "less than", Ordering::is_lt),
        multiple,
    ]
}

fn of_text(schema: Schema<'_>, text: &str, patterns: &Patterns) -> [Option<String>; 3] {
    let found = || shorten(&Value::from(text).to_string(), 60);
    let pattern = schema.json["pattern"].as_str().filter(|pattern| !patterns.allow(pattern, text));
    let format = schema.json["format"].as_str().filter(|name| !has_format(name, text, patterns));
    [
        within(schema, ["minLength", "maxLength"], text.chars().count() as f64, " characters"),
        pattern.map(|pattern| format!("expected a match of {pattern}, found {}", found())),
        format.map(|name| {
            let example = example_of(name).unwrap_or_default();
            format!("expected the format {name}, such as {example:?}, found {}", found())
        }),
    ]
}

/// A text of a format that is checked.
pub(super) fn example_of(format: &str) -> Option<&'static str> {
    Some(match format {
        "date" => "2000-01-01",
        "date-time" => "2000-01-01T00:00:00Z",
        "email" => "name@example.com",
        "ip" | "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uri" => "https://example.com/",
        "uuid" => "00000000-0000-0000-0000-000000000000",
        _ => return None,
    })
}

/// Judges the form alone: a type such as a date does the rest.
fn has_format(format: &str, text: &str, patterns: &Patterns) -> bool {
    let pattern = match format {
        "date" => r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$",
        "date-time" => r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$",
        "email" => r"^\S+@[^\s@]+$",
        "ip" => return text.parse::<IpAddr>().is_ok(),
        "ipv4" => return text.parse::<Ipv4Addr>().is_ok(),
        "ipv6" => return text.parse::<Ipv6Addr>().is_ok(),
        "uri" => r"^[A-Za-z][A-Za-z\d+.-]*:\S*$",
        "uuid" => r"^[\dA-Fa-f]{8}(-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}$",
        _ => return true,
    };
    patterns.allow(pattern, text)
}

fn repeated(items: &[Value]) -> Option<String> {
    let mut seen = HashMap::with_capacity(items.len());
    items.iter().enumerate().find_map(|(at, item)| {
        let item = item.as_number().and_then(integer).map_or(Cow::Borrowed(item), Cow::Owned);
        let first = seen.insert(item, at)?;
        Some(format!("expected unique items, found [{at}] the same as [{first}]"))
    })
}
