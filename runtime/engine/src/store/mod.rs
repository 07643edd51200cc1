//! Where the journal of a run is kept.

#[cfg(feature = "sqlite")]
mod sqlite;

use preflow_core::coordinator::journal::TimedEntry;

#[cfg(feature = "sqlite")]
pub use self::sqlite::Store;

/// Where one run's entries go. Whoever holds it owns the run, until it is dropped.
pub trait Journal: Send {
    /// Writes all the entries or none, and returns once they would survive a crash. It may block.
    fn append(&mut self, entries: &[TimedEntry]) -> Result<(), String>;
}
