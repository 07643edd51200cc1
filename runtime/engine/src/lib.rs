//! Runs preflow's flows on tokio, and stores them.
//!
//! This crate is internal: use it through [`preflow`](https://docs.rs/preflow), which re-exports its
//! stable part. The rest may change in any release.
//!
//! Each module imports only from those before it: [`sys`], [`agent`], [`store`], [`run`], and then
//! [`testing`], `telemetry` and `driver` side by side.

pub mod agent;
#[cfg(feature = "remote")]
pub mod driver;
pub mod run;
pub mod store;
pub mod sys;
#[cfg(feature = "otel")]
pub mod telemetry;
pub mod testing;
