//! Runs the quality gate in the worktree.

use anyhow::{Context as _, ensure};
use preflow::process;

use super::{Check, Context, Kind, Worktree};
use crate::git;

/// Of each of the command's two outputs. Test runners put their summary last.
const MAX_KEPT_BYTES: usize = 16 << 10;

/// Of a failure, to the person who watches the run.
const MAX_SHOWN_LINES: usize = 10;

pub(super) async fn run(cx: &Context, tree: &Worktree) -> anyhow::Result<Check> {
    let Some(gate) = &cx.inputs().gate else {
        let (status, snapshot) = ("there is no gate".to_owned(), tree.snapshot(cx).await?);
        return Ok(Check { passed: true, status, output: String::new(), snapshot });
    };

    let mut command = process::shell(gate);
    command.current_dir(&tree.path).env("NO_COLOR", "1");
    git::forget_location(&mut command);
    let ended = process::output(command, cx.run_id(), MAX_KEPT_BYTES)
        .await
        .with_context(|| format!("cannot start the gate in {}", tree.path))?;

    let passed = ended.status.success();
    let output = [ended.stdout, ended.stderr].map(|bytes| readable(&bytes)).concat();
    if !passed {
        let lines: Vec<&str> = output.lines().collect();
        lines[lines.len().saturating_sub(MAX_SHOWN_LINES)..]
            .iter()
            .for_each(|&line| cx.progress(line));
        let failure = format!("the gate did not pass ({})", ended.status);
        // There is no agent to mend it, so another round would end the same way.
        ensure!(cx.inputs().kind != Kind::Publish, failure);
        cx.progress(failure);
    }
    Ok(Check {
        passed,
        status: ended.status.to_string(),
        output,
        snapshot: tree.snapshot(cx).await?,
    })
}

fn readable(kept: &[u8]) -> String {
    let text = String::from_utf8_lossy(kept);
    let cut = if kept.len() == MAX_KEPT_BYTES { "[earlier output left out]\n" } else { "" };
    if text.trim().is_empty() { String::new() } else { format!("{cut}{}\n", text.trim_end()) }
}
