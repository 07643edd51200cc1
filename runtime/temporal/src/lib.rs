#![doc = include_str!("../README.md")]

mod catalog;
#[cfg(feature = "cli")]
pub mod cli;
mod client;
mod heartbeat;
mod server;
mod wire;
mod worker;
mod workflow;

/// The client that [`Temporal::new`] takes.
#[doc(no_inline)]
pub use temporalio_client::Client;

pub use crate::client::{Resume, Temporal};
pub use crate::server::Server;
pub use crate::worker::Worker;
