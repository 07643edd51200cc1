//! The list of runs: adding to it, looking a run up, and removing runs.

use std::path::PathBuf;
use std::time::SystemTime;

use rusqlite::{Connection, OptionalExtension};
use serde::{Serialize, Serializer};

use super::Store;
use super::database::{micros, time};
use super::fault::Fault;
use super::lock::Lock;
use crate::event::rfc3339;
use crate::journal::Header;
use crate::{Error, RunId, Status, wording};

/// How many runs are removed in one write, so that a prune holds no other run up for long.
const PRUNED_AT_ONCE: usize = 100;

/// A run in a [`Store`]. As JSON, it is an item of `runs --json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StoredRun {
    /// Its id.
    #[serde(rename = "run")]
    pub id: RunId,
    /// Its program's name.
    pub program: String,
    /// What it came to, or `None` while a process has it under way. A run whose process died is
    /// [`Status::Interrupted`].
    #[serde(serialize_with = "status_or_running")]
    pub status: Option<Status>,
    /// The folder that it works in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<PathBuf>,
    /// When it was first started.
    #[serde(serialize_with = "rfc3339")]
    pub started: SystemTime,
    /// When it last recorded anything.
    #[serde(serialize_with = "rfc3339")]
    pub updated: SystemTime,
    #[serde(skip)]
    turn: i64,
}

impl StoredRun {
    /// A run that something other than a store keeps.
    #[cfg(feature = "remote")]
    #[doc(hidden)]
    pub fn elsewhere(
        id: RunId,
        program: String,
        status: Option<Status>,
        dir: Option<PathBuf>,
        started: SystemTime,
        updated: SystemTime,
    ) -> Self {
        Self { id, program, status, dir, started, updated, turn: 0 }
    }

    /// The one run that a person meant by `name`, among those that it could name.
    pub(crate) fn only(mut found: Vec<Self>, name: &str) -> Result<Self, Error> {
        let prefix = name.trim().to_ascii_lowercase();
        match &found[..] {
            [] => Err(Error::UnknownRun { run: wording::shorten(name, 80) }),
            [first, _, ..] if first.id.as_str() != prefix => {
                let ids = wording::list(found.iter().map(|run| &run.id));
                Err(Error::Invalid(format!("`{prefix}` is the start of several runs: {ids}")))
            }
            _ => Ok(found.swap_remove(0)),
        }
    }
}

fn status_or_running<S: Serializer>(status: &Option<Status>, to: S) -> Result<S::Ok, S::Error> {
    match status {
        Some(status) => status.serialize(to),
        None => to.serialize_str("running"),
    }
}

impl Store {
    /// Every run. The one that was last started or resumed comes first.
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the store cannot be read.
    pub fn runs(&self) -> Result<Vec<StoredRun>, Error> {
        let runs = self.0.read(|db| select(db, "ORDER BY turn DESC", []))?;
        runs.into_iter().map(|run| self.with_owner(run)).collect()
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
        self.with_owner(StoredRun::only(found, run)?)
    }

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
    pub fn prune(&self, unwanted: impl FnMut(&StoredRun) -> bool) -> Result<Vec<StoredRun>, Error> {
        let unwanted: Vec<_> = self.runs()?.into_iter().filter(unwanted).collect();
        let mut removed = Vec::new();
        for runs in unwanted.chunks(PRUNED_AT_ONCE) {
            self.0.write(|db| {
                // The turn has moved on if the run was resumed after it was picked.
                let mut delete = db.prepare_cached("DELETE FROM runs WHERE id = ? AND turn = ?")?;
                for run in runs.iter().filter(|run| !Lock::is_held(self.path(), &run.id)) {
                    if delete.execute((run.id.as_str(), run.turn))? > 0 {
                        removed.push(run.clone());
                    }
                }
                Ok(())
            })?;
        }
        removed.iter().for_each(|run| Lock::tidy(self.path(), &run.id));
        if !removed.is_empty() {
            self.0.shrink()?;
        }
        Ok(removed)
    }

    /// Tells a run that is under way from one whose process died.
    fn with_owner(&self, run: StoredRun) -> Result<StoredRun, Error> {
        if run.status.is_some() || Lock::is_held(self.path(), &run.id) {
            return Ok(run);
        }
        // Its owner may have stopped in good order since the row was read.
        let run =
            self.0.read(|db| select(db, "WHERE id = ?", [run.id.as_str()]))?.pop().unwrap_or(run);
        Ok(StoredRun { status: run.status.or(Some(Status::Interrupted)), ..run })
    }
}

fn select(
    db: &Connection,
    which: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<StoredRun>, Fault> {
    type Columns = (String, String, Option<String>, Option<String>, i64, Option<i64>, i64);
    let mut select = db.prepare_cached(&format!(
        "SELECT id, program, status, dir, started,
             (SELECT time FROM entries WHERE run = runs.number ORDER BY number DESC LIMIT 1), turn
         FROM runs {which}"
    ))?;
    let run = |columns: rusqlite::Result<Columns>| {
        let (id, program, status, dir, started, updated, turn) = columns?;
        let damaged = || Fault::Damaged(format!("the row of run {id:?} is not as it was written"));
        let status = status.map(|status| serde_json::from_value(status.into())).transpose();
        Ok(StoredRun {
            id: id.parse().map_err(|_| damaged())?,
            program,
            status: status.map_err(|_| damaged())?,
            dir: dir.map(PathBuf::from),
            started: time(started),
            updated: time(updated.unwrap_or(started)),
            turn,
        })
    };
    select.query_map(parameters, |row| row.try_into())?.map(run).collect()
}

/// The number that stands for a run in the other tables.
pub(super) fn number(db: &Connection, id: &RunId) -> Result<i64, Fault> {
    let mut select = db.prepare_cached("SELECT number FROM runs WHERE id = ?")?;
    let number = select.query_row([id.as_str()], |row| row.get(0)).optional()?;
    number.ok_or_else(|| Fault::Refused(Error::UnknownRun { run: id.to_string() }))
}

const NEXT_TURN: &str = "(SELECT coalesce(max(turn), 0) + 1 FROM runs)";

pub(super) fn add(
    db: &Connection,
    id: &RunId,
    header: &Header,
    started: SystemTime,
) -> Result<i64, Fault> {
    let insert = format!(
        "INSERT INTO runs (id, program, dir, started, turn) VALUES (?, ?, ?, ?, {NEXT_TURN})"
    );
    let dir = header.dir.as_deref().map(|dir| dir.to_string_lossy());
    Ok(db.prepare_cached(&insert)?.insert((id.as_str(), &header.program, dir, micros(started)))?)
}

pub(super) fn open(db: &Connection, run: i64) -> Result<(), Fault> {
    let update = format!("UPDATE runs SET status = NULL, turn = {NEXT_TURN} WHERE number = ?");
    db.prepare_cached(&update)?.execute([run])?;
    Ok(())
}

pub(super) fn close(db: &Connection, run: i64, status: Status) -> Result<(), Fault> {
    let mut update = db.prepare_cached("UPDATE runs SET status = ? WHERE number = ?")?;
    update.execute((status.to_string(), run))?;
    Ok(())
}
