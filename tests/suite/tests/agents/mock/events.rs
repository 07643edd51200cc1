//! Turns a model's whole answer into the events in which its provider would stream it.

use serde_json::{Value, json};

use super::provider::Api;

/// Each event as it goes over the wire.
pub(crate) fn events(api: Api, answer: &Value) -> Vec<String> {
    let named =
        |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    match api {
        Api::Chat => {
            let chunks = chunks(answer).into_iter().map(|chunk| format!("data: {chunk}\n\n"));
            [": working\n\n".into()]
                .into_iter()
                .chain(chunks)
                .chain(["data: [DONE]\n\n".into()])
                .collect()
        }
        Api::Messages => message_events(answer).into_iter().map(named).collect(),
        Api::Responses => {
            let events = response_events(answer).into_iter().enumerate();
            events
                .map(|(at, event)| named(with(&event, json!({ "sequence_number": at }))))
                .collect()
        }
    }
}

/// An object with some fields set.
pub(crate) fn with(object: &Value, fields: Value) -> Value {
    let mut object = object.as_object().unwrap().clone();
    object.extend(fields.as_object().unwrap().clone());
    object.into()
}

/// A text in pieces of about a token.
fn pieces(text: &Value) -> Vec<String> {
    let chars = Vec::from_iter(text.as_str().unwrap_or_default().chars());
    chars.chunks(5.max(chars.len() / 200)).map(String::from_iter).collect()
}

pub(crate) fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn chunks(answer: &Value) -> Vec<Value> {
    let choice = &answer["choices"][0];
    let message = &choice["message"];
    let mut deltas = vec![json!({ "role": "assistant", "content": "" })];
    for detail in items(&message["reasoning_details"]) {
        // A signature comes last, in a piece of its own.
        let texts = pieces(&detail["text"]).into_iter();
        let texts = texts.map(|text| with(detail, json!({ "text": text, "signature": null })));
        let last = match detail["text"] {
            Value::Null => detail.clone(),
            _ => with(detail, json!({ "text": "" })),
        };
        deltas.extend(texts.chain([last]).map(|piece| json!({ "reasoning_details": [piece] })));
    }
    for field in ["reasoning_content", "reasoning", "content", "refusal"] {
        deltas.extend(pieces(&message[field]).into_iter().map(|piece| json!({ field: piece })));
    }
    for (index, call) in items(&message["tool_calls"]).enumerate() {
        let function = json!({ "name": call["function"]["name"], "arguments": "" });
        let first = with(call, json!({ "index": index, "function": function }));
        let rest = pieces(&call["function"]["arguments"]).into_iter();
        let rest = rest.map(|piece| json!({ "index": index, "function": { "arguments": piece } }));
        deltas.extend([first].into_iter().chain(rest).map(|call| json!({ "tool_calls": [call] })));
    }
    let chunk = |choices: Value, usage: &Value| {
        with(
            answer,
            json!({ "object": "chat.completion.chunk", "choices": choices, "usage": usage }),
        )
    };
    let step = |delta: Value, reason: &Value| {
        chunk(json!([{ "index": 0, "delta": delta, "finish_reason": reason }]), &Value::Null)
    };
    let end = [step(json!({}), &choice["finish_reason"]), chunk(json!([]), &answer["usage"])];
    deltas.into_iter().map(|delta| step(delta, &Value::Null)).chain(end).collect()
}

fn message_events(answer: &Value) -> Vec<Value> {
    let usage = with(&answer["usage"], json!({ "output_tokens": 1 }));
    let start = with(answer, json!({ "content": [], "stop_reason": null, "usage": usage }));
    let mut events =
        vec![json!({ "type": "message_start", "message": start }), json!({ "type": "ping" })];
    for (index, block) in items(&answer["content"]).enumerate() {
        let deltas = |kind: &str, field: &str, text: &Value| {
            Vec::from_iter(
                pieces(text).into_iter().map(|piece| json!({ "type": kind, field: piece })),
            )
        };
        let (empty, deltas) = match block["type"].as_str().unwrap() {
            "text" => (json!({ "text": "" }), deltas("text_delta", "text", &block["text"])),
            "thinking" => {
                let mut deltas = deltas("thinking_delta", "thinking", &block["thinking"]);
                deltas.push(json!({ "type": "signature_delta", "signature": block["signature"] }));
                (json!({ "thinking": "", "signature": "" }), deltas)
            }
            "tool_use" => {
                // An input that is a text stands for JSON that was cut off.
                let input = &block["input"];
                let input = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
                (json!({ "input": {} }), deltas("input_json_delta", "partial_json", &input.into()))
            }
            _ => (json!({}), Vec::new()),
        };
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": with(block, empty) }));
        let delta =
            |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
        events.extend(deltas.into_iter().map(delta));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let usage = json!({ "input_tokens": null, "output_tokens": answer["usage"]["output_tokens"] });
    events.push(json!({ "type": "message_delta", "delta": { "stop_reason": answer["stop_reason"] }, "usage": usage }));
    events.push(json!({ "type": "message_stop" }));
    events
}

fn response_events(answer: &Value) -> Vec<Value> {
    let start = json!({ "status": "in_progress", "output": [], "usage": null, "error": null });
    let mut events = vec![json!({ "type": "response.created", "response": with(answer, start) })];
    for (index, item) in items(&answer["output"]).enumerate() {
        let place = json!({ "output_index": index, "item_id": item["id"] });
        let empty = match item["type"].as_str().unwrap() {
            "message" => json!({ "content": [], "status": "in_progress" }),
            "function_call" => json!({ "arguments": "" }),
            _ => json!({ "encrypted_content": null }),
        };
        events.push(json!({ "type": "response.output_item.added", "output_index": index, "item": with(item, empty) }));
        for (at, part) in
            items(&item["content"]).enumerate().filter(|(_, part)| part["type"] == "output_text")
        {
            let (place, part_start) =
                (with(&place, json!({ "content_index": at })), with(part, json!({ "text": "" })));
            events.push(with(
                &place,
                json!({ "type": "response.content_part.added", "part": part_start }),
            ));
            events.extend(pieces(&part["text"]).into_iter().map(|piece| {
                with(
                    &place,
                    json!({ "type": "response.output_text.delta", "delta": piece, "logprobs": [] }),
                )
            }));
        }
        events.extend(pieces(&item["arguments"]).into_iter().map(|piece| {
            with(
                &place,
                json!({ "type": "response.function_call_arguments.delta", "delta": piece }),
            )
        }));
        events.push(
            json!({ "type": "response.output_item.done", "output_index": index, "item": item }),
        );
    }
    let end = format!("response.{}", answer["status"].as_str().unwrap());
    events.push(json!({ "type": end, "response": answer }));
    events
}
