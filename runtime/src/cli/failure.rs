//! How a command ends: its exit code, and the message that goes with a bad one.

use std::fmt::Display;
use std::process::ExitCode;

use console::style;

use super::{inert, output};
use crate::{Error, Status};

pub(super) type Outcome = Result<Exit, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    Failed = 1,
    /// Bad usage, input, config or override. Nothing ran.
    Usage = 2,
    Waiting = 3,
    Interrupted = 130,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Done => Self::Done,
            Status::Failed => Self::Failed,
            Status::Waiting => Self::Waiting,
            Status::Interrupted => Self::Interrupted,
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
pub(super) struct Failure {
    exit: Exit,
    message: String,
}

impl Failure {
    pub(super) fn usage(message: impl Display) -> Self {
        Self { exit: Exit::Usage, message: message.to_string() }
    }

    pub(super) fn failed(message: impl Display) -> Self {
        Self { exit: Exit::Failed, message: message.to_string() }
    }

    pub(super) fn with_help(self, help: impl Display) -> Self {
        Self { message: format!("{}\nhelp: {help}", self.message), ..self }
    }

    /// Prints the message. A prompt's diagnostics bring their own heading.
    pub(super) fn report(self) -> Exit {
        let message = inert::text(self.message.trim_end());
        let message = message.strip_prefix("error: ").unwrap_or(&message);
        output::note(&format!("{} {message}", style("error:").for_stderr().red().bold()));
        self.exit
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
            Error::Store(_) | Error::Broken(_) | Error::Unfinished(_) => Self::failed(error),
        }
    }
}
