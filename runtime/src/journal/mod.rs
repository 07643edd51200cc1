//! A run as a list of entries that only grows. A store keeps the list; [`History`] reads it back.
//!
//! The JSON of these types is a stored format: add to it, and never rename or remove.

mod history;
mod outline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::history::History;
pub use self::outline::{Outline, OutlineTask};
use crate::agent::{Repair, Usage};
use crate::given::Blocks;
use crate::schedule::{Answer, Ending, Failure, Notice, Scheduler};
use crate::{Budget, ExclusionsDiffer, GraphDiff, GraphMode, PromptSource, Status, TaskId, Wait};

/// Where one run's entries go. Whoever holds it owns the run, until it is dropped.
pub trait Journal: Send {
    /// Writes all the entries or none, and returns once they would survive a crash. It may block.
    fn append(&mut self, entries: &[Timed]) -> Result<(), String>;
}

/// An entry and when it was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    pub time: SystemTime,
    pub entry: Entry,
}

/// One fact about a run. No entry holds a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The first entry.
    Created(Box<Header>),
    /// A sitting begins: the run is started or resumed.
    Opened(Box<Sitting>),
    /// `--from` forgot every item and round of these tasks.
    Forgot {
        tasks: Vec<String>,
    },
    Started {
        task: TaskId,
        attempt: u32,
    },
    /// The first request of an attempt. A repair is this and the `Replied` before it.
    Requested {
        task: TaskId,
        contract: String,
        brief: String,
    },
    /// A reply, and what was wrong with it if it was refused.
    Replied {
        task: TaskId,
        reply: String,
        faults: Vec<String>,
    },
    Spent {
        task: TaskId,
        usage: Usage,
    },
    /// An attempt failed, and another follows.
    Retrying {
        task: TaskId,
        cause: String,
    },
    Waiting {
        task: TaskId,
        wait: Wait,
        repairs: Vec<Repair>,
    },
    Answered {
        task: TaskId,
        answer: Answer,
    },
    Finished {
        task: TaskId,
        ending: Ending,
        /// What an `always` task was told.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        told: Vec<Failure>,
    },
    /// The planner has answered. Where it agrees with the flow, both are `None`.
    Compared {
        diff: Option<Box<GraphDiff>>,
        exclusions: Option<Box<ExclusionsDiffer>>,
        /// What each task waits for, if the planner's edges are followed instead of the outline's.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        rewired: BTreeMap<String, BTreeSet<String>>,
    },
    /// A sitting ends in good order. `unstarted` are the tasks of blocks that had no item or round.
    Closed {
        status: Status,
        reason: Option<String>,
        unstarted: Vec<Unstarted>,
    },
}

impl Entry {
    /// The entry that records a notice, unless an earlier sitting made it.
    pub fn of(notice: Notice, scheduler: &Scheduler) -> Option<Self> {
        let id = |ticket| scheduler.id(ticket);
        Some(match notice {
            Notice::Waiting { new: false, .. } | Notice::Finished { new: false, .. } => {
                return None;
            }
            Notice::Waiting { ticket, wait, repairs, .. } => {
                Self::Waiting { task: id(ticket), wait, repairs }
            }
            Notice::Answered { ticket, answer } => Self::Answered { task: id(ticket), answer },
            Notice::Retrying { ticket, cause } => Self::Retrying { task: id(ticket), cause },
            Notice::Finished { ticket, .. } => Self::Finished {
                task: id(ticket),
                ending: scheduler.ending(ticket)?.clone(),
                told: scheduler.told(ticket),
            },
        })
    }
}

/// What stays the same for the whole of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub program: String,
    pub dir: Option<PathBuf>,
    pub given: Blocks,
    pub graph: GraphMode,
}

/// What may change from one sitting to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sitting {
    /// The flow, in the first sitting and whenever it has changed.
    pub outline: Option<Outline>,
    pub jobs: usize,
    pub budget: Budget,
    pub yes: bool,
    pub prompts: PromptSource,
    pub overrides: Vec<String>,
    /// What the host wants back on a resume. The command line keeps its choice of agent here.
    pub host: Value,
}

/// A task that ended along with its block, and so has no `Finished` of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unstarted {
    pub task: TaskId,
    pub state: crate::State,
    pub reason: Option<String>,
}
