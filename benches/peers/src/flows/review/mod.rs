//! Twelve tasks, four of which are agents that work side by side.

use std::convert::Infallible;

preflow::flow! {
    program review;

    inputs { title: String }

    struct Change { files: Vec<String>, lines: u32 }
    struct Finding { passed: bool, remarks: Vec<String> }

    task fetch -> change: Change { run: fetch }
    task build { after: [fetch], run: super::nothing }
    task lint { after: [fetch], run: super::nothing }
    task test { after: [build], run: super::nothing }
    task design(change) -> design: Finding { after: [lint, test] }
    task safety(change) -> safety: Finding { after: [lint, test] }
    task speed(change) -> speed: Finding { after: [lint, test] }
    task wording(change) -> wording: Finding { after: [lint, test] }
    task tally { after: [design, safety, speed, wording], run: super::nothing }
    task label { after: [tally], run: super::nothing }
    task notify { after: [tally], run: super::nothing }
    task close { sink, run: super::nothing }
}

/// How many of its tasks are agents.
pub const AGENTS: usize = 4;

async fn fetch(_: &Context) -> Result<Change, Infallible> {
    Ok(Change { files: (0..5).map(|file| format!("src/part_{file}.rs")).collect(), lines: 240 })
}
