//! Reads the journal of one run back, and checks that it is what was written.

use preflow_core::coordinator::journal::TimedEntry;
use preflow_core::inspect::{Parts, StoredEntry};
use preflow_core::types::RunId;
use rusqlite::Connection;

use super::chunks;
use super::database::time;
use super::error::StoreError;
use super::writer::Row;

pub(super) fn entries(
    db: &Connection,
    run: i64,
    id: &RunId,
) -> Result<Vec<StoredEntry>, StoreError> {
    let mut select =
        db.prepare("SELECT time, json, parts, sum FROM entries WHERE run = ? ORDER BY number")?;
    let rows = (0..).zip(select.query_map([run], |row| row.try_into())?);
    let read = |(number, columns): (i64, rusqlite::Result<(_, _, _, i64)>)| {
        let (time, json, parts, sum) = columns?;
        // The number is counted here and not read, so the sum also shows an entry that is missing.
        let row = Row { number, time, json, parts };
        let stored = if row.sum() == sum { decode(db, run, row)? } else { None };
        stored.ok_or_else(|| {
            StoreError::Damaged(format!("entry {number} of run {id} is not as it was written"))
        })
    };
    rows.map(read).collect()
}

fn decode(db: &Connection, run: i64, row: Row) -> Result<Option<StoredEntry>, StoreError> {
    let parts: Option<Parts> = row.parts.and_then(|parts| serde_json::from_str(&parts).ok());
    let (json, whole) = match (row.json, parts) {
        (None, Some(parts)) => (chunks::join(db, run, &parts)?, None),
        other => other,
    };
    let entry = json.and_then(|json| parse(&json).ok());
    Ok(entry.map(|entry| StoredEntry { timed: TimedEntry { time: time(row.time), entry }, whole }))
}

/// A value may be as deep as serde_json's limit, and its entry adds a few levels to that.
fn parse<T: serde::de::DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let mut from = serde_json::Deserializer::from_str(json);
    from.disable_recursion_limit();
    T::deserialize(&mut from)
}
