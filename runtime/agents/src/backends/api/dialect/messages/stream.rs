//! A streamed message: each block is opened, and then grows by deltas.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error;
use serde_json::Value;

use crate::backends::api::dialect::{Assembler, Object, Step, append};

#[derive(Default)]
pub(super) struct Blocks {
    blocks: BTreeMap<u64, Value>,
    /// The message's other fields, such as `stop_reason`.
    fields: Object,
    usage: Object,
    ended: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Start,
    },
    ContentBlockStart {
        index: u64,
        content_block: Object,
    },
    ContentBlockDelta {
        index: u64,
        delta: Delta,
    },
    MessageDelta {
        delta: Object,
        usage: Option<Object>,
    },
    MessageStop,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Start {
    usage: Option<Object>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Delta {
    #[serde(rename = "text_delta")]
    Text { text: String },
    #[serde(rename = "thinking_delta")]
    Thinking { thinking: String },
    #[serde(rename = "signature_delta")]
    Signature { signature: String },
    #[serde(rename = "input_json_delta")]
    Input { partial_json: String },
    #[serde(other)]
    Other,
}

impl Assembler for Blocks {
    fn push(&mut self, data: Value) -> Result<Step, serde_json::Error> {
        match serde_json::from_value(data)? {
            Event::MessageStart { message } => self.count(message.usage),
            Event::ContentBlockStart { index, content_block } => {
                let block = Value::Object(content_block);
                let text = block["text"].as_str().unwrap_or_default().to_owned();
                self.blocks.insert(index, block);
                return Ok(Step::Text(text));
            }
            Event::ContentBlockDelta { index, delta } => {
                let unopened = || Error::custom(format!("block {index} was never opened"));
                let block = self.blocks.get_mut(&index).ok_or_else(unopened)?;
                match delta {
                    Delta::Text { text } => {
                        append(&mut block["text"], &text);
                        return Ok(Step::Text(text));
                    }
                    Delta::Thinking { thinking } => append(&mut block["thinking"], &thinking),
                    Delta::Signature { signature } => block["signature"] = signature.into(),
                    Delta::Input { partial_json } if partial_json.is_empty() => {}
                    Delta::Input { partial_json } => append(&mut block["input"], &partial_json),
                    Delta::Other => {}
                }
            }
            Event::MessageDelta { delta, usage } => {
                self.fields.extend(delta);
                self.count(usage);
            }
            Event::MessageStop => {
                self.ended = true;
                return Ok(Step::End);
            }
            Event::Other => {}
        }
        Ok(Step::NO_TEXT)
    }

    fn finish(self: Box<Self>) -> Option<Value> {
        let Self { mut blocks, fields, usage, ended } = *self;
        // The input of a tool that the provider runs goes back too, and must be an object again.
        for input in blocks.values_mut().filter_map(|block| block.get_mut("input")) {
            if let Some(Ok(parsed)) = input.as_str().map(serde_json::from_str::<Object>) {
                *input = parsed.into();
            }
        }
        let mut body = Value::Object(fields);
        (body["content"], body["usage"]) = (blocks.into_values().collect(), usage.into());
        (ended && body["stop_reason"].is_string()).then_some(body)
    }
}

impl Blocks {
    /// Each count is the total so far.
    fn count(&mut self, usage: Option<Object>) {
        self.usage.extend(usage.into_iter().flatten().filter(|(_, count)| !count.is_null()));
    }
}
