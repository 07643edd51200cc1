//! Decides which paths lie in a task's folder, and which of those a model may change.

use std::io;
use std::path::{Path, PathBuf};

use preflow_engine::sys::links;

use crate::shared::reserved::{self, is_named};

/// A task's folder. The errors of its methods are written for the model.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    root: PathBuf,
    protected: Vec<PathBuf>,
}

impl Folder {
    pub(super) fn open(dir: &Path, protected: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let root = dunce::canonicalize(dir)?;
        // Any of these may be a link, whose target must be protected too.
        let protected = reserved::paths_in(&root)
            .into_iter()
            .chain(protected)
            .filter_map(|path| Some(links::resolve(&path).ok()?.real))
            // The task's own folder stays writable, even inside a protected one.
            .filter(|path| !root.starts_with(path))
            .collect();
        Ok(Self { root, protected })
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Resolves a path's links, and checks that it is inside the folder. It need not exist.
    pub(super) fn readable(&self, path: &Path) -> Result<PathBuf, String> {
        let display = path.display();
        match links::resolve(&self.root.join(path)).map(|it| it.real) {
            Ok(real) if real.starts_with(&self.root) => Ok(real),
            Ok(_) => Err(format!("{display} leads outside the task's folder")),
            Err(error) => Err(format!("{display}: {error}")),
        }
    }

    /// Like [`Self::readable`], and also checks that a model may change it.
    pub(super) fn writable(&self, path: &Path) -> Result<PathBuf, String> {
        let real = self.readable(path)?;
        let written = self.root.join(path);
        let related = |protected: &PathBuf| {
            is_inside(&real, protected) || is_inside(protected, &real) && protected.exists()
        };
        if self.is_reserved(&written)
            || self.is_reserved(&real)
            || self.protected.iter().any(related)
        {
            return Err(format!("{} is read-only: it controls git or preflow", path.display()));
        }
        Ok(real)
    }

    fn is_reserved(&self, path: &Path) -> bool {
        path.ancestors().take_while(|path| !self.root.starts_with(path)).any(reserved::is_path)
    }
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|step| names.next().is_some_and(|name| name == step || is_named(name, step)))
}
