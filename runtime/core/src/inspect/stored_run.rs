//! One row of a list of runs.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Serialize, Serializer};

use crate::types::time::rfc3339;
use crate::types::{Error, RunId, Status, wording};

/// A run in a store. As JSON, it is an item of `runs --json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StoredRun {
    /// Its id.
    #[serde(rename = "run")]
    pub id: RunId,
    /// Its program's name.
    pub program: String,
    /// Its outcome, or `None` while a process has it under way. A run whose process died is
    /// [`Status::Interrupted`].
    #[serde(serialize_with = "status_or_running")]
    pub status: Option<Status>,
    /// The folder that it works in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<PathBuf>,
    /// When it was first started.
    #[serde(serialize_with = "rfc3339")]
    pub started: SystemTime,
    /// When it last recorded anything.
    #[serde(serialize_with = "rfc3339")]
    pub updated: SystemTime,
}

impl StoredRun {
    #[doc(hidden)]
    pub fn new(
        id: RunId,
        program: String,
        status: Option<Status>,
        dir: Option<PathBuf>,
        started: SystemTime,
        updated: SystemTime,
    ) -> Self {
        Self { id, program, status, dir, started, updated }
    }

    /// The one run that a person meant by `name`, among those that it could name.
    #[doc(hidden)]
    pub fn only(mut found: Vec<Self>, name: &str) -> Result<Self, Error> {
        let prefix = name.trim().to_ascii_lowercase();
        match &found[..] {
            [] => Err(Error::UnknownRun { run: wording::shorten(name, 80) }),
            [first, _, ..] if first.id.as_str() != prefix => {
                let ids = wording::list(found.iter().map(|run| &run.id));
                Err(Error::Invalid(format!("`{prefix}` is the start of several runs: {ids}")))
            }
            _ => Ok(found.swap_remove(0)),
        }
    }
}

fn status_or_running<S: Serializer>(status: &Option<Status>, to: S) -> Result<S::Ok, S::Error> {
    match status {
        Some(status) => status.serialize(to),
        None => to.serialize_str("running"),
    }
}
