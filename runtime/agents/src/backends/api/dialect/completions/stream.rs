//! A streamed completion: each chunk adds to the fields of one message.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::text_of;
use crate::backends::api::dialect::{Assembler, Object, Step, append};

#[derive(Default)]
pub(super) struct Chunks {
    message: Object,
    calls: Vec<Value>,
    /// Where in `calls` the latest call with each `index` is.
    call_at: HashMap<Option<u64>, usize>,
    details: Vec<Object>,
    finish_reason: Option<String>,
    usage: Option<Value>,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    index: Option<u64>,
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<CallPiece>>,
    reasoning_details: Option<Vec<Object>>,
    #[serde(flatten)]
    others: Object,
}

#[derive(Deserialize)]
struct CallPiece {
    index: Option<u64>,
    id: Option<String>,
    function: Option<Function>,
    /// Such as Gemini's signature of the thinking behind the call.
    #[serde(flatten)]
    others: Object,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    #[serde(default)]
    arguments: Value,
}

impl Assembler for Chunks {
    fn push(&mut self, data: Value) -> Result<Step, serde_json::Error> {
        let Chunk { choices, usage } = serde_json::from_value(data)?;
        self.usage = usage.or(self.usage.take());
        let first = choices.into_iter().flatten().find(|choice| choice.index.unwrap_or(0) == 0);
        let Some(Choice { delta, finish_reason, .. }) = first else { return Ok(Step::NO_TEXT) };
        self.finish_reason =
            finish_reason.filter(|reason| !reason.is_empty()).or(self.finish_reason.take());

        let Delta { content, tool_calls, reasoning_details, others } = delta.unwrap_or_default();
        tool_calls.into_iter().flatten().for_each(|piece| self.add_call(piece));
        reasoning_details.into_iter().flatten().for_each(|piece| self.add_detail(piece));
        merge(&mut self.message, others, &["refusal", "reasoning", "reasoning_content"]);
        let text = text_of(&content);
        append(self.message.entry("content").or_insert(Value::Null), &text);
        Ok(Step::Text(text))
    }

    fn finish(self: Box<Self>) -> Option<Value> {
        let Self { mut message, calls, details, finish_reason, usage, .. } = *self;
        message.insert("tool_calls".into(), calls.into());
        if !details.is_empty() {
            message.insert("reasoning_details".into(), details.into_iter().collect());
        }
        let choice = json!({ "message": message, "finish_reason": finish_reason? });
        Some(json!({ "choices": [choice], "usage": usage }))
    }
}

impl Chunks {
    fn add_call(&mut self, CallPiece { index, id, function, others }: CallPiece) {
        let Function { name, arguments } = function.unwrap_or_default();
        let (id, name) = (id.filter(|id| !id.is_empty()), name.filter(|name| !name.is_empty()));
        // Gemini gives every call the same index, or none. Other servers repeat the name in every piece.
        let starts_another = |call: &Value| {
            name.is_some() && id.as_ref().map_or(index.is_none(), |id| call["id"] != **id)
        };
        let open = self.call_at.get(&index).copied().filter(|&at| !starts_another(&self.calls[at]));
        let at = open.unwrap_or_else(|| {
            self.calls.push(json!({ "id": id, "function": { "name": null } }));
            self.calls.len() - 1
        });
        self.call_at.insert(index, at);

        let call = &mut self.calls[at];
        if let Some(name) = name {
            call["function"]["name"] = name.into();
        }
        match arguments {
            Value::Null => {}
            Value::String(piece) => append(&mut call["function"]["arguments"], &piece),
            whole => call["function"]["arguments"] = whole,
        }
        others.into_iter().filter(|(_, it)| !it.is_null()).for_each(|(name, it)| call[name] = it);
    }

    /// OpenRouter streams a text or a summary in pieces, and an encrypted part whole.
    fn add_detail(&mut self, piece: Object) {
        let continues = |last: &&mut Object| {
            !piece.contains_key("data")
                && ["type", "index"].iter().all(|&field| last.get(field) == piece.get(field))
        };
        match self.details.last_mut().filter(continues) {
            Some(last) => merge(last, piece, &["text", "summary"]),
            None => self.details.push(piece),
        }
    }
}

/// Adds to the fields that are `growing` texts, and sets the others unless the piece leaves them empty.
fn merge(whole: &mut Object, piece: Object, growing: &[&str]) {
    for (name, value) in piece {
        match value {
            Value::String(text) if growing.contains(&name.as_str()) => {
                append(whole.entry(name).or_insert(Value::Null), &text)
            }
            value if value.is_null() || value == "" => {}
            value => drop(whole.insert(name, value)),
        }
    }
}
