//! Holds this version to what each release built, stored and read. See the crate's README.
//!
//! The fixtures were made on Unix, and name such paths.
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
mod v0_1_1;
mod versions;
mod words;
