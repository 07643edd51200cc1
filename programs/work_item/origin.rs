//! The remote that a change is pushed to.

use std::path::Path;

use anyhow::Context as _;

use super::repository;
use crate::git::Git;

pub(super) const NAME: &str = "origin";

/// Where pushes go.
pub(super) async fn url(git: &Git<'_>) -> anyhow::Result<String> {
    let url = git.ask(&["remote", "get-url", "--push", NAME]).await?;
    url.with_context(|| format!("the repository has no remote called `{NAME}`"))
}

/// Whether the branch is known to have been pushed. It does not ask the remote.
pub(super) async fn has_had(git: &Git<'_>, branch: &str) -> anyhow::Result<bool> {
    Ok(git.commit(&tracking(NAME, branch)).await?.is_some())
}

/// Fetches the branch from where it is pushed to, and returns its commit if it is there.
pub(super) async fn fetch_pushed(git: &Git<'_>, branch: &str) -> anyhow::Result<Option<String>> {
    let url = url(git).await?;
    let from = if git.run(&["remote", "get-url", NAME]).await? == url { NAME } else { &url };
    fetch(git, from, NAME, branch).await
}

/// Fetches a branch from `source` into the tracking branches of `remote`.
pub(super) async fn fetch(
    git: &Git<'_>,
    source: &str,
    remote: &str,
    branch: &str,
) -> anyhow::Result<Option<String>> {
    let (theirs, ours) = (format!("refs/heads/{branch}"), tracking(remote, branch));
    if git.run(&["ls-remote", "--", source, &theirs]).await?.is_empty() {
        return Ok(None);
    }
    let options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
    let refspec = format!("+{theirs}:{ours}");
    git.run(&[&["fetch"], &options[..], &["--", source, &refspec]].concat()).await?;
    git.commit(&ours).await
}

/// Fails as a push would for want of the right to make it, and sends nothing.
pub(super) async fn try_push(git: &Git<'_>, commit: &str, branch: &str) -> anyhow::Result<()> {
    let refspec = format!("{commit}:refs/heads/{branch}");
    git.run(&["push", "--dry-run", "--no-verify", "--no-follow-tags", NAME, &refspec]).await?;
    Ok(())
}

/// Pushes from the worktree, never by force. `checkout` is at the top of the user's own copy.
pub(super) async fn push(
    checkout: &Git<'_>,
    worktree: &Git<'_>,
    commit: &str,
    branch: &str,
) -> anyhow::Result<()> {
    // A remote may be a path relative to the checkout, which from the worktree leads somewhere else.
    let url = url(checkout).await?;
    let folder = checkout.dir().join(&url);
    let is_beside = Path::new(&url).is_relative() && folder.exists();
    let to = if is_beside { repository::path_text(&folder)? } else { NAME.to_owned() };
    let refspec = format!("{commit}:refs/heads/{branch}");
    worktree.run(&["push", "--no-follow-tags", &to, &refspec]).await?;
    checkout.run(&["update-ref", &tracking(NAME, branch), commit]).await?;
    Ok(())
}

fn tracking(remote: &str, branch: &str) -> String {
    format!("refs/remotes/{remote}/{branch}")
}
