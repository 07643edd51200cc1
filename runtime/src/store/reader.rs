//! Reads the journal of one run back, and checks that it is what was written.

use rusqlite::Connection;

use super::chunks::Parts;
use super::database::time;
use super::fault::Fault;
use super::writer::Row;
use crate::RunId;
use crate::journal::Timed;

/// An entry that has been read.
pub(crate) struct Stored {
    pub(crate) timed: Timed,
    /// For a large request, whose texts are left empty: where the whole entry is.
    pub(crate) whole: Option<Parts>,
}

pub(super) fn entries(db: &Connection, run: i64, id: &RunId) -> Result<Vec<Stored>, Fault> {
    let mut select =
        db.prepare("SELECT time, json, parts, sum FROM entries WHERE run = ? ORDER BY number")?;
    let rows = (0..).zip(select.query_map([run], |row| row.try_into())?);
    let read = |(number, columns): (i64, rusqlite::Result<(_, _, _, i64)>)| {
        let (time, json, parts, sum) = columns?;
        // The number is counted here and not read, so the sum also shows an entry that is missing.
        let row = Row { number, time, json, parts };
        let stored = if row.sum() == sum { decode(db, run, row)? } else { None };
        stored.ok_or_else(|| {
            Fault::Damaged(format!("entry {number} of run {id} is not as it was written"))
        })
    };
    rows.map(read).collect()
}

fn decode(db: &Connection, run: i64, row: Row) -> Result<Option<Stored>, Fault> {
    let parts: Option<Parts> = row.parts.and_then(|parts| serde_json::from_str(&parts).ok());
    let (json, whole) = match (row.json, parts) {
        (None, Some(parts)) => (parts.join(db, run)?, None),
        other => other,
    };
    let entry = json.and_then(|json| parse(&json).ok());
    Ok(entry.map(|entry| Stored { timed: Timed { time: time(row.time), entry }, whole }))
}

/// A value may be as deep as serde_json's limit, and its entry adds a few levels to that.
fn parse<T: serde::de::DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let mut from = serde_json::Deserializer::from_str(json);
    from.disable_recursion_limit();
    T::deserialize(&mut from)
}
