//! Programs for the tests of the command line.

pub mod echo;
pub mod essay;
pub mod gauges;
pub mod patience;
pub mod survey;
pub mod switches;
pub mod trip;
