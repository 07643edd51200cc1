//! A task for an agent that floods a stream, or echoes a secret.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// What an agent says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Said {
    /// The text `slow` takes an hour to read.
    #[serde(deserialize_with = "slowly")]
    pub text: String,
    /// Anything else.
    pub more: Option<serde_json::Value>,
}

fn slowly<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let text = String::deserialize(from)?;
    if text == "slow" {
        std::thread::sleep(Duration::from_secs(3_600));
    }
    Ok(text)
}

preflow::flow! {
    /// Lets an agent talk.
    program noisy;

    inputs { token: Option<Secret> }
    flags { hurry: bool = false }

    task talk -> said: Said { when: !flags.hurry }
    task blurt -> said: Said { when: flags.hurry, timeout: "1s", retries: 0 }
}
