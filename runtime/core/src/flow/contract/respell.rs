//! Other spellings of a value that can mean only one thing, such as `"2"` for an integer.

use std::rc::Rc;

use serde_json::{Number, Value, json};

use super::{Schema, lenient};
use crate::types::{MAX_JSON_LAYERS, Redactor};

/// From here on, a float stands for several integers.
const MAX_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// A change that gives part of an answer the spelling of its type.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Edit {
    Replace(Value),
    Rename {
        from: String,
        to: String,
    },
    Field(String, Vec<Edit>),
    Item(usize, Vec<Edit>),
    /// Edits that several alternatives have in common.
    Shared(Rc<[Edit]>),
}

pub(super) fn apply(edits: &[Edit], json: &mut Value) {
    for edit in edits {
        match edit {
            Edit::Replace(value) => json.clone_from(value),
            Edit::Rename { from, to } => {
                if let Some(value) = json.as_object_mut().and_then(|fields| fields.remove(from)) {
                    json[to] = value;
                }
            }
            Edit::Field(name, edits) => {
                json.get_mut(name).into_iter().for_each(|v| apply(edits, v))
            }
            Edit::Item(at, edits) => json.get_mut(at).into_iter().for_each(|v| apply(edits, v)),
            Edit::Shared(edits) => apply(edits, json),
        }
    }
}

/// Reads a value that does not fit its schema as written.
#[derive(Clone, Copy)]
pub(super) struct Respeller<'a> {
    redactor: &'a Redactor,
    /// How many strings of JSON the value stands in. Each is read again for the next, so there is a limit.
    layers: usize,
}

impl<'a> Respeller<'a> {
    pub(super) fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, layers: 0 }
    }

    /// What else the JSON could stand for, and the respeller for what that holds.
    pub(super) fn read(self, schema: Schema<'_>, json: &Value) -> Option<(Value, Self)> {
        let text = match json {
            Value::Number(number) => return Some((integer(number)?, self)),
            Value::String(text) => text.trim(),
            _ => return None,
        };
        if text.starts_with(['{', '[']) && self.layers < MAX_JSON_LAYERS {
            let inside = Self { layers: self.layers + 1, ..self };
            return Some((lenient::whole(text, self.redactor)?, inside));
        }
        let listings = [schema].into_iter().chain(schema.alternatives());
        let choices = listings.filter_map(Schema::choices).flatten();
        let variant = variant(text, choices.filter_map(Value::as_str)).map(Value::from);
        let tagged =
            || [schema].into_iter().chain(schema.alternatives()).find_map(|it| bare_tag(it, text));
        Some((variant.or_else(tagged).or_else(|| scalar(text))?, self))
    }
}

/// The object for a variant of a tagged enum that was given by its name alone.
fn bare_tag(schema: Schema<'_>, text: &str) -> Option<Value> {
    let (tag, variants) = schema.tagged()?;
    Some(json!({ tag: variant(text, variants.into_iter().map(|(name, _)| name))? }))
}

fn scalar(text: &str) -> Option<Value> {
    match text.parse::<Number>() {
        Ok(number) => Some(integer(&number).unwrap_or(number.into())),
        Err(_) => text.to_ascii_lowercase().parse::<bool>().ok().map(Value::from),
    }
}

/// The integer that a float such as `2.0` is.
pub(super) fn integer(number: &Number) -> Option<Value> {
    let float = number.as_f64().filter(|_| number.is_f64())?;
    (float.fract() == 0.0 && float.abs() < MAX_EXACT).then(|| (float as i64).into())
}

/// The variant that a text names but for case and separators, if there is exactly one.
pub fn variant<'a>(text: &str, all: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = fold(text);
    let mut matches = all.into_iter().filter(|variant| fold(variant) == folded);
    let first = matches.next()?;
    matches.all(|other| other == first).then_some(first)
}

/// A separator stands between two words. The `-` of `A-`, `-1` or `1-2` says something, and stays.
fn fold(text: &str) -> String {
    let mut folded = String::new();
    let mut characters = text.trim().chars().flat_map(char::to_lowercase).peekable();
    while let Some(character) = characters.next() {
        let separates = matches!(character, ' ' | '_' | '-')
            && folded.chars().next_back().zip(characters.peek()).is_some_and(|(before, after)| {
                before.is_alphanumeric()
                    && after.is_alphanumeric()
                    && !(before.is_numeric() && after.is_numeric())
            });
        if !separates {
            folded.push(character);
        }
    }
    folded
}
