//! Decides which JSON stands for a value, since a type may write other names than it reads.

use std::collections::HashMap;

use serde::de::Error as _;
use serde_json::{Error, Result, Value};

/// Reads JSON as a type, and gives the text that the type writes.
pub(crate) type Rewrite = fn(&Value) -> Result<String>;

/// What the type has written, if it can read that. If not, what it was given, unless that holds something
/// that the type keeps to itself, such as a secret.
pub(super) fn to_keep(given: &Value, written: Value, rewrite: Rewrite) -> Result<Value> {
    let Err(why) = read_back(given, &written, rewrite) else { return Ok(written) };
    let public = Scalars::of(&written);
    if Scalars::of(given).0.iter().any(|(scalar, &count)| count > public.count(scalar)) {
        return Err(why);
    }
    let mut kept = given.clone();
    kept.sort_all_objects();
    Ok(kept)
}

/// Refuses if reading what was written fails, or loses any of what was given.
pub(super) fn read_back(given: &Value, written: &Value, rewrite: Rewrite) -> Result<()> {
    let again: Value = serde_json::from_str(&rewrite(written)?)?;
    if again == *written {
        return Ok(());
    }
    // They also differ by the order of a hash set, or by a default such as the time.
    let [given, written, again] = [given, written, &again].map(Scalars::of);
    if given.0.iter().any(|(scalar, &count)| count.min(written.count(scalar)) > again.count(scalar))
    {
        return Err(Error::custom("its type writes fields that it does not read"));
    }
    Ok(())
}

/// Whether each key of `given` is in `written`. The items of a list are taken together, since a set has no order.
pub(super) fn has_every_key(written: &[&Value], given: &[&Value]) -> bool {
    let written = parts(written);
    parts(given)
        .iter()
        .all(|(key, given)| written.get(key).is_some_and(|it| has_every_key(it, given)))
}

/// What these values hold, by key. Items have none.
fn parts<'a>(values: &[&'a Value]) -> HashMap<Option<&'a str>, Vec<&'a Value>> {
    let mut parts = HashMap::<_, Vec<_>>::new();
    for value in values {
        let items = value.as_array().into_iter().flatten().map(|item| (None, item));
        let fields =
            value.as_object().into_iter().flatten().map(|(key, it)| (Some(key.as_str()), it));
        items.chain(fields).for_each(|(key, part)| parts.entry(key).or_default().push(part));
    }
    parts
}

/// How often each text, number and bool stands in some JSON, in whatever case style a variant is written.
#[derive(Default)]
struct Scalars(HashMap<String, usize>);

impl Scalars {
    fn of(json: &Value) -> Self {
        let mut scalars = Self::default();
        scalars.add(json);
        scalars
    }

    fn add(&mut self, json: &Value) {
        let scalar = match json {
            Value::Null => return,
            Value::Array(items) => return items.iter().for_each(|item| self.add(item)),
            Value::Object(fields) => return fields.values().for_each(|field| self.add(field)),
            Value::Bool(value) => value.to_string(),
            Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
            Value::String(text) => text.to_lowercase().replace(['_', '-'], ""),
        };
        *self.0.entry(scalar).or_default() += 1;
    }

    fn count(&self, scalar: &str) -> usize {
        self.0.get(scalar).copied().unwrap_or(0)
    }
}
