//! Reads all that is known of a run, without owning it.

use std::time::SystemTime;

use fixedbitset::FixedBitSet;
use preflow_core::inspect::{Chunks, Parts, Record, RunReport};
use preflow_core::types::Error;
use serde_json::Value;

use super::error::StoreError;
use super::{Store, catalog, chunks, reader};

impl Store {
    /// All that is known of the run that [`Store::find`] finds, as `show RUN --json` prints it: each task with its
    /// attempts, requests, tool calls and replies. The run may be under way, in any process.
    ///
    /// # Errors
    ///
    /// Those of [`Store::find`], and [`Error::Store`] if the run is damaged.
    pub fn show(&self, run: &str) -> Result<Value, Error> {
        RunReport::new(self.record(run)?, SystemTime::now())?.to_json()
    }

    /// The run that [`Store::find`] finds, with its journal.
    #[doc(hidden)]
    pub fn record(&self, run: &str) -> Result<Record, Error> {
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
                    StoreError::Damaged(format!("a request of run {id} is not as it was written"))
                })?;
            }
            Ok((entries, Chunks(texts)))
        })?;
        Ok(Record { run, entries, chunks })
    }
}
