//! The messages of one attempt, and the ways to make them fit a server that refuses them.

use super::dialect::{Dialect, Message, ToolResult};

const OMITTED_RESULT: &str = "(left out to make room; call the tool again if you need it)";

/// Drops the older half of the tool results, and says whether there were any.
pub(super) fn omit_old_results(messages: &mut [Message], dialect: &dyn Dialect) -> bool {
    let results = messages.iter_mut().flat_map(|message| match message {
        Message::Results(results) => results.as_mut_slice(),
        _ => &mut [],
    });
    let texts = results.map(|ToolResult { output: Ok(text) | Err(text), .. }| text);
    let mut long: Vec<_> = texts.filter(|text| text.len() > OMITTED_RESULT.len()).collect();
    // The newest is what the model is waiting for. Without it, it would only ask again.
    long.pop();
    long.truncate(long.len().div_ceil(2));
    for text in &mut long {
        OMITTED_RESULT.clone_into(text);
    }
    let omitted = !long.is_empty();
    if omitted && dialect.binds_reasoning() {
        remove_reasoning(messages, dialect);
    }
    omitted
}

/// Drops the reasoning of the model's turns so far, and says whether there was any.
pub(super) fn remove_reasoning(messages: &mut [Message], dialect: &dyn Dialect) -> bool {
    let mut removed = false;
    for message in messages {
        if let Message::Assistant(items) = message {
            let before = items.clone();
            dialect.remove_reasoning(items);
            removed |= *items != before;
        }
    }
    removed
}
