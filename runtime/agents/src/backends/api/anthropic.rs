//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::dialect::{
    Answer, Call, Dialect, Message, Provider, Stop, Tokens, ToolCall, ToolResult, count,
};
use super::strict::strict;

/// The API wants a limit. One much higher than this needs a streamed answer.
const MAX_OUTPUT_TOKENS: u32 = 16_384;

#[derive(Debug)]
pub(crate) struct Anthropic;

impl Dialect for Anthropic {
    fn provider(&self) -> &'static Provider {
        &Provider {
            name: "anthropic",
            url: "https://api.anthropic.com",
            path: "messages",
            key_env: "ANTHROPIC_API_KEY",
            key_header: ("x-api-key", ""),
            headers: &[("anthropic-version", "2023-06-01")],
        }
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let mut body = json!({
            "model": call.model,
            "max_tokens": call.max_output_tokens.unwrap_or(MAX_OUTPUT_TOKENS),
            "system": call.system,
        });
        body["messages"] = call.messages.iter().map(message).collect();
        if !call.tools.is_empty() {
            let tools = call.tools.iter().map(|tool| {
                json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
            });
            body["tools"] = tools.collect();
            match call.schema {
                Some(_) => body["tool_choice"] = json!({ "type": "none" }),
                // Each turn of a tool loop sends all the turns before it.
                None => body["cache_control"] = json!({ "type": "ephemeral" }),
            }
        }
        if let Some(schema) = call.schema.and_then(strict) {
            body["output_config"]["format"] = json!({ "type": "json_schema", "schema": schema });
        }
        if let Some(effort) = call.effort {
            body["output_config"]["effort"] = effort.into();
        }
        body
    }

    fn answer(&self, body: Value) -> Result<Answer, serde_json::Error> {
        let Response { mut content, stop_reason, stop_details, usage } =
            serde_json::from_value(body)?;
        let (mut text, mut calls) = (String::new(), Vec::new());
        for block in &content {
            match Block::deserialize(block)? {
                Block::Text { text: part } => text += &part,
                Block::ToolUse { id, name, input } => {
                    calls.push(ToolCall { id, name, arguments: Ok(input) })
                }
                Block::Other => {}
            }
        }
        let stop = match stop_reason.as_deref() {
            Some("max_tokens" | "model_context_window_exceeded") => Stop::CutOff,
            Some("pause_turn") => Stop::Paused,
            Some("refusal") => {
                Stop::Refused(stop_details["explanation"].as_str().unwrap_or(&text).into())
            }
            Some("schema_enforcement_failed") => {
                Stop::Invalid("it does not fit the report's schema".into())
            }
            _ => Stop::Finished,
        };
        // The API refuses to be sent an empty message, or a blank text in one.
        content.retain(|block| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()));
        if content.is_empty() {
            content.push(json!({ "type": "text", "text": "(nothing)" }));
        }
        let tokens = Tokens {
            uncached_input: count(&usage["input_tokens"]),
            cache_read: count(&usage["cache_read_input_tokens"]),
            cache_write: count(&usage["cache_creation_input_tokens"]),
            output: count(&usage["output_tokens"]),
        };
        Ok(Answer {
            message: json!({ "role": "assistant", "content": content }),
            text,
            calls,
            stop,
            tokens,
        })
    }
}

#[derive(Deserialize)]
struct Response {
    content: Vec<Value>,
    stop_reason: Option<String>,
    #[serde(default)]
    stop_details: Value,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    ToolUse {
        id: String,
        name: String,
        #[serde(default)]
        input: Value,
    },
    #[serde(other)]
    Other,
}

fn message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({ "role": "user", "content": text }),
        Message::Assistant(message) => message.clone(),
        Message::Results(results) => {
            json!({ "role": "user", "content": Value::from_iter(results.iter().map(tool_result)) })
        }
    }
}

fn tool_result(ToolResult { id, output }: &ToolResult) -> Value {
    let (Ok(content) | Err(content)) = output;
    json!({ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": output.is_err() })
}
