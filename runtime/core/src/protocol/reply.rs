//! What an agent answers.

use std::path::PathBuf;

/// What an agent answers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// The whole reply.
    Text(String),
    /// A reply that stopped at a limit on its length. It is sent back, and never becomes a value.
    CutOff(String),
    /// A person will give the reply. The request is in this file, and the task waits.
    Later(PathBuf),
}

impl Reply {
    /// The most bytes that a reply may have.
    pub const LIMIT: usize = 16 << 20;

    /// The whole reply.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}
