//! The command line, end to end.

#[path = "../harness/mod.rs"]
mod harness;

mod bad_input;
mod config;
mod describe;
mod graph;
mod new;
mod page;
mod resume;
mod run;
mod terminal;
mod tutorial;
mod values;
