//! Answers in the shapes of the three model APIs, and agents that call a [`Server`].

use preflow::agent::{AnyAgent, Request};
use serde_json::{Value, json};

use super::events::{items, with};
use super::provider::Api;
use super::server::{Received, Response, Server};
use crate::task::{DONE, agent, attempt};

pub(crate) fn openai(server: &Server, settings: &str) -> AnyAgent {
    agent("openai:small", &format!("url = '{}/v1'\n{settings}", server.url))
}

pub(crate) fn anthropic(server: &Server, settings: &str) -> AnyAgent {
    agent("anthropic:small", &format!("url = '{}'\n{settings}", server.url))
}

impl Api {
    pub(crate) fn agent(self, server: &Server, settings: &str) -> AnyAgent {
        self.model("small", server, settings)
    }

    pub(crate) fn model(self, model: &str, server: &Server, settings: &str) -> AnyAgent {
        self.at(&server.url, model, settings)
    }

    pub(crate) fn at(self, url: &str, model: &str, settings: &str) -> AnyAgent {
        let (backend, path) = match self {
            Self::Chat => ("openai", "/v1"),
            Self::Responses => ("openai", "/v1/responses"),
            Self::Messages => ("anthropic", ""),
        };
        agent(&format!("{backend}:{model}"), &format!("url = '{url}{path}'\n{settings}"))
    }

    pub(crate) fn says(self, text: &str) -> Response {
        match self {
            Self::Chat => says(text),
            Self::Responses => response(json!([output_text(text)]), "completed"),
            Self::Messages => message(json!([{ "type": "text", "text": text }]), "end_turn"),
        }
    }

    /// Thinks, and then reads a file. Each `turn` has ids of its own.
    pub(crate) fn thinks_and_reads(self, path: &str, turn: u32) -> Response {
        let (id, input, thought) =
            (format!("call_{turn}"), json!({ "path": path }), "I should read the file.");
        match self {
            Self::Chat => {
                let call = tool_call("read", input);
                completion(with(&call, json!({ "reasoning_content": thought })), "tool_calls")
            }
            Self::Responses => {
                let call = json!({ "type": "function_call", "id": format!("fc_{turn}"), "call_id": id, "name": "read" });
                let call = with(&call, json!({ "arguments": format!("{input:#}") }));
                response(json!([reasoning(turn), call]), "completed")
            }
            Self::Messages => {
                let thinking = json!({ "type": "thinking", "thinking": thought, "signature": format!("sig_{turn}") });
                message(
                    json!([thinking, { "type": "tool_use", "id": id, "name": "read", "input": input }]),
                    "tool_use",
                )
            }
        }
    }
}

/// A Chat Completions answer that costs 100 tokens in, 40 of them cached, and 10 out.
pub(crate) fn completion(message: Value, finish_reason: &str) -> Response {
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110, "prompt_tokens_details": { "cached_tokens": 40 } });
    let choice = json!({ "index": 0, "message": message, "finish_reason": finish_reason });
    let answer = json!({ "id": "c", "object": "chat.completion", "created": 1, "model": "small", "choices": [choice], "usage": usage });
    Response::Answer(Api::Chat, answer)
}

pub(crate) fn says(text: &str) -> Response {
    completion(json!({ "role": "assistant", "content": text }), "stop")
}

/// An OpenAI message that calls a tool, with arguments that need not be JSON.
pub(crate) fn tool_call(name: &str, arguments: impl ToString) -> Value {
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    json!({ "role": "assistant", "content": null, "tool_calls": [{ "id": "c1", "type": "function", "function": function }] })
}

pub(crate) fn calls(name: &str, arguments: impl ToString) -> Response {
    completion(tool_call(name, arguments), "tool_calls")
}

/// An Anthropic answer that costs the same as a [`completion`].
pub(crate) fn message(content: Value, stop_reason: &str) -> Response {
    let usage = json!({ "input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10 });
    let answer = json!({ "id": "m", "type": "message", "role": "assistant", "model": "small" });
    let answer =
        with(&answer, json!({ "content": content, "stop_reason": stop_reason, "usage": usage }));
    Response::Answer(Api::Messages, answer)
}

/// A Responses answer that costs the same too. `end` is `completed`, or why it is incomplete.
pub(crate) fn response(output: Value, end: &str) -> Response {
    let mut answer = json!({
        "id": "r", "object": "response", "created_at": 1, "model": "small", "status": "completed", "error": null,
        "parallel_tool_calls": true, "tool_choice": "auto", "tools": [], "output": output,
        "usage": {
            "input_tokens": 100, "input_tokens_details": { "cached_tokens": 40, "cache_write_tokens": 0 },
            "output_tokens": 10, "output_tokens_details": { "reasoning_tokens": 4 }, "total_tokens": 110,
        },
    });
    if end != "completed" {
        answer = with(
            &answer,
            json!({ "status": "incomplete", "incomplete_details": { "reason": end } }),
        );
    }
    Response::Answer(Api::Responses, answer)
}

pub(crate) fn output_text(text: &str) -> Value {
    let part = json!({ "type": "output_text", "text": text, "annotations": [] });
    json!({ "type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": [part] })
}

pub(crate) fn reasoning(turn: u32) -> Value {
    json!({ "type": "reasoning", "id": format!("rs_{turn}"), "summary": [], "encrypted_content": format!("sealed {turn}") })
}

/// An HTTP error that may be retried at once.
pub(crate) fn error(status: u16, error: Value) -> Response {
    Response::new(status, json!({ "error": error })).header("retry-after-ms", "1")
}

/// The tool results in an OpenAI request, oldest first.
pub(crate) fn results(received: &Received) -> Vec<String> {
    let messages = items(&received.body["messages"]);
    let results = messages.filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
}

/// The names of the tools that an OpenAI request offers.
pub(crate) fn offered(received: &Received) -> Vec<&str> {
    let tools = items(&received.body["tools"]);
    tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

/// Has a model make these calls one after another, and returns what each gave it.
pub(crate) async fn use_tools<const N: usize>(
    settings: &str,
    request: &Request,
    uses: [(&str, Value); N],
) -> [String; N] {
    let server = Server::scripted(
        uses.into_iter().map(|(name, arguments)| calls(name, arguments)).chain([says(DONE)]),
    );
    attempt(&openai(&server, settings), request).await.unwrap();
    results(server.received().last().unwrap()).try_into().unwrap()
}
