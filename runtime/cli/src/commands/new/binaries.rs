//! Which of a crate's binaries `cargo run` has to be told to run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// What a manifest says about its binaries.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Binaries {
    package: Package,
    bin: Vec<Target>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Package {
    name: String,
    default_run: Option<String>,
    autobins: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    name: String,
    path: Option<PathBuf>,
}

impl Binaries {
    /// The command that runs the binary whose source is `main`, or one that the user has yet to choose.
    pub(super) fn cargo_run(&self, root: &Path, main: &Path) -> String {
        let all = self.all(root);
        let ours = all.iter().find(|(_, source)| *source == main).map(|(name, _)| name);
        if all.len() <= 1 || (ours.is_some() && ours == self.package.default_run.as_ref()) {
            return "cargo run".to_owned();
        }
        format!("cargo run --bin {}", ours.map_or("NAME", String::as_str))
    }

    /// Each one's name and source: those that cargo finds by itself, and those that are declared.
    fn all(&self, root: &Path) -> BTreeMap<String, PathBuf> {
        let entries = root.join("src/bin").read_dir().into_iter().flatten().flatten();
        let in_bin = entries.filter_map(|entry| {
            let path = entry.path();
            let name = path.file_stem()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
            Some((name, if path.is_dir() { path.join("main.rs") } else { path }))
        });
        let mut all: BTreeMap<_, _> = (in_bin
            .chain([(self.package.name.clone(), root.join("src/main.rs"))]))
        .filter(|(_, source)| source.extension() == Some("rs".as_ref()) && source.is_file())
        .filter(|(name, _)| {
            self.package.autobins != Some(false) || self.bin.iter().any(|bin| bin.name == *name)
        })
        .collect();
        for Target { name, path } in &self.bin {
            if let Some(source) = path.as_ref().map(|path| root.join(path)) {
                all.retain(|_, found| *found != source);
                all.insert(name.clone(), source);
            }
        }
        all
    }
}
