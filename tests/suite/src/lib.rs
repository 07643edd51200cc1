//! Programs that exist to be tested.

pub mod language;
