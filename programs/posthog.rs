//! What the five PostHog programs hand from task to task.
//!
//! The doc comments are part of the prompts: an agent reads them in the JSON Schema of its key.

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

/// How PostHog fits into the app. The planner settles these names, so that tasks which run side by
/// side agree on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// The app's folder, relative to the project's root: `.` unless the project holds several apps.
    pub app: String,
    /// One client for each place where the app's code runs.
    pub clients: Vec<Client>,
    /// The untracked file from which the app takes its local settings. Null if it loads none.
    pub settings_file: Option<String>,
    /// The command that starts the app, run in its folder. Null if it cannot start from a shell.
    pub start: Option<String>,
    /// The project's own build, type check, lint and test commands, run in the app's folder.
    pub checks: Vec<String>,
}

/// One instance of a PostHog SDK.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Client {
    /// Where it runs.
    pub side: Side,
    /// The SDK's packages, as the package manager names them. Empty if a script tag loads it.
    pub packages: Vec<String>,
    /// The one file that creates it, relative to the project's root.
    pub file: String,
    /// The import or expression by which other code reaches it.
    pub access: String,
    /// The variable or setting that holds the project token.
    pub token_variable: String,
    /// The variable or setting that holds the host.
    pub host_variable: String,
    /// Whether the project created this client before the run.
    pub exists: bool,
}

/// Where code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Side {
    /// In a server, a worker or a command-line program.
    Server,
    /// In a web page.
    Browser,
    /// In an app on the user's device.
    Device,
}

/// A dependency of the app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Package {
    /// Its name in the manifest.
    pub name: String,
    /// The exact version that is installed. Null if it is declared but could not be fetched.
    pub version: Option<String>,
}

/// A place from which exceptions are sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExceptionHook {
    /// Its file, relative to the project's root.
    pub file: String,
    /// The failures that reach it.
    pub catches: String,
}

/// How far some work in PostHog itself got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HostedWork {
    /// Whether PostHog confirmed that the thing exists, or that the setting is on.
    pub confirmed: bool,
    /// Its address, if a tool returned one.
    pub url: Option<String>,
    /// What the person still has to do in PostHog, in order.
    pub steps: Vec<String>,
}

/// One thing that was checked, or should have been.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Check {
    /// What should be true.
    pub claim: String,
    /// Whether it is, as the task leaves the project.
    pub outcome: Outcome,
    /// What was run or read and what it showed, any repair that it took, or why it was not run.
    pub evidence: String,
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// Seen to hold.
    Passed,
    /// Seen not to hold.
    Failed,
    /// Not seen either way.
    NotRun,
}
