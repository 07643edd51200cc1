//! Turns the result of `tools/call` into the text that a model gets.

use serde_json::Value;

use crate::backends::api::tools::Output;

pub(super) fn output(result: &Value) -> Output {
    let content = result["content"].as_array().into_iter().flatten();
    let mut blocks = Vec::from_iter(content.filter_map(text).map(str::to_owned));
    blocks.retain(|block| !block.trim().is_empty());
    let structured = &result["structuredContent"];
    if !structured.is_null() && !is_repeated(structured, &blocks) {
        blocks.push(structured.to_string());
    }
    let text = if blocks.is_empty() { "(no output)".into() } else { blocks.join("\n") };
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

fn text(block: &Value) -> Option<&str> {
    match block["type"].as_str()? {
        "text" => block["text"].as_str(),
        "resource" => block["resource"]["text"].as_str(),
        "resource_link" => block["uri"].as_str(),
        _ => Some("[an image or a sound, which cannot be passed on]"),
    }
}

/// Whether the text already says what the structured content does. The protocol asks servers to send it both
/// ways, and their SDKs wrap a result that is no object in one with a single field.
fn is_repeated(structured: &Value, blocks: &[String]) -> bool {
    let says = |block: &String, value: &Value| {
        value == block || serde_json::from_str(block).is_ok_and(|said: Value| said == *value)
    };
    let wrapped = structured.as_object().filter(|fields| fields.len() == 1);
    let wrapped = wrapped.and_then(|fields| fields.values().next());
    [structured].into_iter().chain(wrapped).any(|value| {
        blocks.iter().any(|block| says(block, value))
            || value.as_array().is_some_and(|items| {
                !items.is_empty()
                    && items.len() == blocks.len()
                    && blocks.iter().zip(items).all(|(block, item)| says(block, item))
            })
    })
}
