//! The one walk of the project: breadth first, within limits, and never into dependency or build
//! folders or through a link to a folder.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::integrations::may_hold_clues;
use super::manifest::{self, Manifest};

/// Manifests are looked for this many folders down: `services/team/api/v2`.
const MANIFEST_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 5_000;
const MAX_SOURCES: usize = 1_000;

/// Folders that tools fill. Hidden ones are passed over as well.
#[rustfmt::skip]
const GENERATED: &[&str] = &[
    "Carthage", "DerivedData", "Pods", "__pycache__", "_build", "_site", "bower_components",
    "build", "coverage", "dist", "node_modules", "obj", "out", "site-packages", "target",
    "third_party", "tmp", "vendor", "venv", "wp-admin", "wp-includes",
];

/// Folders whose contents say nothing of what the project itself uses.
#[rustfmt::skip]
const AUXILIARY_FOLDERS: &[&str] = &[
    "__fixtures__", "__tests__", "benches", "doc", "docs", "e2e", "example", "examples", "fixtures",
    "fuzz", "samples", "spec", "test", "testdata", "tests",
];

/// Whether a folder called `name` holds dependencies or build output, wherever it stands.
pub(crate) fn is_generated(name: &str) -> bool {
    GENERATED.contains(&name)
}

pub(super) struct Survey {
    /// The folders in which manifests were looked for, the root first.
    pub(super) folders: Vec<Folder>,
    /// Files to search for what manifests don't say, shallowest first.
    pub(super) sources: Vec<PathBuf>,
    /// Whether `sources` lacks none that the project has.
    pub(super) complete: bool,
}

pub(super) struct Folder {
    /// Relative to the root, whose own is empty.
    pub(super) path: String,
    pub(super) location: PathBuf,
    pub(super) files: Vec<String>,
    pub(super) folders: Vec<String>,
    pub(super) manifests: Vec<Manifest>,
}

impl Survey {
    pub(super) fn of(dir: &Path) -> io::Result<Self> {
        let mut survey = Self { folders: Vec::new(), sources: Vec::new(), complete: true };
        let mut queue = VecDeque::new();
        survey.visit(Folder::list(String::new(), dunce::canonicalize(dir)?)?, 0, &mut queue);

        for _ in 0..MAX_FOLDERS {
            let Some((path, depth)) = queue.pop_front() else { break };
            if depth > MANIFEST_DEPTH && !survey.complete {
                break;
            }
            match Folder::list(path.clone(), survey.root().location.join(&path)) {
                Ok(folder) if folder.is_environment() => {}
                Ok(folder) => survey.visit(folder, depth, &mut queue),
                Err(error) => {
                    tracing::warn!("cannot list the folder {}: {error}", path.escape_debug());
                    survey.complete = false;
                }
            }
        }
        survey.complete &= queue.is_empty();
        Ok(survey)
    }

    fn visit(&mut self, mut folder: Folder, depth: usize, queue: &mut VecDeque<(String, usize)>) {
        let children = folder.folders.iter().filter(|name| folder.is_worth_entering(name));
        queue.extend(children.map(|name| (folder.path_of(name), depth + 1)));

        for name in folder.files.iter().filter(|name| may_hold_clues(name)) {
            if self.sources.len() == MAX_SOURCES {
                self.complete = false;
                break;
            }
            self.sources.push(folder.location.join(name));
        }
        if depth <= MANIFEST_DEPTH {
            folder.manifests = manifest::read_all(&folder);
            self.folders.push(folder);
        }
    }

    pub(super) fn root(&self) -> &Folder {
        &self.folders[0]
    }

    /// The manifests in `folder` and below it.
    pub(super) fn manifests_within<'a>(
        &'a self,
        folder: &'a Folder,
    ) -> impl Iterator<Item = &'a Manifest> {
        self.folders.iter().filter(|other| folder.holds(other)).flat_map(|other| &other.manifests)
    }
}

impl Folder {
    pub(super) fn list(path: String, location: PathBuf) -> io::Result<Self> {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(&location)? {
            let entry = entry?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            if entry.file_type()?.is_dir() { folders.push(name) } else { files.push(name) }
        }
        files.sort_unstable();
        folders.sort_unstable();
        Ok(Self { path, location, files, folders, manifests: Vec::new() })
    }

    pub(super) fn has_file(&self, name: &str) -> bool {
        self.files.binary_search_by(|file| file.as_str().cmp(name)).is_ok()
    }

    pub(super) fn has_folder(&self, name: &str) -> bool {
        self.folders.binary_search_by(|folder| folder.as_str().cmp(name)).is_ok()
    }

    /// The path of an entry of this folder, relative to the root.
    pub(super) fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) }
    }

    /// Whether `other` is this folder or lies below it.
    pub(super) fn holds(&self, other: &Self) -> bool {
        let rest = other.path.strip_prefix(&self.path);
        self.path.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Python environments and caches go by any name, and mark themselves.
    fn is_environment(&self) -> bool {
        self.has_file("pyvenv.cfg")
            || self.has_file("CACHEDIR.TAG")
            || self.has_folder("conda-meta")
    }

    fn is_worth_entering(&self, name: &str) -> bool {
        let is_auxiliary = AUXILIARY_FOLDERS.contains(&name) && self.path != "apps";
        let holds_dependencies = name == "deps" && self.has_file("mix.exs");
        let is_bundle = [".xcodeproj", ".xcworkspace", ".xcassets", ".egg-info"]
            .iter()
            .any(|suffix| name.ends_with(suffix));
        !(name.starts_with('.')
            || is_generated(name)
            || is_auxiliary
            || holds_dependencies
            || is_bundle)
    }
}
