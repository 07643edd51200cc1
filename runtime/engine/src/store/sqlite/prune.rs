//! Removes runs, and gives their space back. On a full disk it has only the reserve to work in, and each
//! page that changes takes room in the log first.

use preflow_core::inspect::StoredRun;
use preflow_core::types::Error;
use rusqlite::{Connection, TransactionBehavior};

use super::catalog::Row;
use super::database::transact;
use super::error::StoreError;
use super::lock::Lock;
use super::{Store, reserve};

/// How many runs are removed in one write, so that a prune holds no other run up for long.
const BATCH: usize = 100;

/// How many pages are given back in the first step, which fits the least reserve.
const FIRST_STEP: i64 = 8;

impl Store {
    /// Removes the runs that `unwanted` picks, gives their space back, and returns them. A run that is
    /// under way stays.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let store = preflow::Store::open(folder.path().join("runs.db"))?;
    /// store.prune(|run| run.status == Some(preflow::Status::Done))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the store cannot be written. Each run is then either whole or gone.
    pub fn prune(
        &self,
        mut unwanted: impl FnMut(&StoredRun) -> bool,
    ) -> Result<Vec<StoredRun>, Error> {
        let unwanted: Vec<_> = self.rows()?.into_iter().filter(|(run, _)| unwanted(run)).collect();
        let mut removed = Vec::new();
        if !unwanted.is_empty() {
            reserve::release(self.path());
            self.remove_all(&unwanted, &mut removed).map_err(|error| error.at(self.path()))?;
        }
        Ok(removed)
    }

    fn remove_all(&self, runs: &[Row], removed: &mut Vec<StoredRun>) -> Result<(), StoreError> {
        let mut too_large = Vec::new();
        for batch in runs.chunks(BATCH) {
            if fits(self.remove(batch, removed))? {
                continue;
            }
            for one in batch.chunks(1) {
                fits(self.shrink())?;
                too_large.extend((!fits(self.remove(one, removed))?).then_some(one));
            }
        }
        // The others have made room for these.
        for one in too_large {
            self.shrink()?;
            self.remove(one, removed)?;
        }
        self.shrink()
    }

    fn remove(&self, runs: &[Row], removed: &mut Vec<StoredRun>) -> Result<(), StoreError> {
        let delete = |db: &Connection| {
            // The turn has moved on if the run was resumed after it was picked.
            let mut delete = db.prepare_cached("DELETE FROM runs WHERE id = ? AND turn = ?")?;
            let mut deleted = Vec::new();
            for (run, turn) in runs.iter().filter(|(run, _)| !Lock::is_held(self.path(), &run.id)) {
                if delete.execute((run.id.as_str(), turn))? > 0 {
                    deleted.push(run.clone());
                }
            }
            Ok(deleted)
        };
        let deleted =
            self.without_checkpoints(|db| transact(db, TransactionBehavior::Immediate, delete))?;
        deleted.iter().for_each(|run| Lock::tidy(self.path(), &run.id));
        removed.extend(deleted);
        Ok(())
    }

    /// Gives the free pages back to the file system, in steps that grow with the room.
    fn shrink(&self) -> Result<(), StoreError> {
        self.without_checkpoints(|db| {
            let checkpoint = || db.pragma(None, "wal_checkpoint", "PASSIVE", |_| Ok(()));
            let (mut step, mut left) = (FIRST_STEP, number(db, "freelist_count")?);
            while left > 0 {
                // A checkpoint lets the log's room be used again, but may take more for the file.
                let bytes = number(db, "page_count")? * number(db, "page_size")?;
                if bytes.unsigned_abs() <= self.path().metadata()?.len() {
                    checkpoint()?;
                }
                // Each row of the answer frees one page.
                match db
                    .pragma(None, "incremental_vacuum", step, |_| Ok(()))
                    .map_err(StoreError::from)
                {
                    Ok(()) => (left, step) = (left - step, step * 2),
                    Err(error) if error.may_be_full() && step > 1 => step /= 2,
                    Err(error) => return Err(error),
                }
            }
            Ok(checkpoint()?)
        })
    }

    /// SQLite's own checkpoints would copy what is about to be removed into the room that is needed for it.
    fn without_checkpoints<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.0.with_connection(|db| {
            let usual = number(db, "wal_autocheckpoint")?;
            db.pragma_update(None, "wal_autocheckpoint", 0)?;
            let result = work(db);
            db.pragma_update(None, "wal_autocheckpoint", usual)?;
            result
        })
    }
}

/// False if there was no room for it.
fn fits(result: Result<(), StoreError>) -> Result<bool, StoreError> {
    result.map(|()| true).or_else(|error| if error.may_be_full() { Ok(false) } else { Err(error) })
}

fn number(db: &Connection, pragma: &str) -> rusqlite::Result<i64> {
    db.pragma_query_value(None, pragma, |row| row.get(0))
}
