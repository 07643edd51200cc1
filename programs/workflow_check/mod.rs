//! `workflow-check`: finds where the jobs of an OpenFn workflow disagree on their data.
//!
//! `project` reads the files, `js` parses each job, `trace` follows the state through them without
//! running anything, `drift` decides which reads are drift, and `render` says so.

mod analysis;
mod drift;
mod js;
pub(crate) mod project;
pub(crate) mod render;
mod trace;
pub(crate) mod usage;

use std::path::Path;

use anyhow::{Result, bail};

pub use analysis::{Analysis, Broken, Drift, DriftKind, Expected, Finding, Level, Unchecked};
pub(crate) use js::with_stack_for;
use project::Project;
pub(crate) use trace::RUNTIME_KEYS;

preflow::flow! {
    /// Finds where the jobs of an OpenFn workflow disagree on their data.
    program workflow_check { returns: report }

    inputs {
        /// A project's folder, or the file of a workflow or a project export, in YAML or JSON.
        workflow: String,
    }
    flags {
        /// Fails on likely findings too, and counts every key that no job writes as one.
        strict: bool = false,
    }

    task analyse -> analysis: Analysis { run: blocking analyse }
    task list_findings(analysis) -> findings: Vec<Finding> { run: list_findings }
    task list_expects(analysis) -> expects: Vec<Expected> { run: list_expects }
    task list_unchecked(analysis) -> unchecked: Vec<Unchecked> { run: list_unchecked }

    /// Fails the run on a certain finding, or if it is strict on any. The report is printed all the same.
    task verdict(analysis) { run: verdict }
    task report(analysis?) -> report: String { sink, always, run: report }
}

fn analyse(cx: &Context) -> Result<Analysis> {
    check_file(cx.dir(), Path::new(&cx.inputs().workflow), cx.flags().strict)
}

async fn list_findings(_: &Context, analysis: &Analysis) -> Result<Vec<Finding>> {
    Ok(analysis.drift.iter().map(|drift| drift.finding.clone()).collect())
}

async fn list_expects(_: &Context, analysis: &Analysis) -> Result<Vec<Expected>> {
    Ok(analysis.expects.clone())
}

async fn list_unchecked(_: &Context, analysis: &Analysis) -> Result<Vec<Unchecked>> {
    Ok(analysis.unchecked.clone())
}

async fn verdict(cx: &Context, analysis: &Analysis) -> Result<()> {
    let failing =
        analysis.drift.iter().filter(|it| it.finding.level.fails(cx.flags().strict)).count();
    let findings = render::count(failing, "finding");
    match (analysis.broken.first(), failing == 0) {
        (None, true) => Ok(()),
        (None, false) => bail!("the jobs disagree on their data: {findings}"),
        (Some(broken), true) => bail!("{}", broken.cause),
        (Some(broken), false) => bail!("{findings}, and {}", broken.cause),
    }
}

async fn report(_: &Context, analysis: Option<&Analysis>) -> Result<String> {
    Ok(analysis.map(Analysis::to_string).unwrap_or_default())
}

/// Checks the workflow, project export or project folder at `path`, which is relative to `dir`.
///
/// With `strict`, a key that no job writes is drift even if nothing upstream looks meant.
pub fn check_file(dir: &Path, path: &Path, strict: bool) -> Result<Analysis> {
    Ok(Analysis::of(&Project::load(dir, path)?, strict)?)
}
