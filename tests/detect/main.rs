//! The project detector, on small trees that are shaped like real ones.

mod bad_input;
mod frameworks;
mod integrations;
mod monorepos;

use std::fs;

use preflow_programs::detect::{Project, project};
use tempfile::TempDir;

type Files<'a> = &'a [(&'a str, &'a str)];

/// A repository that holds `files`.
fn tree(files: Files<'_>) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join(".git")).unwrap();
    for (path, text) in files {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    dir
}

fn detect(files: Files<'_>) -> Project {
    project(tree(files).path()).unwrap()
}

/// A package.json with these dependencies.
fn package(dependencies: &[&str]) -> String {
    let table: serde_json::Map<_, _> =
        dependencies.iter().map(|&name| (name.to_owned(), "^1.0.0".into())).collect();
    serde_json::json!({"name": "app", "dependencies": table}).to_string()
}
