//! The steps that one task goes through: its attempts, and its waits for a person.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::inspect::Parts;
use crate::schedule::Tainted;
use crate::types::time::{rfc3339, seconds};
use crate::types::{State, ToolCall, Usage};

/// One thing that happened to a task.
#[derive(Clone, Serialize)]
pub struct Step {
    /// What happened.
    #[serde(flatten)]
    pub kind: StepKind,
    /// When, on the wall clock.
    #[serde(serialize_with = "rfc3339")]
    pub time: SystemTime,
    /// When, on the run's own clock.
    #[serde(serialize_with = "seconds")]
    pub at: Duration,
}

/// The kinds of step.
#[derive(Clone, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum StepKind {
    /// An attempt was made.
    Attempt(Attempt),
    /// Its agent asked questions.
    Asked {
        /// The questions.
        questions: Vec<String>,
    },
    /// A person answered them.
    Answered {
        /// The answer.
        answer: String,
    },
    /// It asked for approval.
    AskedApproval {
        /// Its `confirm` text.
        text: String,
    },
    /// It was approved.
    Approved {
        /// Whether `--yes` did that.
        by_yes: bool,
    },
    /// Its approval was refused, or its `ask` was skipped.
    Rejected,
    /// Its request was left for a person to reply to.
    AskedReply {
        /// The file that holds the request.
        file: PathBuf,
    },
    /// It asked a person for its value.
    AskedValue {
        /// Its `ask` text.
        question: String,
    },
    /// A person gave that.
    AnsweredValue {
        /// The value, or for a task with no key the text of the answer.
        value: Value,
    },
    /// It is a call, and began.
    Called {
        /// The callee's name.
        program: String,
        /// What its arguments came to.
        arguments: Map<String, Value>,
        /// The names of those that were too large to be recorded again.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        large_arguments: Vec<String>,
        /// The traits that no argument gave.
        traits: Map<String, Value>,
    },
    /// `--from` forgot its result, or its call began anew.
    Forgotten {
        /// Whether it was the latter.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        by_call: bool,
    },
}

/// One attempt at a task.
#[derive(Clone, Serialize)]
pub struct Attempt {
    /// Counts from 1, and across resumes.
    pub attempt: u32,
    /// The state that it left its task in. One that was cut short left it pending.
    pub state: State,
    /// Why it did not succeed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What a stranger's text could reach in it, in a guarded program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tainted: Option<Tainted>,
    /// How long it lasted.
    #[serde(serialize_with = "seconds")]
    pub seconds: Duration,
    /// What was spent.
    #[serde(skip_serializing_if = "Usage::is_zero")]
    pub usage: Usage,
    /// What its agent was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
    /// What its agent replied, refused replies first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<Reply>,
    /// The tools that its agent called, in the order in which the calls ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
}

/// The first request of an attempt.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Request {
    /// In one piece.
    Whole {
        /// The system prompt.
        contract: String,
        /// The user message.
        brief: String,
    },
    /// Still in the store's chunks. Joined, a run's requests may not fit in memory.
    Split {
        /// Its chunks.
        parts: Parts,
    },
}

/// One reply of an agent.
#[derive(Clone, Serialize)]
pub struct Reply {
    /// Its text.
    pub text: String,
    /// Why it was refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
}

impl Step {
    /// The attempt, if the step is one.
    pub fn attempt(&self) -> Option<&Attempt> {
        match &self.kind {
            StepKind::Attempt(attempt) => Some(attempt),
            _ => None,
        }
    }
}
