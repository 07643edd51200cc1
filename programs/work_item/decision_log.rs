//! The log of every decision, approval and rejection: a line of JSON each, in the repository's git
//! folder, where no commit can reach it. A later run takes a change up from its last decision.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context as _;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Change, ChangeReceipt, Context, Verdict, Worktree, branch};
use crate::git::Git;

/// The `evaluator` of a run that was given no policy.
pub(super) const NO_POLICY: &str = "built-in default";

#[derive(Clone, Copy)]
pub(super) enum Event<'a> {
    Decided(&'a Change),
    Approved,
    Rejected,
}

/// A decision, as it is read back. Release 0.1.0 wrote no `change`, `gate` or `base_branch`.
#[derive(Deserialize)]
pub(super) struct Decided {
    commit: String,
    evaluator: String,
    change_receipt: Option<ChangeReceipt>,
    change: Option<Change>,
    pub(super) gate: Option<String>,
    pub(super) base_branch: Option<String>,
}

impl Decided {
    pub(super) fn policy(&self) -> Option<&str> {
        Some(&*self.evaluator).filter(|&name| name != NO_POLICY)
    }

    pub(super) fn into_report(self) -> Change {
        self.change.unwrap_or(Change { receipt: self.change_receipt, ..Change::EMPTY })
    }
}

/// The time in ISO 8601, to the second.
pub(super) fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

pub(super) async fn append(
    cx: &Context,
    tree: &Worktree,
    event: Event<'_>,
    verdict: &Verdict,
) -> anyhow::Result<()> {
    let mut entry = json!(verdict);
    entry["event"] = json!(match event {
        Event::Decided(_) => "decided",
        Event::Approved => "approved",
        Event::Rejected => "rejected",
    });
    entry["run"] = json!(cx.run_id().to_string());
    entry["key"] = json!(cx.inputs().key);
    entry["branch"] = json!(tree.branch);
    if let Event::Decided(change) = event {
        entry["change"] = json!(change);
        entry["gate"] = json!(cx.inputs().gate);
        entry["base_branch"] = json!(tree.base_branch);
    } else {
        entry["timestamp"] = json!(now());
    }
    let path = path(&tree.git(cx)).await?;
    append_once(&path, &entry)
        .with_context(|| format!("cannot write the decision log {}", path.display()))
}

/// The last decision on this branch. One on a removed branch of the same name does not count.
pub(super) async fn last_decision(git: &Git<'_>, branch: &str) -> anyhow::Result<Option<Decided>> {
    let path = path(git).await?;
    let log = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read the decision log {}", path.display()))?,
    };
    let (reflog, tip) = (branch::reflog(git, branch).await?, branch::tip(git, branch).await?);
    let has_been_at =
        |commit: &String| reflog.iter().map(|(at, _)| at).chain(&tip).any(|at| at == commit);
    let ours = entries(&log).filter(|it| it["event"] == "decided" && it["branch"] == branch);
    Ok(ours.flat_map(Decided::deserialize).rfind(|decided| has_been_at(&decided.commit)))
}

async fn path(git: &Git<'_>) -> anyhow::Result<PathBuf> {
    let folder = git.run(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).await?;
    Ok(Path::new(&folder).join("preflow/decisions.jsonl"))
}

fn entries(log: &[u8]) -> impl DoubleEndedIterator<Item = Value> {
    log.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice)
}

/// A task that is killed after it has written its entry runs again, and must not write a second.
fn append_once(path: &Path, entry: &Value) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let mut log = Vec::new();
    file.read_to_end(&mut log)?;

    let is_same = |old: Value| {
        ["event", "run", "commit", "decision", "reason", "change"]
            .iter()
            .all(|f| old[f] == entry[f])
    };
    if entries(&log).any(is_same) {
        return Ok(());
    }
    // A crash may have cut the last line short.
    let start = if log.is_empty() || log.ends_with(b"\n") { "" } else { "\n" };
    file.write_all(format!("{start}{entry}\n").as_bytes())?;
    file.sync_data()
}
