//! Programs for the tests of what a request holds, and the figures that the benchmark prints of them.

pub mod dossier;
pub mod ordered;
pub mod sizes;
pub mod triage;
