//! `workflow-check`: finds where the jobs of an OpenFn workflow disagree on their data.
//!
//! `project` reads the file, `js` parses each job, `trace` follows the state through them without
//! running anything, `judge` decides which reads are drift, and `render` says so.

mod analysis;
pub(crate) mod conduct;
mod js;
mod judge;
pub(crate) mod project;
pub(crate) mod render;
mod trace;

use std::path::Path;

pub use analysis::{Analysis, Broken, Drift, DriftKind, Expected, Finding, Unchecked};
use project::Project;
pub(crate) use trace::RUNTIME_KEYS;

/// Checks the workflow or project export at `path`, which is relative to `dir`.
///
/// With `strict`, a key that no job writes is drift even if nothing upstream looks meant.
pub fn check_file(dir: &Path, path: &Path, strict: bool) -> anyhow::Result<Analysis> {
    Ok(Analysis::of(&Project::load(dir, path)?, strict)?)
}
