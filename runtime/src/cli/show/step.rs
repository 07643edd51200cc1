//! The steps that one task goes through: its attempts, and its dealings with a person.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Serialize, Serializer};

use crate::State;
use crate::agent::Usage;
use crate::event::rfc3339;
use crate::store::Parts;

#[derive(Clone, Serialize)]
pub(super) struct Step {
    #[serde(flatten)]
    pub(super) kind: StepKind,
    #[serde(serialize_with = "rfc3339")]
    pub(super) time: SystemTime,
    #[serde(serialize_with = "seconds")]
    pub(super) at: Duration,
}

#[derive(Clone, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(super) enum StepKind {
    Attempt(Attempt),
    Asked { questions: Vec<String> },
    Answered { answer: String },
    AskedApproval { text: String },
    Approved { by_yes: bool },
    Rejected,
    AskedReply { file: PathBuf },
    Forgotten,
}

#[derive(Clone, Serialize)]
pub(super) struct Attempt {
    pub(super) attempt: u32,
    /// The state that it left its task in. One that was cut short left it pending.
    pub(super) state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    #[serde(serialize_with = "seconds")]
    pub(super) seconds: Duration,
    #[serde(skip_serializing_if = "Usage::is_zero")]
    pub(super) usage: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) request: Option<Request>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) replies: Vec<Reply>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum Request {
    Whole {
        contract: String,
        brief: String,
    },
    /// Still in the store's chunks. Joined, a run's requests may not fit in memory.
    Split {
        parts: Parts,
    },
}

#[derive(Clone, Serialize)]
pub(super) struct Reply {
    pub(super) text: String,
    /// Why it was refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) faults: Vec<String>,
}

/// The reason of a task or an attempt that the run did not let finish.
pub(super) const CUT_SHORT: &str = "the run stopped while it was under way";

pub(super) fn seconds<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(time.as_micros() as f64 / 1e6)
}

impl Step {
    pub(super) fn attempt(&self) -> Option<&Attempt> {
        match &self.kind {
            StepKind::Attempt(attempt) => Some(attempt),
            _ => None,
        }
    }
}
