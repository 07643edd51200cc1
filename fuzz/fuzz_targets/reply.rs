//! Any text as an agent's reply. A value that is taken holds no secret, and reads back the same as strict JSON.

#![no_main]

#[path = "../../runtime/core/tests/replies/reader.rs"]
mod reader;
#[path = "../../runtime/core/tests/replies/zoo.rs"]
mod zoo;

use std::sync::LazyLock;

use preflow_core::types::{Redactor, Secret};
use reader::Reader;
use serde_json::{Value, json};

const SECRET: &str = "hunter2";

static READERS: LazyLock<[Reader; 2]> = LazyLock::new(|| {
    let redactor = Redactor::new([&Secret::new(SECRET)]);
    [Reader::of::<zoo::Zoo>(), Reader::of::<Value>()]
        .map(|reader| Reader { redactor: redactor.clone(), ..reader })
});

libfuzzer_sys::fuzz_target!(|reply: &str| {
    for reader in READERS.iter() {
        if let Some(value) = reader.read(reply).ok().filter(|value| !value.is_null()) {
            let strict = json!({ "value": value, "status": "done" }).to_string();
            assert!(!strict.contains(SECRET));
            assert_eq!(reader.read(&strict), Ok(value));
        }
    }
});
