//! Pushes the change, and opens and comments on its pull request through `gh`.
//!
//! A resumed run may repeat any step, so each first asks whether it has been done.

use std::io;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context as _, ensure};
use serde::Deserialize;

use super::{Change, Checkout, Context, Verdict, Worktree, decision, repository, worktree};
use crate::git::{self, Git};
use crate::markdown;

const REMOTE: &str = "origin";
const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// GitHub refuses a body of more than 65,536 characters.
const MAX_BODY_CHARS: usize = 65_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    url: String,
    state: String,
    head_ref_oid: String,
    is_cross_repository: bool,
}

/// Finds out before any work is done that it could not be published.
pub(super) async fn check_tools(cx: &Context, git: &Git<'_>) -> anyhow::Result<()> {
    let remote = git.ask(&["remote", "get-url", REMOTE]).await?;
    ensure!(remote.is_some(), "cannot publish: the repository has no remote called `{REMOTE}`");
    run_gh(cx, cx.dir(), &["--version"])
        .await
        .context("cannot publish: `gh`, the GitHub command line, does not start")?;
    Ok(())
}

/// Where to push. A remote may be a path relative to the checkout, which from the worktree leads
/// somewhere else.
async fn destination(cx: &Context, checkout: &Checkout) -> anyhow::Result<String> {
    let top = repository::top_folder(cx, checkout).await?;
    let url = Git::new(&top, cx.run_id()).run(&["remote", "get-url", "--push", REMOTE]).await?;
    let folder = Path::new(&top).join(&url);
    if Path::new(&url).is_relative() && folder.exists() {
        repository::path_text(&folder)
    } else {
        Ok(REMOTE.to_owned())
    }
}

/// Returns the pull request's URL.
pub(super) async fn open_pull_request(
    cx: &Context,
    checkout: &Checkout,
    tree: &Worktree,
    change: &Change,
    verdict: &Verdict,
) -> anyhow::Result<String> {
    decision::ensure_unmoved(cx, tree, verdict).await?;
    let remote = destination(cx, checkout).await?;
    let refspec = format!("{}:refs/heads/{}", verdict.commit, tree.branch);
    // The hooks are on for this: Git LFS uploads its files from one.
    Git::new(&tree.path, cx.run_id()).run(&["push", "--no-follow-tags", &remote, &refspec]).await?;
    if let Some(url) = find_pull_request(cx, tree, &verdict.commit).await? {
        return Ok(url);
    }

    let (title, body) =
        (decision::subject(cx, change), body_file(cx, tree, &description(cx, change)).await?);
    let mut args =
        vec!["pr", "create", "--head", &tree.branch, "--title", &title, "--body-file", &body];
    args.extend(tree.base_branch.iter().flat_map(|base| ["--base", base]));
    let printed = gh(cx, tree, &args).await?;
    let url = printed.lines().rfind(|line| line.starts_with("http"));
    url.map(String::from).with_context(|| format!("`gh pr create` printed no URL: {printed:?}"))
}

pub(super) async fn post_receipt(
    cx: &Context,
    tree: &Worktree,
    verdict: &Verdict,
    receipt: &str,
    url: &str,
) -> anyhow::Result<()> {
    let mark = format!("preflow receipt {} {}", cx.run_id(), verdict.commit);
    if !gh(cx, tree, &["pr", "view", url, "--json", "comments"]).await?.contains(&mark) {
        let body = body_file(cx, tree, &format!("<!-- {mark} -->\n{receipt}")).await?;
        gh(cx, tree, &["pr", "comment", url, "--body-file", &body]).await?;
    }
    Ok(())
}

/// The branch's open pull request, or one of this very commit that has been closed or merged since.
async fn find_pull_request(
    cx: &Context,
    tree: &Worktree,
    commit: &str,
) -> anyhow::Result<Option<String>> {
    let fields = "url,state,headRefOid,isCrossRepository";
    let args = ["pr", "list", "--head", &tree.branch, "--state", "all", "--json", fields];
    let listed: Vec<PullRequest> = serde_json::from_str(&gh(cx, tree, &args).await?)
        .context("cannot understand what `gh pr list` printed")?;
    // Anyone can open a pull request from a fork, under any branch name.
    let mut ours = listed.into_iter().filter(|found| !found.is_cross_repository);
    Ok(ours
        .find(|found| found.state == "OPEN" || found.head_ref_oid == commit)
        .map(|found| found.url))
}

fn description(cx: &Context, change: &Change) -> String {
    let item = cx.inputs();
    let parts = [
        Some(markdown::text(&format!("Work item {}: {}", item.key, item.title))),
        change.description.clone(),
        change.testing.as_ref().map(|testing| format!("## Testing\n\n{testing}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// A body goes through a file, since an argument has a limit on its length.
async fn body_file(cx: &Context, tree: &Worktree, body: &str) -> anyhow::Result<String> {
    let path = worktree::git_file(&tree.git(cx), "PREFLOW_BODY.md").await?;
    std::fs::write(&path, body.chars().take(MAX_BODY_CHARS).collect::<String>())
        .with_context(|| format!("cannot write {}", path.display()))?;
    repository::path_text(&path)
}

async fn gh(cx: &Context, tree: &Worktree, args: &[&str]) -> anyhow::Result<String> {
    let output = run_gh(cx, tree.path.as_ref(), args).await.context("cannot start `gh`")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`gh {}` failed: {}", args[..2].join(" "), complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

async fn run_gh(cx: &Context, dir: &Path, args: &[&str]) -> io::Result<Output> {
    let mut command = Command::new("gh");
    command.args(args).current_dir(dir).env("GH_PROMPT_DISABLED", "1");
    // Either would put colour codes into the JSON.
    command.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE");
    git::forget_location(&mut command);
    preflow::process::output(command, cx.run_id(), MAX_OUTPUT_BYTES).await
}
