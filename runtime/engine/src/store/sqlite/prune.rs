//! Removes runs, and gives their space back. On a full disk it has only the reserve to work in, and each
//! page that changes takes room in the log first. So a run goes from the list at once, and its rows in steps.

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

/// How many rows or pages one step takes, at first and at most.
const FIRST_STEP: i64 = 256;
const MAX_STEP: i64 = 16_384;

const IS_REMOVED: &str = "run NOT IN (SELECT number FROM runs)";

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
        let unfinished = format!("SELECT EXISTS (SELECT 1 FROM entries WHERE {IS_REMOVED})");
        if unwanted.is_empty()
            && !self.0.read(|db| Ok(db.query_row(&unfinished, [], |row| row.get::<_, bool>(0))?))?
        {
            return Ok(Vec::new());
        }
        reserve::release(self.path());
        let prune = || {
            let mut removed = Vec::new();
            for batch in unwanted.chunks(BATCH) {
                removed.extend(self.remove(batch)?);
            }
            // The entries go last, since they show that a prune is unfinished.
            self.delete_rows("chunks")?;
            self.delete_rows("entries")?;
            self.shrink().map(|()| removed)
        };
        prune().map_err(|error| error.at(self.path()))
    }

    /// Takes runs off the list, and leaves their rows in the other tables. No number is ever used again.
    fn remove(&self, runs: &[Row]) -> Result<Vec<StoredRun>, StoreError> {
        let delete = |db: &Connection| {
            // The turn has moved on if the run was resumed after it was picked.
            let mut delete = db.prepare_cached("DELETE FROM runs WHERE id = ? AND turn = ?")?;
            let mut removed = Vec::new();
            for (run, turn) in runs.iter().filter(|(run, _)| !Lock::is_held(self.path(), &run.id)) {
                if delete.execute((run.id.as_str(), turn))? > 0 {
                    removed.push(run.clone());
                }
            }
            Ok(removed)
        };
        let removed = self.0.with_connection(|db| {
            checkpoint(db)?;
            db.pragma_update(None, "foreign_keys", false)?;
            let removed = transact(db, TransactionBehavior::Immediate, delete);
            db.pragma_update(None, "foreign_keys", true)?;
            removed
        })?;
        removed.iter().for_each(|run| Lock::tidy(self.path(), &run.id));
        Ok(removed)
    }

    fn delete_rows(&self, table: &str) -> Result<(), StoreError> {
        let delete = format!(
            "DELETE FROM {table} WHERE (run, number) IN (
                 SELECT run, number FROM {table} WHERE run >= ? AND {IS_REMOVED} ORDER BY run LIMIT ?
             ) RETURNING run"
        );
        let mut from = 0_i64;
        self.in_steps(|db, rows| {
            let runs = transact(db, TransactionBehavior::Immediate, |db| {
                let mut delete = db.prepare_cached(&delete)?;
                let runs = delete.query_map((from, rows), |row| row.get(0))?;
                Ok(runs.collect::<Result<Vec<i64>, _>>()?)
            })?;
            Ok(runs.into_iter().max().inspect(|&last| from = last).is_some())
        })
    }

    /// Gives the free pages back to the file system.
    fn shrink(&self) -> Result<(), StoreError> {
        self.in_steps(|db, pages| {
            // Each row of the answer frees one page.
            let mut has_freed = false;
            db.pragma(None, "incremental_vacuum", pages, |_| {
                has_freed = true;
                Ok(())
            })?;
            Ok(has_freed)
        })
    }

    /// Repeats `step` until it finds nothing to do, with a size that grows with the room.
    fn in_steps(
        &self,
        mut step: impl FnMut(&mut Connection, i64) -> Result<bool, StoreError>,
    ) -> Result<(), StoreError> {
        let mut size = FIRST_STEP;
        loop {
            match self.0.with_connection(|db| checkpoint(db).and_then(|()| step(db, size))) {
                Ok(true) => size = (size * 2).min(MAX_STEP),
                Ok(false) => return Ok(()),
                Err(error) if error.may_be_full() && size > 1 => size /= 2,
                Err(error) => return Err(error),
            }
        }
    }
}

/// Moves the log into the file, so that its room can be used again.
fn checkpoint(db: &Connection) -> Result<(), StoreError> {
    Ok(db.pragma(None, "wal_checkpoint", "PASSIVE", |_| Ok(()))?)
}
