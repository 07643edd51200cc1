//! Stores a large text as chunks, each of them once per run.
//!
//! The cuts depend on the content around them and not on its position, so a value that thousands of
//! requests quote falls into the same chunks in each, wherever it stands.

use std::collections::HashMap;

use fastcdc::v2020::FastCDC;
use preflow_core::inspect::Parts;
use rusqlite::{Connection, OptionalExtension};

use super::error::StoreError;

/// The least, usual and most bytes of a chunk. Small ones waste little around what differs.
const SIZES: (usize, usize, usize) = (128, 512, 4096);

type Hash = [u8; 16];

/// The text of these parts, or `None` if a chunk is missing or not as it was written.
pub(super) fn join(db: &Connection, run: i64, parts: &Parts) -> Result<Option<String>, StoreError> {
    let mut text = String::new();
    for number in parts.ranges().flatten() {
        let Some(chunk) = read(db, run, number)? else { return Ok(None) };
        text.push_str(&chunk);
    }
    Ok(Some(text))
}

/// One chunk, unless it is missing or not as it was written.
pub(super) fn read(db: &Connection, run: i64, number: u32) -> Result<Option<String>, StoreError> {
    let mut select =
        db.prepare_cached("SELECT hash, text FROM chunks WHERE run = ? AND number = ?")?;
    let chunk: Option<(Hash, String)> =
        select.query_row((run, number), |row| row.try_into()).optional()?;
    Ok(chunk.filter(|(stored, text)| *stored == hash(text)).map(|(_, text)| text))
}

/// The chunks that one run has.
#[derive(Default)]
pub(super) struct Index {
    numbers: HashMap<Hash, u32>,
    next: u32,
    unwritten: Vec<(u32, Hash, String)>,
}

impl Index {
    pub(super) fn load(db: &Connection, run: i64) -> Result<Self, StoreError> {
        let mut select = db.prepare("SELECT hash, number FROM chunks WHERE run = ?")?;
        let numbers: HashMap<Hash, u32> =
            select.query_map([run], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let next = numbers.values().max().map_or(0, |last| last.saturating_add(1));
        Ok(Self { numbers, next, unwritten: Vec::new() })
    }

    /// Splits a text. Its new chunks wait for [`Index::write`].
    pub(super) fn split(&mut self, text: &str) -> Parts {
        let (least, usual, most) = SIZES;
        let numbers = FastCDC::new(text.as_bytes(), least, usual, most).map(|cut| {
            let [start, end] =
                [cut.offset, cut.offset + cut.length].map(|at| text.floor_char_boundary(at));
            self.number(&text[start..end])
        });
        Parts::new(&numbers.collect::<Vec<_>>())
    }

    fn number(&mut self, chunk: &str) -> u32 {
        *self.numbers.entry(hash(chunk)).or_insert_with_key(|&hash| {
            self.unwritten.push((self.next, hash, chunk.to_owned()));
            self.next += 1;
            self.next - 1
        })
    }

    pub(super) fn unwritten_bytes(&self) -> usize {
        self.unwritten.iter().map(|(.., text)| text.len()).sum()
    }

    pub(super) fn write(&self, db: &Connection, run: i64) -> Result<(), StoreError> {
        for (number, hash, text) in &self.unwritten {
            let mut insert = db.prepare_cached("INSERT INTO chunks VALUES (?, ?, ?, ?)")?;
            insert.execute((run, number, hash, text))?;
        }
        Ok(())
    }

    /// Notes that what [`Index::write`] wrote has been committed.
    pub(super) fn mark_committed(&mut self) {
        self.unwritten.clear();
    }
}

fn hash(text: &str) -> Hash {
    let hash = blake3::hash(text.as_bytes());
    std::array::from_fn(|at| hash.as_bytes()[at])
}
