//! The item's branch. Its first reflog entry names the run that made it, so that a run knows its own
//! branch from another run's, and both from a person's.

use super::Context;
use crate::git::Git;

const CLAIM: &str = "preflow run ";

/// Which run made a branch, and at which commit.
pub(super) struct Claim {
    pub(super) run: String,
    pub(super) commit: String,
}

pub(super) async fn create(
    cx: &Context,
    git: &Git<'_>,
    branch: &str,
    commit: &str,
) -> anyhow::Result<()> {
    let (claim, reference) = (format!("{CLAIM}{}", cx.run_id()), reference(branch));
    git.run(&["update-ref", "--create-reflog", "-m", &claim, &reference, commit, ""]).await?;
    Ok(())
}

pub(super) async fn tip(git: &Git<'_>, branch: &str) -> anyhow::Result<Option<String>> {
    git.commit(&reference(branch)).await
}

pub(super) async fn claim(git: &Git<'_>, branch: &str) -> anyhow::Result<Option<Claim>> {
    let first = reflog(git, branch).await?.pop();
    Ok(first.and_then(|(commit, message)| {
        Some(Claim { run: message.strip_prefix(CLAIM)?.to_owned(), commit })
    }))
}

/// Each commit that the branch has been at, newest first, and what took it there.
pub(super) async fn reflog(git: &Git<'_>, branch: &str) -> anyhow::Result<Vec<(String, String)>> {
    let log =
        git.run(&["log", "--walk-reflogs", "--format=%H %gs", &reference(branch), "--"]).await?;
    let entries = log.lines().filter_map(|entry| entry.split_once(' '));
    Ok(entries.map(|(commit, message)| (commit.to_owned(), message.to_owned())).collect())
}

/// The name that the branch `revision` has on its remote, if it is a branch.
pub(super) async fn name_of(git: &Git<'_>, revision: &str) -> anyhow::Result<Option<String>> {
    let args = ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision];
    let full = git.ask(&args).await?.unwrap_or_default();
    let remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
    Ok(full.strip_prefix("refs/heads/").or_else(remote).map(String::from))
}

/// Where `tip` parts from the commit `known`, and from each copy of the branch `base`. That moves on
/// when the change is rebased or has its base merged in.
pub(super) async fn fork_point(
    git: &Git<'_>,
    tip: &str,
    known: &str,
    base: Option<&str>,
) -> anyhow::Result<Option<String>> {
    let mut copies = String::new();
    if let Some(base) = base {
        let patterns = [reference(base), format!("refs/remotes/*/{base}")];
        let list = ["for-each-ref", "--format=%(objectname)", &patterns[0], &patterns[1]];
        copies = git.run(&list).await?;
    }
    git.ask(&Vec::from_iter(["merge-base", tip, known].into_iter().chain(copies.lines()))).await
}

fn reference(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
