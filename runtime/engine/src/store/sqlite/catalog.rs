//! The list of runs: adding to it, and looking a run up.

use std::path::PathBuf;
use std::time::SystemTime;

use preflow_core::coordinator::journal::Header;
use preflow_core::inspect::StoredRun;
use preflow_core::types::{Error, RunId, Status, error};
use rusqlite::{Connection, OptionalExtension};

use super::Store;
use super::database::{micros, time};
use super::error::StoreError;
use super::lock::Lock;

/// A run, and its place in the order of all starts and resumes.
pub(super) type Row = (StoredRun, i64);

impl Store {
    /// Every run. The one that was last started or resumed comes first.
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the store cannot be read.
    pub fn runs(&self) -> Result<Vec<StoredRun>, Error> {
        Ok(self.rows()?.into_iter().map(|(run, _)| run).collect())
    }

    pub(super) fn rows(&self) -> Result<Vec<Row>, Error> {
        let rows = self.0.read(|db| select(db, "ORDER BY turn DESC", []))?;
        rows.into_iter().map(|row| Ok(self.refresh(&row.0)?.unwrap_or(row))).collect()
    }

    /// The run that a person means by its id, by the start of its id, or by `last`.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRun`] if there is none, and [`Error::Invalid`] if several ids start that way.
    pub fn find(&self, run: &str) -> Result<StoredRun, Error> {
        let prefix = run.trim().to_ascii_lowercase();
        let found = self.0.read(|db| match prefix.as_str() {
            "" => Ok(Vec::new()),
            "last" => select(db, "ORDER BY turn DESC LIMIT 1", []),
            _ => select(db, "WHERE id BETWEEN ?1 AND ?1 || '~' ORDER BY id", [&prefix]),
        })?;
        let run = StoredRun::only(found.into_iter().map(|(run, _)| run).collect(), run)?;
        Ok(self.refresh(&run)?.map_or(run, |(run, _)| run))
    }

    /// A new row for a run that has no status and no owner: it has just stopped, or its process died.
    fn refresh(&self, run: &StoredRun) -> Result<Option<Row>, Error> {
        if run.status.is_some() || Lock::is_held(self.path(), &run.id) {
            return Ok(None);
        }
        let row = self.0.read(|db| select(db, "WHERE id = ?", [run.id.as_str()]))?.pop();
        // A run that has been pruned meanwhile has no turn, as turns count from 1.
        let (mut run, turn) = row.unwrap_or_else(|| (run.clone(), 0));
        run.status.get_or_insert(Status::Interrupted);
        Ok(Some((run, turn)))
    }
}

fn select(
    db: &Connection,
    which: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<Row>, StoreError> {
    type Columns = (String, String, Option<String>, Option<String>, i64, Option<i64>, i64);
    let mut select = db.prepare_cached(&format!(
        "SELECT id, program, status, dir, started,
             (SELECT time FROM entries WHERE run = runs.number ORDER BY number DESC LIMIT 1), turn
         FROM runs {which}"
    ))?;
    let run = |columns: rusqlite::Result<Columns>| {
        let (id, program, status, dir, started, updated, turn) = columns?;
        let damaged =
            || StoreError::Damaged(format!("the row of run {id:?} is not as it was written"));
        let status = status.map(|status| serde_json::from_value(status.into())).transpose();
        let run = StoredRun::new(
            id.parse().map_err(|_| damaged())?,
            program,
            status.map_err(|_| damaged())?,
            dir.map(PathBuf::from),
            time(started),
            time(updated.unwrap_or(started)),
        );
        Ok((run, turn))
    };
    select.query_map(parameters, |row| row.try_into())?.map(run).collect()
}

/// The number that stands for a run in the other tables.
pub(super) fn number(db: &Connection, id: &RunId) -> Result<i64, StoreError> {
    let mut select = db.prepare_cached("SELECT number FROM runs WHERE id = ?")?;
    let number = select.query_row([id.as_str()], |row| row.get(0)).optional()?;
    number.ok_or_else(|| StoreError::Refused(error::unknown_run(id)))
}

const NEXT_TURN: &str = "(SELECT coalesce(max(turn), 0) + 1 FROM runs)";

pub(super) fn add(
    db: &Connection,
    id: &RunId,
    header: &Header,
    started: SystemTime,
) -> Result<i64, StoreError> {
    let insert = format!(
        "INSERT INTO runs (id, program, dir, started, turn) VALUES (?, ?, ?, ?, {NEXT_TURN})"
    );
    let dir = header.dir.as_deref().map(|dir| dir.to_string_lossy());
    Ok(db.prepare_cached(&insert)?.insert((id.as_str(), &header.program, dir, micros(started)))?)
}

pub(super) fn open(db: &Connection, run: i64) -> Result<(), StoreError> {
    let update = format!("UPDATE runs SET status = NULL, turn = {NEXT_TURN} WHERE number = ?");
    db.prepare_cached(&update)?.execute([run])?;
    Ok(())
}

pub(super) fn close(db: &Connection, run: i64, status: Status) -> Result<(), StoreError> {
    let mut update = db.prepare_cached("UPDATE runs SET status = ? WHERE number = ?")?;
    update.execute((status.to_string(), run))?;
    Ok(())
}
