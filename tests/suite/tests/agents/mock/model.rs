//! Answers in the shapes of the two model APIs, and agents that call a [`Server`].

use preflow::agent::{AnyAgent, Request};
use serde_json::{Value, json};

use super::server::{Received, Response, Server};
use crate::task::{DONE, agent, attempt};

pub(crate) fn openai(server: &Server, settings: &str) -> AnyAgent {
    agent("openai:small", &format!("url = '{}/v1'\n{settings}", server.url))
}

pub(crate) fn anthropic(server: &Server, settings: &str) -> AnyAgent {
    agent("anthropic:small", &format!("url = '{}'\n{settings}", server.url))
}

/// An OpenAI answer that costs 100 tokens in, 40 of them cached, and 10 out.
pub(crate) fn completion(message: Value, finish_reason: &str) -> Response {
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": { "cached_tokens": 40 } });
    Response::new(
        200,
        json!({ "choices": [{ "message": message, "finish_reason": finish_reason }], "usage": usage }),
    )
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
    Response::new(200, json!({ "content": content, "stop_reason": stop_reason, "usage": usage }))
}

/// The tool results in an OpenAI request, oldest first.
pub(crate) fn results(received: &Received) -> Vec<String> {
    let messages = received.body["messages"].as_array().unwrap().iter();
    let results = messages.filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
}

/// The names of the tools that an OpenAI request offers.
pub(crate) fn offered(received: &Received) -> Vec<&str> {
    let tools = received.body["tools"].as_array().into_iter().flatten();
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
