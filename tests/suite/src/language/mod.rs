//! Programs that between them use the whole of the `flow!` language.

pub mod changelog;
pub mod pipeline;
pub mod tickets;
