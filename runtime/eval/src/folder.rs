//! The folder of a case, of which each trial gets a copy of its own.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use preflow_engine::run::existing_dir;
use preflow_engine::sys::links;
use preflow_engine::sys::platform::files::symlink;
use tempfile::TempDir;

const MAX_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 20_000;

/// All that a folder held when its case was read. The default is an empty one.
#[derive(Default)]
pub(crate) struct Folder {
    root: PathBuf,
    /// By their paths inside it, each folder before what it holds.
    entries: Vec<(PathBuf, Entry)>,
}

enum Entry {
    Folder,
    File,
    /// With a relative target, which leads to the same place in any copy.
    Link(PathBuf),
}

/// A copy, which is removed when this is dropped.
pub(crate) struct Scratch {
    pub(crate) path: PathBuf,
    _parent: TempDir,
}

impl Folder {
    /// Lists a folder, and refuses one from whose copy a task could change the original or anything else.
    pub(crate) fn survey(path: &Path) -> Result<Self, String> {
        let root = existing_dir(path).map_err(|why| why.to_string())?;
        let mut folder = Self { root, entries: Vec::new() };
        folder
            .list()
            .map_err(|why| format!("the folder {} cannot be copied: {why}", path.display()))?;
        Ok(folder)
    }

    fn list(&mut self) -> Result<(), String> {
        let (mut pending, mut bytes) = (vec![PathBuf::new()], 0);
        while let Some(inner) = pending.pop() {
            let about = |path: &Path, why: io::Error| format!("{}: {why}", path.display());
            for found in fs::read_dir(self.root.join(&inner)).map_err(|why| about(&inner, why))? {
                let path = inner.join(found.map_err(|why| about(&inner, why))?.file_name());
                let (entry, size) = self.entry(&path).map_err(|why| about(&path, why))?;
                bytes += size;
                if bytes > MAX_BYTES {
                    return Err(format!("it is over the limit of {} MiB", MAX_BYTES >> 20));
                } else if self.entries.len() == MAX_ENTRIES {
                    return Err(format!("it is over the limit of {MAX_ENTRIES} files and folders"));
                }
                pending.extend(matches!(entry, Entry::Folder).then(|| path.clone()));
                self.entries.push((path, entry));
            }
        }
        Ok(())
    }

    fn entry(&self, path: &Path) -> io::Result<(Entry, u64)> {
        let whole = self.root.join(path);
        let found = whole.symlink_metadata()?;
        if found.is_dir() {
            return Ok((Entry::Folder, 0));
        } else if found.is_symlink() {
            return Ok((Entry::Link(self.link_target(path)?), 0));
        } else if !found.is_file() {
            return Err(io::Error::other("it is no file, folder or link"));
        }
        fs::File::open(&whole)?;
        // In a worktree or a submodule, this file names the repository, which git would change from any copy.
        if path.ends_with(".git")
            && let Some(repository) =
                fs::read_to_string(&whole).unwrap_or_default().strip_prefix("gitdir:")
            && !stays_inside(&path.with_file_name(repository.trim()))
        {
            return Err(io::Error::other(
                "it names a git repository outside the folder; use a clone",
            ));
        }
        Ok((Entry::File, found.len()))
    }

    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        let (whole, parent) = (self.root.join(link), link.parent().unwrap_or(link));
        let (written, real) = (fs::read_link(&whole)?, links::resolve(&whole)?.real);
        match (real.strip_prefix(&self.root), stays_inside(&parent.join(&written))) {
            (Ok(_), true) => Ok(written),
            (Ok(inside), false) => {
                let up = parent.iter().map(|_| Component::ParentDir);
                Ok([Component::CurDir].into_iter().chain(up).chain(inside.components()).collect())
            }
            _ => Err(io::Error::other(format!(
                "it is a link to {}, outside the folder",
                written.display()
            ))),
        }
    }

    /// The original, unless it is the empty folder.
    pub(crate) fn original(&self) -> Option<&Path> {
        Some(self.root.as_path()).filter(|root| !root.as_os_str().is_empty())
    }

    /// Makes a copy under the same name, which a program may take for the project's.
    pub(crate) fn copy(&self) -> Result<Scratch, String> {
        let copy = || {
            let parent = tempfile::Builder::new().prefix("preflow-eval-").tempdir()?;
            let path = dunce::canonicalize(parent.path())?
                .join(self.root.file_name().unwrap_or("case".as_ref()));
            fs::create_dir(&path)?;
            self.entries.iter().try_for_each(|(inner, entry)| match entry {
                Entry::Folder => fs::create_dir(path.join(inner)),
                Entry::File => fs::copy(self.root.join(inner), path.join(inner)).map(drop),
                Entry::Link(target) => symlink(target, &path.join(inner)),
            })?;
            Ok(Scratch { path, _parent: parent })
        };
        copy().map_err(|why: io::Error| format!("cannot make the case's folder: {why}"))
    }
}

/// Whether a path, as it is written, stays below the place where it starts.
pub(crate) fn stays_inside(path: &Path) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, step).is_some()
}
