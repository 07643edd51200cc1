//! How a command ends: its exit code, and its error message if it failed.

use std::fmt::Display;
use std::process::ExitCode;

use preflow_core::types::{Error, Status};

/// What every command returns.
pub type CommandResult = Result<Exit, Failure>;

/// An exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// All went well.
    Done = 0,
    /// A run or a check failed.
    Failed = 1,
    /// Bad usage, input, config or override. Nothing ran.
    Usage = 2,
    /// A run waits for a person.
    Waiting = 3,
    /// A signal stopped it.
    Interrupted = 130,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Done => Self::Done,
            Status::Waiting => Self::Waiting,
            Status::Interrupted => Self::Interrupted,
            _ => Self::Failed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Why a command could not do its work.
#[derive(Debug)]
pub struct Failure {
    pub(crate) exit: Exit,
    pub(crate) message: String,
}

impl Failure {
    /// Bad usage or input.
    pub fn usage(message: impl Display) -> Self {
        Self { exit: Exit::Usage, message: message.to_string() }
    }

    /// Work that began and failed.
    pub fn failed(message: impl Display) -> Self {
        Self { exit: Exit::Failed, message: message.to_string() }
    }

    /// Says what to try.
    pub fn with_help(self, help: impl Display) -> Self {
        Self { message: format!("{}\nhelp: {help}", self.message), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(_)
            | Error::NoAgent { .. }
            | Error::UnknownRun { .. }
            | Error::InUse { .. }
            | Error::Unreachable(_) => Self::usage(error),
            _ => Self::failed(error),
        }
    }
}
