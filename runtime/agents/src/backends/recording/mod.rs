//! Recordings: a run's requests and replies, as a TOML file that can be read, reviewed and replayed.
//!
//! Each exchange is one `[[exchange]]` table, appended as it happens, so a run that is killed leaves a
//! recording of all that it finished. Version 1 kept the whole text of each request, and version 2 keeps its
//! [`Pins`]. A resume adds to its run's file, so one of version 1 may go on with exchanges of version 2.

mod pins;
mod record;
mod replay;
mod version1;

use std::path::Path;

use preflow_engine::agent::{Error, InTrial, Redactor, Reply, Session, SetupError};
use preflow_prompt::{Decoded, Unmarked, decode_text};
use serde::{Deserialize, Serialize};

use self::pins::Pins;
pub use self::record::Record;
pub use self::replay::Replay;

const VERSION: u32 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recording {
    #[serde(rename = "version")]
    _version: u32,
    /// The run that made it. Only a resume of that run adds to it.
    run: Option<String>,
    #[serde(default, rename = "exchange")]
    exchanges: Vec<Exchange>,
}

impl Recording {
    fn read(file: &Path) -> Result<Self, SetupError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let name = file.display();
        let bytes = std::fs::read(file).map_err(|error| {
            SetupError::new(format!("cannot read the recording {name}: {error}"))
        })?;
        let Decoded { text, malformed, .. } = decode_text(&bytes, Unmarked::Utf8);
        if malformed.is_some() {
            return Err(SetupError::new(format!("the recording {name} is not UTF-8")));
        }
        // A carriage return in a reply is written as an escape, so a raw one came with the file's line ends.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let invalid = |error: toml::de::Error| {
            let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
            SetupError::new(format!(
                "{name}:{line}: this is not a valid recording: {}",
                error.message()
            ))
        };
        match toml::from_str(&text).map_err(invalid)? {
            Versioned { version: 1..=VERSION } => toml::from_str(&text).map_err(invalid),
            Versioned { version } => Err(SetupError::new(format!(
                "{name} is a recording of version {version}, and this program reads up to version {VERSION}"
            ))),
        }
    }
}

/// One call of an agent.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exchange {
    /// The trial, in a recording of an eval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trial: Option<String>,
    task: String,
    #[serde(default = "first_attempt")]
    attempt: u32,
    /// How many of the attempt's replies had been refused.
    #[serde(default, skip_serializing_if = "is_zero")]
    repair: usize,
    /// A repair's request follows from the exchange before it, and is left out.
    #[serde(flatten)]
    pins: Pins,
    /// What version 1 has in place of those.
    #[serde(skip_serializing)]
    request: Option<String>,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Reply(String),
    CutOff(String),
    Error(String),
    PermanentError(String),
}

impl Outcome {
    /// There is none for a reply that is still to come from a person.
    fn new(result: &Result<Reply, Error>, secrets: &Redactor) -> Option<Self> {
        let redact = |text: &str| secrets.text(text.to_owned());
        Some(match result {
            Ok(Reply::Text(text)) => Self::Reply(redact(text)),
            Ok(Reply::CutOff(text)) => Self::CutOff(redact(text)),
            Ok(_) => return None,
            Err(error) if error.is_permanent() => Self::PermanentError(redact(&error.to_string())),
            Err(error) => Self::Error(redact(&error.to_string())),
        })
    }

    fn result(&self) -> Result<Reply, Error> {
        match self {
            Self::Reply(text) => Ok(Reply::text(text)),
            Self::CutOff(text) => Ok(Reply::CutOff(text.clone())),
            Self::Error(message) => Err(Error::new(message)),
            Self::PermanentError(message) => Err(Error::permanent(message)),
        }
    }
}

fn trial_of(session: &mut Session) -> Option<String> {
    session.kept::<InTrial>().clone().map(|InTrial(trial)| trial)
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn first_attempt() -> u32 {
    1
}
