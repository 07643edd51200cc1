//! What the five PostHog programs hand from task to task.
//!
//! The doc comments are part of the prompts: an agent reads those of its key. One that says no more than the
//! name is kept from it with `description = ""`.

#[doc(hidden)]
pub mod listener;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A project's token, which is public. A secret key in its place is refused before anything has seen it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct ProjectToken(String);

impl TryFrom<String> for ProjectToken {
    type Error = anyhow::Error;

    fn try_from(token: String) -> anyhow::Result<Self> {
        anyhow::ensure!(
            !["phx_", "phs_"].iter().any(|prefix| token.contains(prefix)),
            "that is a secret key, and the project token starts with `phc_`; a personal key goes in \
             PREFLOW_SECRET_PERSONAL_API_KEY"
        );
        Ok(Self(token.trim().to_owned()))
    }
}

/// The exact names on which tasks that run side by side agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
#[non_exhaustive]
pub struct Setup {
    /// The app's folder, from the project's root: `.` unless there are several.
    pub app: String,
    /// One for each side that needs one.
    #[schemars(description = "")]
    pub clients: Vec<Client>,
    /// The untracked file of local settings, if the app loads one already.
    pub settings_file: Option<String>,
    /// The command that starts the app in its folder, if a shell can.
    pub start: Option<String>,
    /// Its own build, type check, lint and test commands.
    pub checks: Vec<String>,
}

/// One instance of a PostHog SDK.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
#[non_exhaustive]
pub struct Client {
    /// Where it runs.
    #[schemars(description = "")]
    pub side: Side,
    /// As the package manager names them.
    #[schemars(description = "")]
    pub packages: Vec<String>,
    /// The one that creates it, from the project's root.
    pub file: String,
    /// The import or expression that reaches it.
    pub access: String,
    /// The setting for the token.
    #[schemars(description = "")]
    pub token_variable: String,
    /// The setting for the host.
    #[schemars(description = "")]
    pub host_variable: String,
    /// Whether it was there before the run.
    pub exists: bool,
}

/// Where code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
#[non_exhaustive]
pub enum Side {
    /// Also a worker or a script.
    Server,
    /// In a web page.
    #[schemars(description = "")]
    Browser,
    /// A mobile or desktop app.
    Device,
}

/// A dependency of the app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
#[non_exhaustive]
pub struct Package {
    /// Its name in the manifest.
    #[schemars(description = "")]
    pub name: String,
    /// The exact one installed. Null if it could not be fetched.
    pub version: Option<String>,
}

/// A place from which exceptions are sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
#[non_exhaustive]
pub struct ExceptionHook {
    /// From the project's root.
    pub file: String,
    /// The failures that reach it.
    pub catches: String,
}

/// Work in PostHog itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
#[non_exhaustive]
pub struct HostedWork {
    /// Whether PostHog showed that it exists, or is on.
    pub confirmed: bool,
    /// Only if a tool returned one.
    pub url: Option<String>,
    /// What the person must still do there, in order.
    pub steps: Vec<String>,
}

/// One thing to be checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
#[non_exhaustive]
pub struct Check {
    /// What should be true.
    #[schemars(description = "")]
    pub claim: String,
    /// As the task leaves the project.
    pub outcome: Outcome,
    /// What was run or read and seen, any repair, or why not.
    pub evidence: String,
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
#[non_exhaustive]
pub enum Outcome {
    /// Seen to hold.
    #[schemars(description = "")]
    Passed,
    /// Seen not to hold.
    #[schemars(description = "")]
    Failed,
    /// Not seen either way.
    #[schemars(description = "")]
    NotRun,
}
