//! Programs for the tests of the command line.

pub mod echo;
pub mod survey;
pub mod switches;
