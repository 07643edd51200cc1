//! What an unfinished task has been through. The scheduler and the reader of a journal both keep it
//! with these methods, so a resumed task carries on just as a live one would.

use serde::{Deserialize, Serialize};

use super::{Answer, Ending, Failure, Wait};
use crate::agent::Repair;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub wait: Option<Wait>,
    /// The `confirm` text that was approved.
    pub approved: Option<String>,
    /// Why the work is being picked up again, if it is.
    pub resumed: Option<String>,
    /// Why the attempt before failed.
    pub failure: Option<String>,
    /// The agent's questions and their answers, oldest first.
    pub dialogue: Vec<Answered>,
    /// The refused replies of an attempt whose replies are brought by hand.
    pub repairs: Vec<Repair>,
    /// A reply that was brought and has not been read yet. It continues its attempt.
    pub brought: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub questions: Vec<String>,
    pub summary: String,
    pub answer: String,
}

/// What earlier sittings of a run left of one task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Past {
    pub attempts: u32,
    /// The retries used in the last sitting.
    pub retries: u32,
    pub progress: Progress,
    pub ending: Option<Ending>,
    /// The failures that an `always` task was told of when it ended.
    pub told: Vec<Failure>,
}

impl Progress {
    pub(crate) fn waits(&mut self, wait: Wait, repairs: Vec<Repair>) {
        (self.wait, self.repairs, self.brought) = (Some(wait), repairs, None);
    }

    pub(crate) fn fails(&mut self, cause: String) {
        (self.failure, self.repairs, self.brought) = (Some(cause), Vec::new(), None);
    }

    pub(crate) fn is_cut_short(&mut self) {
        self.resumes("the run was interrupted while this task was under way");
    }

    pub(crate) fn resumes(&mut self, reason: &str) {
        self.resumed = Some(reason.to_owned());
    }

    /// Ends the wait, unless the answer is of the wrong kind.
    pub(crate) fn receives(&mut self, answer: &Answer) -> Result<(), &'static str> {
        match (self.wait.clone(), answer) {
            (Some(Wait::Answer { questions, summary }), Answer::Text(answer)) => {
                self.dialogue.push(Answered { questions, summary, answer: answer.clone() });
                self.failure = None;
                self.resumes("your questions have been answered");
            }
            (Some(Wait::Approval { text }), Answer::Approve | Answer::ApproveAll) => {
                self.approved = Some(text);
            }
            (Some(Wait::Approval { .. }), Answer::Reject) => {}
            (Some(Wait::Reply { .. }), Answer::Reply(reply)) => self.brought = Some(reply.clone()),
            (Some(Wait::Answer { .. }), _) => return Err("waits for an answer to its questions"),
            (Some(Wait::Approval { .. }), _) => return Err("waits to be approved or rejected"),
            (Some(Wait::Reply { .. }), _) => return Err("waits for its agent's reply"),
            (None, _) => return Err("is not waiting"),
        }
        self.wait = None;
        Ok(())
    }
}
