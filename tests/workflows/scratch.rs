//! Workflows in a folder of their own.

use std::fs;
use std::path::Path;

use preflow_programs::workflow_check::{self, Analysis};
use preflow_test_support::Sandbox;

pub(crate) fn folder(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_preflow")).with_files(files)
}

/// Checks the first of `files`.
pub(crate) fn check_files(files: &[(&str, &str)]) -> anyhow::Result<Analysis> {
    workflow_check::check_file(&folder(files).dir(), Path::new(files[0].0), false)
}

pub(crate) fn check(yaml: &str) -> Analysis {
    check_files(&[("workflow.yaml", yaml)]).unwrap()
}

pub(crate) fn refusal(yaml: &str) -> String {
    check_files(&[("workflow.yaml", yaml)]).unwrap_err().to_string()
}

/// Each finding as `step:line path`.
pub(crate) fn findings(analysis: &Analysis) -> Vec<String> {
    let findings = analysis.drift.iter().map(|drift| &drift.finding);
    findings.map(|it| format!("{}:{} {}", it.step, it.line, it.path)).collect()
}

/// A program's page of the manual.
pub(crate) fn manual(program: &str) -> String {
    fs::read_to_string(format!("{}/docs/programs/{program}.md", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}
