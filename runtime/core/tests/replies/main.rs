//! What is made of an agent's reply: it is taken when it can mean only one thing, and else goes back.

mod bounds;
mod finding;
mod properties;
mod reader;
mod serde_forms;
mod spelling;
mod syntax;
mod zoo;

use preflow_core::types::Data;
use serde_json::Value;

use crate::reader::Reader;

/// A block that reports a value, written as given.
fn block(value: impl std::fmt::Display) -> String {
    format!(
        "```flow-report\n{{\"value\": {value}, \"summary\": \"Did it.\", \"status\": \"done\"}}\n```"
    )
}

#[track_caller]
fn taken<T: Data>(value: &str) -> Value {
    Reader::of::<T>().read(&block(value)).unwrap_or_else(|faults| panic!("{value}: {faults}"))
}

#[track_caller]
fn refused<T: Data>(value: &str) -> String {
    Reader::of::<T>().read(&block(value)).expect_err(value)
}
