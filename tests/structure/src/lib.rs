//! Lists the workspace's published libraries, for the checks in `tests/`.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

/// The library of a published package.
#[derive(Debug)]
pub struct Library {
    /// The crate's name, with underscores.
    pub name: String,
    /// Its root source file.
    pub root: PathBuf,
    /// The table `[package.metadata]`, or null.
    pub metadata: Value,
}

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    /// The registries that it may be published to. `None` allows all.
    publish: Option<Vec<String>>,
    targets: Vec<Target>,
    metadata: Value,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// Asks cargo for the libraries, procedural macros included.
pub fn published_libraries() -> Vec<Library> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let workspace: Workspace = serde_json::from_slice(&output.stdout).unwrap();

    let is_published = |package: &Package| !package.publish.as_ref().is_some_and(Vec::is_empty);
    let is_library = |target: &Target| matches!(&*target.kind[0], "lib" | "proc-macro");
    let library = |package: Package| {
        let target = package.targets.into_iter().find(is_library)?;
        Some(Library { name: target.name, root: target.src_path, metadata: package.metadata })
    };
    workspace.packages.into_iter().filter(is_published).filter_map(library).collect()
}
