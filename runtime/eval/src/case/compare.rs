//! Says how a trial's values differ from what its case expects.

use preflow_core::types::wording::shorten;
use preflow_prompt::with_attachments_named;
use serde_json::{Map, Value};

use super::expectation::{Expectation, Test};

/// The most characters of a value in a message.
const MAX_SHOWN: usize = 300;
/// How many characters of two long texts are shown before the first that differs.
const CONTEXT: usize = 40;

impl Expectation {
    /// Each difference, as one message.
    pub(crate) fn differences(&self, values: &Map<String, Value>) -> Vec<String> {
        let whole = self.path.first().and_then(|key| values.get(key));
        let found = self.path.iter().skip(1).fold(whole, |outer, step| match outer? {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            other => other.get(step),
        });
        let found = found.unwrap_or(&Value::Null);
        let wanted = match &self.test {
            Test::Matches(pattern) => return differences(&self.name, pattern, found),
            Test::HasText(part) => {
                let holds = found.as_str().is_some_and(|text| text.contains(part));
                (!holds).then(|| format!("it to contain {}", shown(&part.as_str().into())))
            }
            Test::HasItem(pattern) => {
                let mut items = found.as_array().into_iter().flatten();
                let holds = items.any(|item| differences("", pattern, item).is_empty());
                (!holds).then(|| format!("it to have the item {}", shown(pattern)))
            }
            Test::Absent => (!found.is_null()).then(|| "nothing".to_owned()),
        };
        Vec::from_iter(
            wanted.map(|it| format!("{}: expected {it}, found {}", self.name, shown(found))),
        )
    }
}

fn differences(name: &str, pattern: &Value, found: &Value) -> Vec<String> {
    let (expected, found) = match (pattern, found) {
        (Value::Object(fields), Value::Object(_)) => {
            let field = |(key, field)| differences(&format!("{name}.{key}"), field, &found[key]);
            return fields.iter().flat_map(field).collect();
        }
        (Value::Array(patterns), Value::Array(items)) if patterns.len() == items.len() => {
            let item = |(at, pattern)| differences(&format!("{name}[{at}]"), pattern, &items[at]);
            return patterns.iter().enumerate().flat_map(item).collect();
        }
        // A float may be written with no fraction.
        (Value::Number(a), Value::Number(b))
            if a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64() =>
        {
            return Vec::new();
        }
        _ if pattern == found => return Vec::new(),
        (Value::String(a), Value::String(b)) if a.len().max(b.len()) > MAX_SHOWN => {
            let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
            let rest = |text: &str| match same.saturating_sub(CONTEXT) {
                0 => shown(&text.into()),
                skipped => {
                    format!("…{}", shown(&String::from_iter(text.chars().skip(skipped)).into()))
                }
            };
            (rest(a), rest(b))
        }
        _ => (shown(pattern), shown(found)),
    };
    vec![format!("{name}: expected {expected}, found {found}")]
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        value => shorten(&with_attachments_named(value).to_string(), MAX_SHOWN),
    }
}
