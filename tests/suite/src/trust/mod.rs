//! Programs that are isolated or guarded.

pub mod exam;
pub mod inbox;
pub mod lookup;
pub mod patch;
pub mod relay;
pub mod ticket;
