//! The progress of an unfinished task. The scheduler and the reader of a journal both keep it
//! with these methods, so a resumed task carries on just as a live one would.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, CallRecord, TaskResult, Told};
use crate::types::{Repair, Wait};

/// What an unfinished task carries from one attempt to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// What it waits for, if anything.
    pub wait: Option<Wait>,
    /// The `confirm` text that was approved.
    pub approved: Option<String>,
    /// Why the work is being picked up again, if it is.
    pub resumed: Option<String>,
    /// Why the attempt before failed.
    pub failure: Option<String>,
    /// The agent's questions and their answers, oldest first.
    pub dialogue: Vec<Answered>,
    /// The refused replies of an attempt whose replies a person gives.
    pub repairs: Vec<Repair>,
    /// A person's reply that has not been checked yet. It continues its attempt.
    #[serde(rename = "brought")]
    pub manual_reply: Option<String>,
    /// The answer to its `ask`. No attempt needs it.
    #[serde(skip)]
    pub value: Option<Box<Value>>,
}

/// One round of an agent's questions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    /// The questions.
    pub questions: Vec<String>,
    /// What the agent said of its work so far.
    pub summary: String,
    /// The answer.
    pub answer: String,
}

/// What earlier invocations of a run left of one task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskHistory {
    /// How many attempts were started.
    pub attempts: u32,
    /// The retries used in the last invocation.
    pub retries: u32,
    /// See [`Progress`].
    pub progress: Progress,
    /// The questions and answers that its progress held when it finished.
    pub finished_dialogue: Vec<Answered>,
    /// How it ended, if it has.
    pub result: Option<TaskResult>,
    /// The failures that an `always` task was told of when it ended.
    pub told: Told,
    /// Those before an `always` task when it last began to wait.
    pub told_when_waiting: Option<Told>,
    /// A stranger's text has reached its last attempt.
    pub is_tainted: bool,
    /// How many of its attempts have tainted the files. Nothing undoes that.
    pub tainted_edits: u32,
    /// How a call began, if it has.
    pub call: Option<Arc<CallRecord>>,
}

impl TaskHistory {
    /// Whether it has a result that a resume keeps.
    pub(crate) fn is_finished(&self) -> bool {
        self.result.as_ref().is_some_and(TaskResult::survives_resume)
    }
}

impl Progress {
    pub(crate) fn start_wait(&mut self, wait: Wait, repairs: Vec<Repair>) {
        if matches!(wait, Wait::Approval { .. }) {
            self.approved = None;
        }
        (self.wait, self.repairs, self.manual_reply, self.value) =
            (Some(wait), repairs, None, None);
    }

    /// Drops a wait, an approval or a reply that was about a state of the run which no longer holds.
    pub(super) fn withdraw(&mut self) {
        (self.wait, self.approved, self.manual_reply, self.value) = (None, None, None, None);
        self.repairs.clear();
    }

    pub(crate) fn record_failure(&mut self, cause: String) {
        (self.failure, self.repairs, self.manual_reply) = (Some(cause), Vec::new(), None);
    }

    pub(crate) fn mark_interrupted(&mut self) {
        self.mark_resumed("the run was interrupted while this task was under way");
    }

    pub(crate) fn mark_resumed(&mut self, reason: &str) {
        self.resumed = Some(reason.to_owned());
    }

    /// Ends the wait, unless the answer is of the wrong kind.
    pub(crate) fn apply_answer(&mut self, answer: &Answer) -> Result<(), &'static str> {
        match (self.wait.clone(), answer) {
            (Some(Wait::Answer { questions, summary }), Answer::Text(answer)) => {
                self.dialogue.push(Answered { questions, summary, answer: answer.clone() });
                self.failure = None;
                self.mark_resumed("your questions have been answered");
            }
            (Some(Wait::Approval { text }), Answer::Approve | Answer::ApproveAll) => {
                self.approved = Some(text);
            }
            (Some(Wait::Approval { .. }), Answer::Reject) => {}
            (Some(Wait::Reply { .. }), Answer::Reply(reply)) => {
                self.manual_reply = Some(reply.clone())
            }
            (Some(Wait::Value { .. }), Answer::Value(value)) => {
                self.value = Some(Box::new(value.clone()))
            }
            (Some(Wait::Value { optional: true, .. }), Answer::Reject) => {}
            (Some(Wait::Value { .. }), Answer::Reject) => {
                return Err("is not optional, so it cannot be rejected; it waits for an answer");
            }
            (Some(Wait::Value { .. }), _) => return Err("waits for an answer to its question"),
            (Some(Wait::Answer { .. }), _) => return Err("waits for an answer to its questions"),
            (Some(Wait::Approval { .. }), _) => return Err("waits to be approved or rejected"),
            (Some(Wait::Reply { .. }), _) => return Err("waits for its agent's reply"),
            (None, _) => return Err("is not waiting"),
        }
        self.wait = None;
        Ok(())
    }
}
