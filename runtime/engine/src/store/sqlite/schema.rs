//! The tables, and the way from each older format to the present one.

use std::cmp::Ordering;

use rusqlite::{Connection, TransactionBehavior};

use super::error::StoreError;

/// Step `n` takes a store from format `n` to the next, and an empty file has format 0. A step that has
/// been released is never edited. A new kind of journal entry needs a step too, if only an empty one,
/// so that older releases refuse the store instead of stumbling over the entry.
pub(super) const STEPS: &[&str] = &[
    TABLES,
    // Calls, calls of tools, taint, typed answers, attachments, and a run's sandbox among its options.
    "",
];

const TABLES: &str = "
    CREATE TABLE runs (
        number  INTEGER PRIMARY KEY AUTOINCREMENT,
        id      TEXT NOT NULL UNIQUE,
        program TEXT NOT NULL,
        dir     TEXT,
        started INTEGER NOT NULL,        -- microseconds since 1970, like every time here
        turn    INTEGER NOT NULL UNIQUE, -- rises with each start or resume of any run
        status  TEXT                     -- null from a start or resume until it stops in good order
    ) STRICT;

    CREATE TABLE entries (
        run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        number INTEGER NOT NULL,
        time   INTEGER NOT NULL,
        json   TEXT, -- a small entry, or a large request without its texts
        parts  TEXT, -- the chunks that make up the JSON of a large entry
        sum    INTEGER NOT NULL,
        PRIMARY KEY (run, number)
    ) STRICT, WITHOUT ROWID;

    CREATE TABLE chunks (
        run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        number INTEGER NOT NULL,
        hash   BLOB NOT NULL,
        text   TEXT NOT NULL,
        PRIMARY KEY (run, number)
    ) STRICT;
";

/// The format that this release writes.
pub(super) const FORMAT: usize = STEPS.len();

/// Marks the file as a store: `pflw`.
const APPLICATION: i32 = i32::from_be_bytes(*b"pflw");

/// Whether a file has the tables of the present format. One that is only behind by empty steps is read as it is,
/// and so stays open to its own release until this one writes to it.
pub(super) fn has_present_tables(db: &Connection) -> Result<bool, StoreError> {
    Ok(steps_left(db, STEPS)?.iter().all(|step| step.is_empty()))
}

/// The steps that a file still has to take. It changes nothing.
fn steps_left<'a>(db: &Connection, steps: &'a [&'a str]) -> Result<&'a [&'a str], StoreError> {
    let (application, format, tables): (i32, i64, i64) = db.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    if application != APPLICATION && (application, format, tables) != (0, 0, 0) {
        return Err(StoreError::Foreign);
    }
    usize::try_from(format)
        .ok()
        .and_then(|taken| steps.get(taken..))
        .ok_or(StoreError::Newer(format))
}

/// Takes all the steps that are left, or none.
pub(super) fn migrate(db: &mut Connection, steps: &[&str]) -> Result<(), StoreError> {
    let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Asked under the write lock, since another process may have been quicker.
    for step in steps_left(&db, steps)? {
        db.execute_batch(step)?;
    }
    db.pragma_update(None, "application_id", APPLICATION)?;
    db.pragma_update(None, "user_version", steps.len() as i64)?;
    Ok(db.commit()?)
}

/// Refuses a file that a newer release has migrated since it was opened. Before a write, it takes the empty steps.
pub(super) fn check_format(db: &Connection, will_write: bool) -> Result<(), StoreError> {
    let format: i64 = db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
    match format.cmp(&(FORMAT as i64)) {
        Ordering::Greater => Err(StoreError::Newer(format)),
        Ordering::Less if will_write => {
            Ok(db.pragma_update(None, "user_version", FORMAT as i64)?)
        }
        _ => Ok(()),
    }
}
