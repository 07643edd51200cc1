#![doc = include_str!("../README.md")]

mod activities;
mod catalog;
#[cfg(feature = "cli")]
pub mod cli;
mod client;
mod server;
mod wire;
mod worker;
mod workflow;

pub use crate::client::{Resume, Temporal};
pub use crate::server::Server;
pub use crate::worker::Worker;
