//! The log of every decision and approval: a line of JSON each, in the repository's git folder,
//! where no commit can reach it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Context as _;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Context, Verdict, Worktree};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    Decided,
    Approved,
}

/// The time in ISO 8601, to the second.
pub(super) fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

pub(super) async fn append(
    cx: &Context,
    tree: &Worktree,
    event: Event,
    verdict: &Verdict,
) -> anyhow::Result<()> {
    let git_folder =
        tree.git(cx).run(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).await?;
    let folder = Path::new(&git_folder).join("preflow");
    let path = folder.join("decisions.jsonl");

    let mut entry = json!(verdict);
    entry["event"] = json!(event);
    entry["run"] = json!(cx.run_id().to_string());
    entry["key"] = json!(cx.inputs().key);
    entry["branch"] = json!(tree.branch);
    if let Event::Approved = event {
        entry["timestamp"] = json!(now());
    }
    fs::create_dir_all(&folder)
        .and_then(|()| append_once(&path, &entry))
        .with_context(|| format!("cannot write the decision log {}", path.display()))
}

/// A task that is killed after it has written its entry runs again, and must not write a second.
fn append_once(path: &Path, entry: &Value) -> io::Result<()> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let mut log = Vec::new();
    file.read_to_end(&mut log)?;

    let is_same = |old: Value| {
        ["event", "run", "commit", "decision", "reason"].iter().all(|f| old[f] == entry[f])
    };
    if log.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice).any(is_same) {
        return Ok(());
    }
    // A crash may have cut the last line short.
    let start = if log.is_empty() || log.ends_with(b"\n") { "" } else { "\n" };
    file.write_all(format!("{start}{entry}\n").as_bytes())?;
    file.sync_data()
}
