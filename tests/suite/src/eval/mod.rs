//! Programs for the tests of `eval`.

pub mod board;
pub mod triage;
pub mod zoo;
