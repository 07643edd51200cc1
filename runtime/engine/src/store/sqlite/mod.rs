//! Keeps runs in SQLite, as the entries of their journals.

mod catalog;
mod chunks;
mod database;
mod error;
mod lock;
mod prune;
mod reader;
mod record;
mod reserve;
mod schema;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;
use std::sync::Arc;

use preflow_core::coordinator::journal::History;
use preflow_core::types::{Error, RunId};

use self::database::Database;
use self::lock::Lock;
use self::writer::Writer;
use crate::store::Journal;

/// A file of runs, which any number of threads and processes on one machine may share. Clones are
/// cheap, and share a connection.
///
/// A run that is given a store has each task's result on disk before any dependent starts, and
/// [`Program::resume`](crate::run::Program::resume) picks it up from wherever it stopped. The methods here
/// block while they read or write; a run does its own writing off the async threads.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let store = preflow::Store::open(folder.path().join("runs.db"))?;
/// for run in store.runs()? {
///     println!("{} {}", run.id, run.program);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Store(Arc<Database>);

impl Store {
    /// Opens a store, and brings it up to this release's format. A file or folder that is missing is
    /// made, for its owner alone to read.
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the file cannot be opened, is damaged, is no store, or is from a newer release.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Database::open(path.as_ref()).map(|database| Self(Arc::new(database)))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The journal of a new run. The store knows nothing of the run until the first entry.
    #[doc(hidden)]
    pub fn create(&self, id: &RunId) -> Box<dyn Journal> {
        Box::new(Writer::new(self.clone(), id.clone()))
    }

    /// Becomes the one owner of a stored run, for as long as the journal lives, and ends any process
    /// that an earlier owner left behind. It records nothing.
    #[doc(hidden)]
    pub fn claim(&self, id: &RunId) -> Result<(History, Box<dyn Journal>), Error> {
        let lock = Lock::take(self.path(), id)?;
        // As a write, so that it waits for a prune that has not seen the lock.
        let run = self.0.write(|db| catalog::number(db, id))?;
        #[cfg(feature = "process")]
        crate::sys::process::end_leftovers(id);
        let (entries, chunks) =
            self.0.read(|db| Ok((reader::entries(db, run, id)?, chunks::Index::load(db, run)?)))?;
        let writer = Writer::resume(self.clone(), id.clone(), lock, run, entries.len(), chunks);
        let history = History::read(entries.into_iter().map(|row| row.timed))?;
        Ok((history, Box::new(writer)))
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Store").field(&self.path()).finish()
    }
}
