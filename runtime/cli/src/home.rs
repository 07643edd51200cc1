//! The folder where the command line keeps its config, its runs and the folders that it trusts.

use std::path::{Path, PathBuf};

use preflow_engine::store::Store;

use crate::failure::Failure;

const STORE: &str = "runs.db";

/// `PREFLOW_HOME`, or else `~/.preflow`. It need not exist.
pub(crate) struct Home(PathBuf);

impl Home {
    pub(crate) fn find() -> Result<Self, Failure> {
        let named = std::env::var_os("PREFLOW_HOME").filter(|path| !path.is_empty());
        let path = named.map_or_else(|| "~/.preflow".into(), PathBuf::from);
        match expand(&path) {
            Some(path) => absolute(&path).map(Self),
            None => Err(Failure::usage("there is no home folder; set PREFLOW_HOME")),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn store(&self) -> Result<Store, Failure> {
        Ok(Store::open(self.create()?.join(STORE))?)
    }

    /// The store, if it exists, for a command that should not create it.
    pub(crate) fn existing_store(&self) -> Result<Option<Store>, Failure> {
        let missing = self.0.join(STORE).try_exists().is_ok_and(|exists| !exists);
        if missing { Ok(None) } else { self.store().map(Some) }
    }

    /// Where `--agent manual` writes its requests, in a folder for each run.
    pub(crate) fn requests(&self) -> PathBuf {
        self.0.join("requests")
    }

    /// Makes the folder if it is not there, with access for its owner alone.
    pub(crate) fn create(&self) -> Result<&Path, Failure> {
        preflow_engine::sys::platform::files::create_private_folder(&self.0).map_err(|why| {
            let path = self.0.display();
            Failure::failed(format!(
                "cannot make {path}: {why}; PREFLOW_HOME can name another folder"
            ))
        })?;
        Ok(&self.0)
    }
}

/// Puts the user's home folder in place of a leading `~`.
pub(crate) fn expand(path: &Path) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => Some(path.to_owned()),
    }
}

/// A path that means the same from any folder.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Failure> {
    std::path::absolute(path).map_err(|why| Failure::usage(format!("{}: {why}", path.display())))
}
