//! A user's crate, written against release 0.1.0 with its documented API alone, and a module for each later release.
//!
//! This source is frozen. If it stops building, the change that stopped it breaks users' crates too.

pub mod api;
pub mod memo;
pub mod own_agent;
pub mod shapes;
pub mod survey;
pub mod v0_1_1;
pub mod words;
