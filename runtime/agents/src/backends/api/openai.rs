//! OpenAI's Chat Completions API, which most other servers speak too.

use serde::Deserialize;
use serde::de::Error;
use serde_json::{Value, json};

use super::dialect::{Answer, Call, Dialect, Message, Provider, Stop, Tokens, ToolCall, count};
use super::strict::strict;

#[derive(Debug)]
pub(crate) struct OpenAi;

impl Dialect for OpenAi {
    fn provider(&self) -> &'static Provider {
        &Provider {
            name: "openai",
            url: "https://api.openai.com/v1",
            path: "chat/completions",
            key_env: "OPENAI_API_KEY",
            key_header: ("authorization", "Bearer "),
            headers: &[],
        }
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let mut messages = vec![json!({ "role": "system", "content": call.system })];
        for message in call.messages {
            match message {
                Message::User(text) => messages.push(json!({ "role": "user", "content": text })),
                Message::Assistant(message) => messages.push(message.clone()),
                Message::Results(results) => messages.extend(results.iter().map(|result| {
                    let content =
                        result.output.clone().unwrap_or_else(|reason| format!("error: {reason}"));
                    json!({ "role": "tool", "tool_call_id": result.id, "content": content })
                })),
            }
        }
        let mut body = json!({ "model": call.model });
        body["messages"] = messages.into();
        if let Some(schema) = call.schema {
            let strict = strict(schema);
            let format = json!({
                "name": "report",
                "strict": strict.is_some(),
                "schema": strict.as_ref().unwrap_or(schema),
            });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        } else if !call.tools.is_empty() {
            let tools = call.tools.iter().map(|tool| {
                let function =
                    json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
                json!({ "type": "function", "function": function })
            });
            body["tools"] = tools.collect();
        }
        if let Some(effort) = call.effort {
            body["reasoning_effort"] = effort.into();
        }
        if let Some(tokens) = call.max_output_tokens {
            body["max_completion_tokens"] = tokens.into();
        }
        body
    }

    fn answer(&self, body: Value) -> Result<Answer, serde_json::Error> {
        let Completion { choices, usage } = serde_json::from_value(body)?;
        let Choice { mut message, finish_reason } =
            choices.into_iter().next().ok_or_else(|| Error::custom("it has no choices"))?;
        let text = match &message.content {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        let stop =
            match (message.refusal.filter(|reason| !reason.is_empty()), finish_reason.as_deref()) {
                (Some(reason), _) => Stop::Refused(reason),
                (None, Some("content_filter")) => {
                    Stop::Refused("a content filter stopped it".into())
                }
                (None, Some("length" | "model_length")) => Stop::CutOff,
                (None, Some("error")) => Stop::Invalid("the server met an error part way".into()),
                (None, _) => Stop::Finished,
            };
        let sent = message.tool_calls.iter_mut().flatten();
        let calls: Vec<_> =
            sent.enumerate().map(|(at, call)| tool_call(at, call)).collect::<Result<_, _>>()?;
        let mut echo = json!({ "role": "assistant", "content": text });
        if !calls.is_empty() {
            echo["tool_calls"] = message.tool_calls.into();
            if let Some(reasoning) = message.reasoning_content {
                echo["reasoning_content"] = reasoning.into();
            }
        }
        Ok(Answer { message: echo, text, calls, stop, tokens: tokens(&usage) })
    }
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Choice {
    message: Said,
    finish_reason: Option<String>,
}

/// The assistant's message. This name appears in the error for a malformed answer.
#[derive(Deserialize)]
struct Said {
    #[serde(default)]
    content: Value,
    refusal: Option<String>,
    /// Some servers want a model's reasoning back with its tool calls.
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<Value>>,
}

/// Reads a call, and fixes it for sending back: servers refuse their own malformed calls.
fn tool_call(index: usize, call: &mut Value) -> Result<ToolCall, serde_json::Error> {
    let name = call["function"]["name"]
        .as_str()
        .ok_or_else(|| Error::custom("a tool call has no name"))?;
    let name = name.to_owned();
    let id = call["id"].as_str().filter(|id| !id.is_empty());
    let id = id.map_or_else(|| format!("call_{index}"), str::to_owned);
    let arguments = match call["function"]["arguments"].take() {
        Value::Null => Ok(json!({})),
        Value::String(text) if text.trim().is_empty() => Ok(json!({})),
        Value::String(text) => serde_json::from_str(&text)
            .map_err(|error| format!("the arguments are not valid JSON: {error}")),
        parsed => Ok(parsed),
    };
    let object = arguments.as_ref().ok().filter(|arguments| arguments.is_object());
    call["function"]["arguments"] = object.map_or_else(|| "{}".to_owned(), Value::to_string).into();
    call["id"] = id.as_str().into();
    call["type"] = "function".into();
    Ok(ToolCall { id, name, arguments })
}

fn tokens(usage: &Value) -> Tokens {
    let details = &usage["prompt_tokens_details"];
    let (cache_read, cache_write) =
        (count(&details["cached_tokens"]), count(&details["cache_write_tokens"]));
    let uncached_input =
        count(&usage["prompt_tokens"]).saturating_sub(cache_read).saturating_sub(cache_write);
    Tokens { uncached_input, cache_read, cache_write, output: count(&usage["completion_tokens"]) }
}
