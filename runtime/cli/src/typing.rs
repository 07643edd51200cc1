//! Values as a user would type them.

use serde_json::Value;

/// Text as it is, and anything else as JSON.
pub(crate) fn as_typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// What stands for this text after the `=` of an option, where a leading `@` would name a file.
pub(crate) fn in_an_option(text: String) -> String {
    if text.starts_with('@') { format!("@{text}") } else { text }
}
