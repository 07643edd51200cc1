//! Appends to the journal of one run.

use preflow_core::coordinator::journal::{Entry, TimedEntry};
use preflow_core::types::{Error, RunId};
use rusqlite::Connection;

use super::chunks::Index;
use super::database::micros;
use super::error::StoreError;
use super::lock::Lock;
use super::{Store, catalog, reserve};
use crate::store::Journal;

/// The most bytes of an entry that is kept in its own row. SQLite gives a much longer row a whole page.
const MAX_INLINE_BYTES: usize = 768;

pub(super) struct Writer {
    store: Store,
    id: RunId,
    /// A new run has neither of these until its first entry.
    lock: Option<Lock>,
    run: Option<i64>,
    written: usize,
    chunks: Index,
}

/// An entry as its table holds it.
pub(super) struct Row {
    pub(super) number: i64,
    pub(super) time: i64,
    pub(super) json: Option<String>,
    pub(super) parts: Option<String>,
}

impl Row {
    /// SQLite notices a broken page, but not a changed byte within a value.
    pub(super) fn sum(&self) -> i64 {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.number.to_le_bytes()).update(&self.time.to_le_bytes());
        for text in [&self.json, &self.parts].into_iter().flatten() {
            hasher.update(text.as_bytes());
        }
        let hash = hasher.finalize();
        i64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
    }
}

impl Writer {
    pub(super) fn new(store: Store, id: RunId) -> Self {
        Self { store, id, lock: None, run: None, written: 0, chunks: Index::default() }
    }

    pub(super) fn resume(
        store: Store,
        id: RunId,
        lock: Lock,
        run: i64,
        written: usize,
        chunks: Index,
    ) -> Self {
        Self { store, id, lock: Some(lock), run: Some(run), written, chunks }
    }

    fn try_append(&mut self, entries: &[TimedEntry]) -> Result<(), Error> {
        if self.lock.is_none() {
            self.lock = Some(Lock::take(self.store.path(), &self.id)?);
        }
        // Before the transaction, so that other runs wait only for the writing.
        let rows = (self.written..).zip(entries).map(|(number, timed)| self.row(number, timed));
        let rows = rows.collect::<Result<Vec<_>, _>>();
        let rows = rows.map_err(|why| Error::Store(format!("the run cannot be stored: {why}")))?;
        reserve::adjust(self.store.path(), self.chunks.unwritten_bytes());
        self.run = Some(self.store.0.write(|db| self.write(db, entries, &rows))?);
        self.written += rows.len();
        self.chunks.mark_committed();
        Ok(())
    }

    fn row(
        &mut self,
        number: usize,
        TimedEntry { time, entry }: &TimedEntry,
    ) -> serde_json::Result<Row> {
        let (number, time) = (number as i64, micros(*time));
        let json = serde_json::to_string(entry)?;
        if json.len() <= MAX_INLINE_BYTES {
            return Ok(Row { number, time, json: Some(json), parts: None });
        }
        // Most readers have no use for the texts of a request, which joined may be gigabytes.
        let bare = match entry {
            Entry::Requested { task, .. } => {
                let (task, contract, brief) = (task.clone(), String::new(), String::new());
                Some(serde_json::to_string(&Entry::Requested { task, contract, brief })?)
            }
            _ => None,
        };
        let parts = serde_json::to_string(&self.chunks.split(&json))?;
        Ok(Row { number, time, json: bare, parts: Some(parts) })
    }

    fn write(
        &self,
        db: &Connection,
        entries: &[TimedEntry],
        rows: &[Row],
    ) -> Result<i64, StoreError> {
        let run = match (self.run, entries) {
            (Some(run), _) => run,
            (None, [TimedEntry { time, entry: Entry::Created(header) }, ..]) => {
                catalog::add(db, &self.id, header, *time)?
            }
            (None, _) => return Err(StoreError::Damaged(format!("run {} has no start", self.id))),
        };
        for timed in entries {
            match timed.entry {
                Entry::Opened(_) => catalog::open(db, run)?,
                Entry::Closed { status, .. } => catalog::close(db, run, status)?,
                _ => {}
            }
        }
        self.chunks.write(db, run)?;
        let mut insert = db.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)")?;
        for row in rows {
            insert.execute((run, row.number, row.time, &row.json, &row.parts, row.sum()))?;
        }
        Ok(run)
    }
}

impl Journal for Writer {
    fn append(&mut self, entries: &[TimedEntry]) -> Result<(), String> {
        self.try_append(entries).map_err(|error| error.to_string())
    }
}
