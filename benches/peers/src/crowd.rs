//! The memory of a process that has 10,000 runs under way, at the moment when all their agents are asked at once.

use std::process::Command;

use anyhow::Result;
use preflow::agent::{Agent, Error, Reply, Request, Session};
use tokio::sync::Barrier;

use crate::flows::review::{AGENTS, Inputs, PROGRAM};
use crate::report::{self, Target};
use crate::{Bench, measure};

const RUNS: usize = 10_000;

/// The argument that makes this program the process that is measured.
pub const CHILD: &str = "--crowd";

pub const REPORT: &str =
    r#"{"status": "done", "summary": "Sound.", "value": {"passed": true, "remarks": []}}"#;

pub fn measure(_: &Bench) -> Result<()> {
    let peak = measure::process_peak(Command::new(std::env::current_exe()?).arg(CHILD))?;
    report::row(
        "10,000 runs of 12 tasks at once: the process's peak",
        "40,000 agent calls open, no event read",
        peak / 1e6,
        " MB",
        Target::AtMost(300.0),
    );
    Ok(())
}

/// Answers nobody until everybody has asked.
struct Patient(Barrier);

impl Agent for Patient {
    async fn reply(&self, _: &Request, _: &mut Session) -> Result<Reply, Error> {
        self.0.wait().await;
        Ok(Reply::text(REPORT))
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let agent = std::sync::Arc::new(Patient(Barrier::new(RUNS * AGENTS)));
    bench.spawn(async move {
        let mut runs = Vec::new();
        for number in 0..RUNS {
            let inputs = Inputs::new(format!("Change {number}"));
            runs.push(PROGRAM.run(inputs).agent(agent.clone()).start().await?);
        }
        for run in runs {
            assert!(run.finish().await?.design.passed);
        }
        Ok(())
    })
}
