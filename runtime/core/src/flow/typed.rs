//! Reads what a person has typed as a value of a slot's type: an input, or the answer to an `ask`.

use serde_json::{Value, json};

use crate::flow::contract::Schema;
use crate::flow::table::{Flow, SlotId, Type};

impl Flow {
    /// Text that does not parse as the slot's type stays text, so that the contract reports the error.
    ///
    /// # Errors
    ///
    /// If the type is written as JSON, and the text is none.
    pub fn parse_typed(&self, id: SlotId, text: String) -> serde_json::Result<Value> {
        let schema = Schema::root(&self.contract(id).schema);
        let is = |kind| schema.types().any(|named| named == kind);
        let word = text.trim();
        if word.is_empty() && self.slot(id).is_optional() {
            return Ok(Value::Null);
        }
        let parsed = if let Some(choices) = schema.choices() {
            let names = Vec::from_iter(choices.into_iter().filter_map(Value::as_str));
            self.variant_named(id, &names, word).map(Value::from)
        } else if let Some((tag, variants)) = schema.tagged().filter(|_| !word.contains('{')) {
            let names = Vec::from_iter(variants.iter().map(|&(name, _)| name));
            Some(json!({ tag: self.variant_named(id, &names, word).unwrap_or(word) }))
        } else if is("string") {
            return Ok(text.into());
        } else if is("boolean") {
            parse_bool(word).map(Value::Bool)
        } else if (is("array") || is("object") || schema.tagged().is_some()) && !word.is_empty() {
            Some(serde_json::from_str(word)?)
        } else {
            serde_json::from_str(word).ok().filter(|json: &Value| !json.is_null())
        };
        Ok(parsed.unwrap_or_else(|| text.into()))
    }

    /// The variant with this name in JSON or in Rust, whatever its case, its `-` or `_`, and JSON's quotes.
    fn variant_named<'a>(&self, id: SlotId, names: &[&'a str], word: &str) -> Option<&'a str> {
        let fold = |name: &str| name.trim_matches('"').replace(['-', '_'], "").to_lowercase();
        let renamed = || match self.ty(self.slot(id).ty) {
            Type::Enum { variants, view: None, .. } => {
                variants.iter().find(|(rust, _)| rust == word).map(|(_, json)| json.as_str())
            }
            _ => None,
        };
        let exact = names.iter().copied().find(|name| *name == word);
        exact
            .or_else(renamed)
            .or_else(|| names.iter().copied().find(|name| fold(name) == fold(word)))
    }
}

fn parse_bool(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}
