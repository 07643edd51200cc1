//! A reply that did not pass its contract.

use serde::{Deserialize, Serialize};

/// A reply that was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// What the agent said.
    pub reply: String,
    /// Each thing that is wrong with it.
    pub faults: Vec<String>,
}

impl Repair {
    /// A reply and its faults.
    pub fn new(reply: impl Into<String>, faults: Vec<String>) -> Self {
        Self { reply: reply.into(), faults }
    }
}
