//! Reads all that is known of a run, without owning it.

use fixedbitset::FixedBitSet;

use super::chunks::{self, Parts};
use super::fault::Fault;
use super::reader::{self, Stored};
use super::{Store, StoredRun, catalog};
use crate::Error;
use crate::journal::Entry;

/// A run's journal, as it was at one moment.
pub(crate) struct Record {
    pub(crate) run: StoredRun,
    pub(crate) entries: Vec<Stored>,
    pub(crate) chunks: Chunks,
}

#[cfg(all(feature = "cli", feature = "remote"))]
impl Record {
    /// A journal that comes from elsewhere, with each entry in one piece.
    pub(crate) fn whole(run: StoredRun, entries: Vec<crate::journal::Timed>) -> Self {
        let entries = entries.into_iter().map(|timed| Stored { timed, whole: None }).collect();
        Self { run, entries, chunks: Chunks(Vec::new()) }
    }
}

/// The chunks of a run's large requests, by their numbers. Those of its other entries are left empty.
#[derive(serde::Serialize)]
pub(crate) struct Chunks(Vec<String>);

impl Chunks {
    /// The contract and the brief of a large request.
    pub(crate) fn request(&self, parts: &Parts) -> Option<(String, String)> {
        let chunks =
            parts.ranges().flatten().map(|number| Some(self.0.get(number as usize)?.as_str()));
        match serde_json::from_str(&chunks.collect::<Option<String>>()?) {
            Ok(Entry::Requested { contract, brief, .. }) => Some((contract, brief)),
            _ => None,
        }
    }
}

impl Store {
    /// The run that [`Store::find`] finds, with its journal.
    pub(crate) fn record(&self, run: &str) -> Result<Record, Error> {
        let run = self.find(run)?;
        let id = &run.id;
        let (entries, chunks) = self.0.read(|db| {
            let number = catalog::number(db, id)?;
            let entries = reader::entries(db, number, id)?;
            let mut needed = FixedBitSet::new();
            for range in entries.iter().flat_map(|entry| &entry.whole).flat_map(Parts::ranges) {
                needed.grow(range.end as usize);
                needed.insert_range(range.start as usize..range.end as usize);
            }
            let mut texts = vec![String::new(); needed.len()];
            for chunk in needed.ones() {
                texts[chunk] = chunks::read(db, number, chunk as u32)?.ok_or_else(|| {
                    Fault::Damaged(format!("a request of run {id} is not as it was written"))
                })?;
            }
            Ok((entries, Chunks(texts)))
        })?;
        Ok(Record { run, entries, chunks })
    }
}
