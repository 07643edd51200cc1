//! Finds the workflows in a project's folder, among its other YAML and JSON files.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;

use super::formats::{self, Location};
use super::{Project, Source};

/// The files that mark the root of a project.
const MARKERS: [&str; 2] = ["openfn.yaml", "openfn.json"];

pub(super) fn is_marker(file: &Path) -> bool {
    MARKERS.iter().any(|marker| file.ends_with(marker))
}

pub(super) fn is_root(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// Reads every workflow under `path`, which is relative to `dir`.
pub(super) fn read(dir: &Path, path: &Path) -> Result<Project> {
    let folder = dir.join(path);
    let mut walk = WalkBuilder::new(&folder);
    walk.parents(false).git_global(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != "node_modules");
    let mut project = Project::default();
    for entry in walk.build() {
        let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
        let file = entry.path();
        if !entry.file_type().is_some_and(|kind| kind.is_file()) || !may_be_workflow(file) {
            continue;
        }
        let name = path.join(file.strip_prefix(&folder)?);
        let name = name.strip_prefix(".").unwrap_or(&name).display().to_string();
        let read = Source::read(file, name.clone()).and_then(|source| {
            let source = Arc::new(source);
            let read = formats::workflows(&source, Some(Location { file, folder: Some(&folder) }));
            // A fault in some other tool's file is not for this check to report.
            read.or_else(|error| {
                if looks_like_workflow(&source.text) { Err(error) } else { Ok(Vec::new()) }
            })
        });
        match read {
            Ok(workflows) => project.workflows.extend(workflows),
            Err(error) => project.refused.push((name, error.to_string())),
        }
    }
    ensure!(
        !project.workflows.is_empty() || !project.refused.is_empty(),
        "{} holds no OpenFn workflow: none of its YAML or JSON files has `jobs`, `steps` or `workflows` with code",
        if path.as_os_str().is_empty() { Path::new(".") } else { path }.display()
    );
    Ok(project)
}

/// A deployment's `projectState.json` is a second copy of the project's workflows.
fn may_be_workflow(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
        && !name.ends_with("state.json")
}

fn looks_like_workflow(text: &str) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has_any(&["jobs", "steps"]) && has_any(&["adaptor", "expression", "target_job"])
}
