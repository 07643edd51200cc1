//! Where a new crate is to find preflow.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::document::Document;
use crate::terminal::output;

/// The `.crates.toml` that `cargo install` keeps beside `bin/`.
#[derive(Deserialize)]
struct Installed {
    /// Each key is `NAME VERSION (SOURCE)`.
    v1: BTreeMap<String, IgnoredAny>,
}

/// The dependencies on `preflow` and `preflow-build`: on the git commit or the folder that `binary`
/// was built from, or else by version. `this_crate` is where this crate's own source was.
pub(super) fn dependencies(this_crate: &Path, binary: &Path) -> [String; 2] {
    // In the repository, this crate's folder is inside that of `preflow`.
    let runtime = this_crate.parent().unwrap_or(this_crate);
    let checkout = checked_out_commit(runtime);
    if let Some(git) = checkout.and_then(|commit| git_source(commit, binary)) {
        return [git.clone(), git];
    }
    let folders = [runtime.to_owned(), runtime.with_file_name("flow-macros").join("compiler")];
    let in_source = folders.iter().all(|folder| folder.join("Cargo.toml").exists());
    if in_source && checkout.is_some() {
        output::warn(
            "Cargo.toml takes preflow from a folder that cargo may delete; \
             replace each `path` with the `git` address of preflow",
        );
    }
    folders.map(|folder| match folder.to_str().filter(|_| in_source) {
        Some(path) => format!("{{ path = {} }}", string(path)),
        None => string(env!("CARGO_PKG_VERSION")),
    })
}

/// cargo checks a repository out to `git/checkouts/NAME-HASH/COMMIT`, with the commit cut short.
fn checked_out_commit(runtime: &Path) -> Option<&str> {
    let root = runtime.parent()?;
    root.ancestors().nth(2).filter(|folder| folder.ends_with("git/checkouts"))?;
    root.file_name()?.to_str()
}

fn git_source(short_commit: &str, binary: &Path) -> Option<String> {
    let list = binary.ancestors().nth(2)?.join(".crates.toml");
    let installed: Installed = Document::read(&list).ok()?.parse().ok()?;
    installed.v1.keys().find_map(|package| {
        let (address, commit) =
            package.split_once(" (git+")?.1.strip_suffix(')')?.rsplit_once('#')?;
        let url = address.split('?').next().filter(|_| commit.starts_with(short_commit))?;
        Some(format!("{{ git = {}, rev = {} }}", string(url), string(commit)))
    })
}

/// A string of JSON is one of TOML too.
fn string(text: &str) -> String {
    Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binary_from_git_names_its_commit_and_not_cargo_s_checkout() {
        let home = tempfile::tempdir().unwrap();
        let installed = r#"[v1]
"other 1.0.0 (git+https://example.com/other#99e4f010aa)" = ["other"]
"preflow-programs 0.1.0 (git+https://example.com/preflow?branch=main#3d312c6f00)" = ["preflow"]
"#;
        std::fs::write(home.path().join(".crates.toml"), installed).unwrap();
        let from = |commit: &str| {
            let source = home.path().join("git/checkouts/preflow-0123456789abcdef").join(commit);
            dependencies(&source.join("runtime/cli"), &home.path().join("bin/preflow"))
        };
        assert_eq!(
            from("3d312c6"),
            [r#"{ git = "https://example.com/preflow", rev = "3d312c6f00" }"#; 2]
        );
        assert_eq!(from("aaaaaaa")[0], string(env!("CARGO_PKG_VERSION")));
    }
}
