//! Collects the change to review, so that a reviewer needs no tool but reading.

use anyhow::Context as _;

use super::{Checkout, Context, Diff, branch, repository, worktree};
use crate::git::Git;

const MAX_PATCH_BYTES: usize = 200 << 10;

/// The item's own branch if it has one, and otherwise what is in the checkout.
pub(super) async fn collect(cx: &Context, checkout: &Checkout) -> anyhow::Result<Diff> {
    let top = repository::top_folder(cx, checkout).await?;
    let git = Git::new(&top, cx.run_id());
    let base = repository::base_commit(cx, &git).await?;
    let branch = repository::branch(cx);
    let head = git.run(&["rev-parse", "HEAD"]).await?;

    match branch::tip(&git, &branch).await? {
        Some(tip) if git.run(&["branch", "--show-current"]).await? != branch => {
            let claim = branch::claim(&git, &branch).await?;
            let start = fork_point(&git, base.as_ref().unwrap_or(&head), &tip).await?;
            // A branch that was made from another has that one's commits, which are no part of the change.
            let start = match claim.filter(|_| base.is_none()) {
                Some(claim) if fork_point(&git, &claim.commit, &start).await? == start => {
                    fork_point(&git, &claim.commit, &tip).await?
                }
                _ => start,
            };
            let subject = format!("the branch {branch}");
            match worktree::of_branch(&git, &branch).await? {
                Some(worktree) => compare(cx, worktree, &subject, &start, None).await,
                None => compare(cx, top.clone(), &subject, &start, Some(&tip)).await,
            }
        }
        _ => {
            let base = base.or(git.commit("refs/remotes/origin/HEAD").await?);
            let start = fork_point(&git, base.as_ref().unwrap_or(&head), &head).await?;
            compare(cx, top.clone(), "the checkout", &start, None).await
        }
    }
}

async fn fork_point(git: &Git<'_>, base: &str, tip: &str) -> anyhow::Result<String> {
    git.ask(&["merge-base", base, tip]).await?.context("the change and its base share no history")
}

/// Compares the commit `start` with the commit `end`, or failing that with the files in `folder`.
async fn compare(
    cx: &Context,
    folder: String,
    subject: &str,
    start: &str,
    end: Option<&str>,
) -> anyhow::Result<Diff> {
    // Otherwise `git diff` rewrites the index, and the user's checkout is only to be read.
    let git = Git::new(&folder, cx.run_id()).with("diff.autoRefreshIndex=false");
    let diff =
        [&["diff", "--no-color", "--no-ext-diff", "--no-textconv", start], end.as_slice()].concat();
    let mut patch = git.run(&[&diff[..], &["--"]].concat()).await?;
    let cut_short = patch.len() > MAX_PATCH_BYTES;
    patch.truncate(patch.floor_char_boundary(MAX_PATCH_BYTES));

    // Unlike `--name-only`, this leaves out a file whose time has changed and whose text has not.
    let counts =
        git.paths(&[&diff[..], &["--numstat", "--no-renames", "-z", "--"]].concat()).await?;
    let files =
        counts.iter().filter_map(|line| line.splitn(3, '\t').nth(2)).map(String::from).collect();
    let untracked_files = match end {
        None => git.paths(&["ls-files", "--others", "--exclude-standard", "-z"]).await?,
        Some(_) => Vec::new(),
    };
    let compares = format!("{subject} with the commit {start}");
    Ok(Diff {
        folder,
        compares,
        checked_out: end.is_none(),
        files,
        untracked_files,
        patch,
        cut_short,
    })
}
