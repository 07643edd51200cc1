//! The host's own test of a trial.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use preflow_core::types::{BoxError, error, wording};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// What a judge is shown of a trial whose run got to its end.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The name of the case.
    pub case: &'a str,
    /// The inputs of the program that its task is of, with a placeholder for each secret.
    pub inputs: &'a Map<String, Value>,
    /// Each key that the run made.
    pub values: &'a Map<String, Value>,
    /// The trial's copy of the folder, as its tasks have left it.
    pub dir: &'a Path,
}

impl Outcome<'_> {
    /// A key as its Rust type.
    ///
    /// # Errors
    ///
    /// If the run did not make it, or it is of another type.
    pub fn value<T: DeserializeOwned>(
        &self,
        key: &str,
    ) -> Result<T, Box<dyn std::error::Error + Send + Sync>> {
        let absent = || wording::unknown("value", key, self.values.keys().map(String::as_str));
        Ok(T::deserialize(self.values.get(key).ok_or_else(absent)?)
            .map_err(|why| format!("{key}: {why}"))?)
    }
}

pub(crate) type Judge = Box<dyn Fn(&Outcome<'_>) -> Result<(), BoxError> + Send + Sync>;

/// Why the judge fails a trial, if it does. A panic is a failure, so that a judge may `assert!`.
pub(super) fn objection(judge: &Judge, outcome: &Outcome<'_>) -> Option<String> {
    match catch_unwind(AssertUnwindSafe(|| judge(outcome))) {
        Ok(verdict) => verdict.err().map(|why| error::chain(&*why)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Some(format!(
                "the judge panicked: {}",
                text.or(panic.downcast_ref().copied()).unwrap_or("no message")
            ))
        }
    }
}
