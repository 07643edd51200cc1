//! Finds the crates and the project configs under some folders, as cargo and a run would see them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use preflow_build::editor::modules_of;
use preflow_cli::extension::PROJECT_FILE;
use serde::Deserialize;

use crate::tokens::{Kind, tokens};

const MANIFEST: &str = "Cargo.toml";

/// The folders in which cargo finds the roots of further crates by itself.
const TARGET_FOLDERS: [&str; 4] = ["src/bin", "tests", "examples", "benches"];

#[derive(Default)]
pub(super) struct Discovery {
    pub(super) packages: Vec<Package>,
    /// The folders that have a project's config.
    pub(super) configured: BTreeSet<PathBuf>,
}

/// A package that uses preflow.
pub(crate) struct Package {
    pub(super) root: PathBuf,
    /// Its build script, which need not exist.
    pub(super) script: PathBuf,
    /// The folders that the script embeds, from the root.
    pub(super) embedded: Vec<PathBuf>,
    /// Its Rust files, but for those of packages inside it.
    pub(super) rust_files: Vec<PathBuf>,
    /// The roots of the crates that its manifest names.
    targets: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    package: Option<Settings>,
    lib: Option<Target>,
    bin: Vec<Target>,
    test: Vec<Target>,
    example: Vec<Target>,
    bench: Vec<Target>,
}

#[derive(Default, Deserialize)]
struct Settings {
    build: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Target {
    path: Option<PathBuf>,
}

impl Discovery {
    /// What is under each of the `folders`, and what they are in.
    pub(super) fn of(folders: &[PathBuf]) -> Self {
        let (mut found, mut roots) = (Self::default(), BTreeSet::new());
        for folder in folders {
            let configured = folder.ancestors().filter(|it| it.join(PROJECT_FILE).is_file());
            found.configured.extend(configured.map(Path::to_owned));
            roots.extend(package_of(folder).map(Path::to_owned));
        }
        let mut rust_files = BTreeSet::new();
        let mut search = |folder: &Path, roots: &mut BTreeSet<PathBuf>, takes_packages: bool| {
            for file in files_under(folder, takes_packages) {
                let folder = || file.parent().map(Path::to_owned);
                match file.file_name().and_then(|name| name.to_str()) {
                    Some(MANIFEST) => roots.extend(folder()),
                    Some(PROJECT_FILE) => found.configured.extend(folder()),
                    Some(name) if name.ends_with(".rs") => drop(rust_files.insert(file)),
                    _ => {}
                }
            }
        };
        for root in
            roots.clone().iter().filter(|root| !folders.iter().any(|it| root.starts_with(it)))
        {
            search(root, &mut roots, false);
        }
        folders.iter().for_each(|folder| search(folder, &mut roots, true));
        let mut packages =
            BTreeMap::from_iter(roots.iter().map(|root| (&**root, Package::read(root))));
        for file in rust_files {
            let root = file.ancestors().find(|folder| packages.contains_key(folder));
            if let Some(Some(package)) = root.and_then(|root| packages.get_mut(root)) {
                package.rust_files.push(file);
            }
        }
        Self { packages: packages.into_values().flatten().collect(), ..found }
    }
}

/// The nearest folder around `path` that has a manifest.
pub(super) fn package_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(MANIFEST).is_file())
}

/// What git ignores is left out, as are hidden folders and build folders.
fn files_under(folder: &Path, takes_packages: bool) -> impl Iterator<Item = PathBuf> {
    let is_wanted = move |entry: &ignore::DirEntry| {
        let has = |file| entry.path().join(file).exists();
        entry.file_type().is_none_or(|kind| !kind.is_dir())
            || !(entry.file_name() == "node_modules"
                || has("CACHEDIR.TAG")
                || !takes_packages && has(MANIFEST))
    };
    let walk = ignore::WalkBuilder::new(folder).parents(false).filter_entry(is_wanted).build();
    walk.flatten().map(ignore::DirEntry::into_path)
}

impl Package {
    /// Gives nothing for one that does not use preflow.
    pub(super) fn read(root: &Path) -> Option<Self> {
        let read = |file: &Path| {
            let bytes = file.is_file().then(|| std::fs::read(file).ok())??;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        let text = read(&root.join(MANIFEST))?;
        // What is wrong with a manifest is for cargo to say. Its crate is most likely laid out as usual.
        let usual = || Manifest { package: Some(Settings::default()), ..Manifest::default() };
        let Manifest { package, lib, bin, test, example, bench } =
            toml::from_str(preflow_prompt::strip_bom(&text)).unwrap_or_else(|_| usual());
        let script = package?.build;
        let script = root.join(script.as_ref().and_then(|it| it.as_str()).unwrap_or("build.rs"));
        let embedded = embedded_folders(&read(&script).unwrap_or_default());
        let targets = lib.into_iter().chain(bin).chain(test).chain(example).chain(bench);
        let targets = targets.filter_map(|target| Some(root.join(target.path?))).collect();
        (text.contains("preflow") || !embedded.is_empty()).then(|| Self {
            root: root.to_owned(),
            script,
            embedded,
            rust_files: Vec::new(),
            targets,
        })
    }

    /// Whether `file` is in it, and in no package inside it.
    pub(super) fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.root) && package_of(file) == Some(&self.root)
    }

    /// Those of `files` that are modules of one of its crates. Others, such as a test's fixtures, are never built.
    pub(super) fn built(&self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        let is_root = |file: &&PathBuf| {
            let is_in = |file: &Path| {
                TARGET_FOLDERS.iter().any(|it| file.parent() == Some(&self.root.join(it)))
            };
            ["src/lib.rs", "src/main.rs"].iter().any(|it| **file == self.root.join(it))
                || is_in(file)
                || file.ends_with("main.rs") && file.parent().is_some_and(is_in)
        };
        let mut pending =
            Vec::from_iter(self.rust_files.iter().filter(is_root).chain(&self.targets).cloned());
        let mut reached = HashSet::new();
        while let Some(file) = pending.pop() {
            // Lexing is slow, and a module is all but always under the folder of its parent.
            let leads_there = |folder| files.iter().any(|it| *it != file && it.starts_with(folder));
            if reached.insert(file.clone()) && file.parent().is_some_and(leads_there) {
                pending.extend(modules_of(&file));
            }
        }
        files.retain(|file| reached.contains(file));
        files
    }
}

/// The argument of each `embed(…)` in a build script. One that is no literal is taken to be `src`.
fn embedded_folders(script: &str) -> Vec<PathBuf> {
    let tokens = Vec::from_iter(tokens(script).filter(|token| token.kind != Kind::Comment));
    let calls =
        (1..tokens.len()).filter(|&at| tokens[at - 1].text == "embed" && tokens[at].text == "(");
    let folders = calls.filter(|_| script.contains("preflow")).map(|at| {
        let mut argument = tokens[at..].iter().take_while(|token| token.text != ";");
        argument.find_map(|token| token.content()).unwrap_or("src").into()
    });
    BTreeSet::from_iter(folders).into_iter().collect()
}
