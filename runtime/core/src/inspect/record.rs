//! A run as it is read from a store. Large requests stay in chunks, since joined they may not fit in memory.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::StoredRun;
use crate::coordinator::journal::{Entry, TimedEntry};

/// A run's journal, as it was at one moment.
pub struct Record {
    /// The run.
    pub run: StoredRun,
    /// Its entries, in order.
    pub entries: Vec<StoredEntry>,
    /// The chunks of its large requests.
    pub chunks: Chunks,
}

impl Record {
    /// A journal with each entry in one piece.
    pub fn whole(run: StoredRun, entries: Vec<TimedEntry>) -> Self {
        let entries = entries.into_iter().map(|timed| StoredEntry { timed, whole: None }).collect();
        Self { run, entries, chunks: Chunks(Vec::new()) }
    }
}

/// An entry that has been read.
pub struct StoredEntry {
    /// The entry.
    pub timed: TimedEntry,
    /// For a large request, whose texts are left empty: where the whole entry is.
    pub whole: Option<Parts>,
}

/// The chunks of a run's large requests, by their numbers. Those of its other entries are left empty.
#[derive(Serialize)]
pub struct Chunks(pub Vec<String>);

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

/// The chunks of one text. They are numbered as they are first seen, so a text that was seen before is
/// one range, however long it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts(Vec<ChunkRange>);

/// The first of some consecutive chunks, how many they are, and how often they are repeated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ChunkRange(u32, u32, u32);

impl Parts {
    /// The text that these chunks make up.
    pub fn new(numbers: &[u32]) -> Self {
        let rising = numbers.chunk_by(|a, b| a + 1 == *b);
        let ranges: Vec<_> = rising.map(|range| (range[0], range.len() as u32)).collect();
        let repeated_range =
            |same: &[(u32, u32)]| ChunkRange(same[0].0, same[0].1, same.len() as u32);
        Self(ranges.chunk_by(PartialEq::eq).map(repeated_range).collect())
    }

    /// The numbers of its chunks, in order.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let repeated = |&ChunkRange(first, count, times)| {
            std::iter::repeat_n(first..first.saturating_add(count), times as usize)
        };
        self.0.iter().flat_map(repeated)
    }
}
