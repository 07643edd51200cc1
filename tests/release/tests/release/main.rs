//! Holds this version to what release 0.1.0 built, stored and read. See the crate's README.
//!
//! The release ran only on Unix, and its files name such paths.
#![cfg(unix)]

mod compare;
mod config;
mod fixtures;
mod library;
mod overrides;
mod own_runs;
mod recordings;
mod relocate;
mod shipped_runs;
mod stored;
mod versions;
mod words;
