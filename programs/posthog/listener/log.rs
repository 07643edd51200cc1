//! What has arrived, within a fixed amount of memory.

use std::collections::BTreeMap;

use serde_json::Value;

const MAX_BYTES: usize = 32 << 20;
const MAX_ITEMS: usize = 10_000;
const MAX_TALLIED: usize = 50;
const MAX_LABEL_BYTES: usize = 300;

#[derive(Default)]
pub(super) struct Log {
    pub(super) items: Vec<Item>,
    bytes: usize,
    /// How many items came when there was no room.
    pub(super) dropped: usize,
    pub(super) requests: Tally,
    /// The requests that could not be read or served, with the cause.
    pub(super) faults: Tally,
}

/// An event, a log record, a metric or a request for flags.
pub(super) struct Item {
    pub(super) name: String,
    /// As text, which takes a small part of the room that its tree would.
    json: Box<str>,
}

impl Item {
    pub(super) fn json(&self) -> Value {
        // An unpacked recording can be nested more deeply than the parser goes.
        serde_json::from_str(&self.json).unwrap_or_else(|_| Value::from(&*self.json))
    }
}

impl Log {
    pub(super) fn add(&mut self, name: &str, json: &Value) {
        let json = json.to_string().into_boxed_str();
        if self.items.len() == MAX_ITEMS || self.bytes + json.len() > MAX_BYTES {
            self.dropped += 1;
            return;
        }
        self.bytes += json.len();
        self.items.push(Item { name: cut(name, MAX_LABEL_BYTES), json });
    }
}

/// How often each of a few texts occurred.
#[derive(Default)]
pub(super) struct Tally(pub(super) BTreeMap<String, usize>);

impl Tally {
    pub(super) fn add(&mut self, text: &str) {
        let text = cut(text, MAX_LABEL_BYTES);
        let has_room = self.0.len() < MAX_TALLIED || self.0.contains_key(&text);
        *self.0.entry(if has_room { text } else { "others".to_owned() }).or_default() += 1;
    }
}

/// The start of a text, on one line, so that nothing which an app sent can pose as a part of the report.
pub(super) fn cut(text: &str, max_bytes: usize) -> String {
    let start = &text[..text.floor_char_boundary(max_bytes)];
    start.replace(char::is_control, " ") + if start.len() < text.len() { "…" } else { "" }
}
