//! Asks `langgraph_peer.py` how long LangGraph takes.

use std::process::Command;

use anyhow::Result;

use crate::{Bench, measure};

/// Seconds for one run of a graph: in memory, and with the SQLite checkpointer.
pub fn seconds(bench: &Bench, graph: &str) -> Result<[f64; 2]> {
    let scratch = bench.scratch()?;
    let mut python = Command::new(bench.root.join("target/peers/venv/bin/python"));
    python.arg(bench.root.join("benches/peers/langgraph_peer.py")).arg(graph).arg(scratch.path());
    Ok(serde_json::from_str(&measure::output(python.env_clear())?)?)
}
