//! What the providers refuse. A mock server holds each request to this before it gives a model's answer.
//!
//! A model's name says whose rules apply besides those of its API: see [`by_model`].

use serde_json::Value;

use super::events::items;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Api {
    Chat,
    Responses,
    Messages,
}

impl Api {
    pub(crate) const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Messages];
}

/// A request, and the answer that it got.
pub(crate) type Exchange = (Value, Value);

type Verdict = Result<(), String>;

fn refuse_if(is_wrong: bool, message: &str) -> Verdict {
    if is_wrong { Err(message.to_owned()) } else { Ok(()) }
}

/// The error is the message of an HTTP 400.
pub(crate) fn judge(api: Api, body: &Value, earlier: &[Exchange]) -> Verdict {
    for tool in items(&body["tools"]) {
        let schemas = [&tool["function"]["parameters"], &tool["parameters"], &tool["input_schema"]];
        let is_union =
            |schema: &&Value| ["anyOf", "oneOf", "allOf"].iter().any(|it| schema.get(it).is_some());
        refuse_if(
            schemas.iter().any(is_union),
            "a tool's input must be one object at its top level",
        )?;
    }
    by_model(api, body)?;
    match api {
        Api::Chat => chat(body, earlier),
        Api::Responses => responses(body, earlier),
        Api::Messages => messages(body, earlier),
    }
}

fn by_model(api: Api, body: &Value) -> Verdict {
    let has = |field: &str| body.get(field).is_some();
    match body["model"].as_str().unwrap_or_default() {
        "gpt-current" if api == Api::Chat => {
            refuse_if(
                has("tools"),
                "This model takes no function tools in /v1/chat/completions. Use /v1/responses.",
            )?;
            refuse_if(
                has("max_tokens"),
                "This model has no 'max_tokens'. Use 'max_completion_tokens'.",
            )
        }
        "gpt-without-reasoning" => {
            refuse_if(has("include"), "'include' asks for what this model lacks.")
        }
        "claude-current" => refuse_if(has("temperature"), "This model has no `temperature`."),
        "claude-older" => {
            refuse_if(body["max_tokens"].as_u64() > Some(32_000), "max_tokens: at most 32000")
        }
        "behind-a-proxy" => refuse_if(has("cache_control"), "cache_control: no such input"),
        "unstreamed" => refuse_if(has("stream"), "Your organization may not stream this model."),
        "terse" => {
            let is_new = has("stream") || has("include") || api == Api::Chat && has("max_tokens");
            refuse_if(is_new, "Bad Request")
        }
        _ => Ok(()),
    }
}

fn chat(body: &Value, earlier: &[Exchange]) -> Verdict {
    refuse_if(
        body.get("stream_options").is_some() && body["stream"] != true,
        "stream_options needs stream",
    )?;
    strict_format(&body["response_format"]["json_schema"])?;
    let sent = Vec::from_iter(items(&body["messages"]));
    for (request, answer) in earlier {
        let before = Vec::from_iter(items(&request["messages"]));
        let Some(echo) = sent.get(before.len()).filter(|_| sent.starts_with(&before)) else {
            continue;
        };
        let said = &answer["choices"][0]["message"];
        for field in ["reasoning_content", "reasoning_details"] {
            refuse_if(
                echo[field] != said[field],
                &format!("Each turn must come back with its {field}."),
            )?;
        }
        let signatures =
            |message| Vec::from_iter(items(message).map(|call| &call["extra_content"]));
        let is_signed = signatures(&said["tool_calls"]).iter().any(|it| !it.is_null());
        let is_lost =
            is_signed && signatures(&echo["tool_calls"]) != signatures(&said["tool_calls"]);
        refuse_if(is_lost, "A function call lacks its signature.")?;
    }
    Ok(())
}

fn responses(body: &Value, earlier: &[Exchange]) -> Verdict {
    for field in
        ["messages", "max_tokens", "max_completion_tokens", "response_format", "reasoning_effort"]
    {
        refuse_if(body.get(field).is_some(), &format!("No such parameter: '{field}'."))?;
    }
    strict_format(&body["text"]["format"])?;
    for tool in items(&body["tools"]).filter(|tool| tool["strict"] != false) {
        strict_schema(&tool["parameters"])?;
    }
    let input = Vec::from_iter(items(&body["input"]));
    let given = Vec::from_iter(earlier.iter().flat_map(|(_, answer)| items(&answer["output"])));
    for (at, item) in input.iter().enumerate() {
        if item["type"] == "reasoning" {
            refuse_if(item["encrypted_content"].is_null(), "No such item was stored.")?;
            refuse_if(!given.contains(item), "An item has been altered.")?;
            let is_followed = input.get(at + 1).is_some_and(|next| next["id"].is_string());
            refuse_if(!is_followed, "An item lacks the one that must follow it.")?;
        }
        if item["type"] == "function_call" {
            let is_output = |it: &&Value| {
                it["type"] == "function_call_output" && it["call_id"] == item["call_id"]
            };
            refuse_if(!input[at..].iter().any(is_output), "A function call has no output.")?;
        }
        let led_to_it = given
            .windows(2)
            .find(|pair| pair[0]["type"] == "reasoning" && pair[1]["id"] == item["id"]);
        let is_orphan = led_to_it.is_some_and(|pair| !input.contains(&pair[0]));
        refuse_if(is_orphan, "An item lacks the one that must precede it.")?;
    }
    Ok(())
}

fn messages(body: &Value, earlier: &[Exchange]) -> Verdict {
    let sent = Vec::from_iter(items(&body["messages"]));
    for (at, message) in sent.iter().enumerate().filter(|(_, it)| it["role"] == "assistant") {
        let mut blocks = items(&message["content"]);
        let last = blocks.clone().next_back().ok_or("A message is empty.")?;
        refuse_if(last["type"] == "thinking", "A turn may not end in that kind of block.")?;
        let is_blank =
            |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
        refuse_if(blocks.clone().any(is_blank), "A text is blank.")?;
        refuse_if(
            blocks.clone().any(|it| it.get("input").is_some_and(|it| !it.is_object())),
            "An input is no object.",
        )?;
        let is_bound_here = |block: &Value| {
            earlier.iter().any(|(request, answer)| {
                items(&answer["content"]).any(|given| given == block)
                    && ["system", "tools"].iter().all(|field| request[field] == body[field])
                    && items(&request["messages"]).eq(sent[..at].iter().copied())
            })
        };
        let is_stale = blocks.any(|block| block["type"] == "thinking" && !is_bound_here(block));
        refuse_if(is_stale, "A block is bound to a different conversation.")?;
    }
    Ok(())
}

fn strict_format(format: &Value) -> Verdict {
    if format["strict"] == true { strict_schema(&format["schema"]) } else { Ok(()) }
}

fn strict_schema(schema: &Value) -> Verdict {
    let fields = schema["properties"].as_object().into_iter().flatten();
    for (name, field) in fields {
        let is_required = items(&schema["required"]).any(|required| required == name);
        refuse_if(
            !is_required || schema["additionalProperties"] != false,
            "An object is not closed.",
        )?;
        strict_schema(field)?;
    }
    Ok(())
}
