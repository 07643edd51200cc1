//! The command line, end to end.

mod ask;
mod bad_input;
mod calls;
mod config;
mod describe;
mod form;
mod graph;
mod new;
mod page;
mod resume;
mod routes;
mod run;
mod terminal;
mod tools;
mod values;

const BINARY: &str = env!("CARGO_BIN_EXE_preflow-suite");
