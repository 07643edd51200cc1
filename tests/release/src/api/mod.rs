//! Names each documented item with its types, so that a lost path or a changed signature fails to
//! compile. Nothing calls these functions.

pub mod agents;
pub mod impls;
pub mod processes;
pub mod results;
pub mod runs;
