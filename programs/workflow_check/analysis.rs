//! What a check finds.

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::project::{Project, Workflow};
use super::trace::{self, Trace};
use super::{drift, js};
use crate::markdown;

/// Everything that a check has to say about one file or folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Analysis {
    /// How many jobs it holds.
    pub jobs: usize,
    /// How many reads were matched to a write upstream.
    pub matched: usize,
    /// The reads that do not agree with what was written.
    pub drift: Vec<Drift>,
    /// The code that could not be read or parsed.
    pub broken: Vec<Broken>,
    /// The keys that must be in the initial state, since no job writes them.
    pub expects: Vec<Expected>,
    /// The reads that could not be checked.
    pub unchecked: Vec<Unchecked>,
}

/// A read of a key or field that is not there, or the code that is to blame for one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// Whether it is a key of the state that is missing, or a field of one.
    pub kind: DriftKind,
    /// How sure it is.
    #[serde(default)]
    pub level: Level,
    /// The id of the job that reads it, or that is guarded by the condition that does.
    pub step: String,
    /// What is read, such as `state.patients[*].gender`.
    pub path: String,
    /// The line of the read, in the file that holds the code.
    pub line: usize,
    /// The key or field that was most likely meant.
    pub nearest: Option<String>,
}

/// How sure a finding is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Level {
    /// The workflow's own code shows it. It fails the check.
    #[default]
    Certain,
    /// Data from outside could prove it wrong. It fails only a strict check.
    Likely,
}

impl Level {
    pub(super) fn fails(self, strict: bool) -> bool {
        strict || self == Self::Certain
    }
}

/// The ways in which jobs disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DriftKind {
    /// The data is under another key, or is no longer on the state.
    Key,
    /// The key is right, and what it holds has no such field.
    Field,
    /// The code does not run as it is written: a name is not defined, or an operation never runs.
    Code,
}

/// A finding, with its explanation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// The finding itself.
    pub finding: Finding,
    /// The name of the workflow that it is in.
    pub workflow: String,
    /// The file that holds the code.
    pub file: String,
    /// The finding as a compiler would print it.
    pub message: String,
}

/// A job or condition that was not checked, because its code could not be read or parsed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Broken {
    /// The job's id, or the file's name if none of its jobs could be read.
    pub step: String,
    /// The place and the cause, in one line.
    pub cause: String,
    /// The same as a compiler would print it.
    pub message: String,
}

/// A key that a job takes from the initial state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Expected {
    /// The job's id.
    pub step: String,
    /// The key, such as `state.orgUnitId`.
    pub path: String,
    /// The line of the job's first read of it.
    pub line: usize,
}

/// A read of something whose shape is not known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unchecked {
    /// The job's id.
    pub step: String,
    /// What is read, as far as the first name that is not known.
    pub path: String,
    /// The line of the job's first read of it.
    pub line: usize,
    /// Why it is not known.
    pub reason: String,
}

impl Analysis {
    /// Checks every workflow of `project`. With `strict`, an expected key is drift too.
    pub(crate) fn of(project: &Project, strict: bool) -> io::Result<Self> {
        Self::inspecting(project, strict, |_, _| ())
    }

    /// The same, showing each workflow's trace to `inspect`.
    pub(super) fn inspecting(
        project: &Project,
        strict: bool,
        mut inspect: impl FnMut(&Workflow, &Trace) + Send,
    ) -> io::Result<Self> {
        js::with_stack_for(project.scripts().map(|script| &*script.code), || {
            let refused = project.refused.iter().map(|(file, cause)| Broken {
                step: file.clone(),
                cause: cause.clone(),
                message: format!("error[not checked]: {}", markdown::visible(cause)),
            });
            let mut analysis = Self { broken: refused.collect(), ..Self::default() };
            for workflow in &project.workflows {
                let trace = trace::follow(workflow);
                drift::workflow(workflow, &trace, strict, &mut analysis);
                inspect(workflow, &trace);
            }
            analysis
        })
    }
}
