//! The operating system and the network. Nothing here knows of flows.

#[cfg(feature = "http")]
pub mod http;
pub mod links;
pub mod platform;
#[cfg(feature = "process")]
pub mod process;
pub mod text;
