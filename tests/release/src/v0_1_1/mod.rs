//! Programs that use what release 0.1.1 added to the language.

pub mod fact_check;
pub mod patch;
pub mod repair;
pub mod research;
