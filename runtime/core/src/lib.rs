//! The rules of a preflow run, with no I/O, no clock and no async runtime.
//!
//! This crate is internal: use it through [`preflow`](https://docs.rs/preflow), which re-exports its
//! stable part. The rest may change in any release.
//!
//! Each module imports only from those before it: [`types`], [`flow`], [`schedule`], [`protocol`],
//! [`coordinator`], [`inspect`].

pub mod coordinator;
pub mod flow;
pub mod inspect;
pub mod protocol;
pub mod schedule;
pub mod types;
