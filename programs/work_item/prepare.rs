//! Gives the change its branch and worktree: new ones, or those that the item already has.
//!
//! Whatever would keep the change from being published is found here, before an agent is paid for it.

use std::path::Path;

use anyhow::{Context as _, ensure};

use super::earlier::{self, Traces};
use super::worktree::{self, NO_HOOKS};
use super::{Checkout, Context, Kind, Worktree, branch, origin, repository, submodules};
use crate::git::Git;

const NO_BASE: &str = "the item's branch and its base share no history";

pub(super) async fn prepare(cx: &Context, checkout: &Checkout) -> anyhow::Result<Worktree> {
    ensure!(
        cx.inputs().kind == Kind::Implement || cx.inputs().comments.is_none(),
        "no agent would read the `comments`; use `kind=implement` with the flag `publish`"
    );
    let top = repository::top_folder(cx, checkout).await?;
    let git = Git::new(&top, cx.run_id()).with(NO_HOOKS);
    let branch = repository::branch(cx);
    let base = repository::base_commit(cx, &git).await?;
    let path = folder(cx, &git, &branch).await?;
    let traces = earlier::find(cx, &git, &branch).await?;

    let (base_commit, is_new) = claim_branch(cx, &git, &branch, &path, base, &traces).await?;
    worktree::add(cx, &git, &path, &branch).await?;
    let base_branch = traces.aim(cx, &git).await?;
    let mut tree =
        Worktree { path, branch, base_commit, base_branch, empty_submodules: None, earlier: None };

    if !is_new {
        take_up(cx, &mut tree, traces).await?;
    }
    if earlier::will_publish(cx) {
        let tip = tree.git(cx).run(&["rev-parse", "HEAD"]).await?;
        origin::try_push(&git, &tip, &tree.branch).await.context("cannot publish")?;
    }
    let empty = submodules::fill(cx, Path::new(&top), Path::new(&tree.path), is_new).await?;
    tree.empty_submodules = (!empty.is_empty()).then_some(empty);
    ensure!(
        cx.inputs().kind != Kind::Publish || tree.is_clean(cx).await?,
        "{} has changes that are not committed; commit or discard them",
        tree.path
    );
    cx.progress(format!("working in {}, on the branch {}", tree.path, tree.branch));
    Ok(tree)
}

/// The worktree that the branch has, or the place for one.
async fn folder(cx: &Context, git: &Git<'_>, branch: &str) -> anyhow::Result<String> {
    let top = git.dir();
    if let Some(path) = worktree::of_branch(git, branch).await? {
        ensure!(
            Path::new(&path) != top && Path::new(&path).join(".git").is_file(),
            "the branch {branch} is checked out in {path}, which is only ever read; switch to another"
        );
        return Ok(path);
    }
    let path = repository::path_text(&worktree::location(cx, top)?)?;
    let inside = Path::new(&path).strip_prefix(top).is_ok_and(|rest| !rest.starts_with(".."));
    ensure!(
        !inside || git.ask(&["check-ignore", "--quiet", "--", &path]).await?.is_some(),
        "{path} is inside the checkout; set `worktrees` to a folder outside it, or one that git ignores"
    );
    Ok(path)
}

/// Creates the branch unless it is there. Returns the commit that the change starts from, and whether no
/// work has been done on it.
async fn claim_branch(
    cx: &Context,
    git: &Git<'_>,
    branch: &str,
    path: &str,
    base: Option<String>,
    traces: &Traces,
) -> anyhow::Result<(String, bool)> {
    let claimed = traces.claim.as_ref().map(|claim| claim.commit.clone());
    let start = match claimed.or(base) {
        Some(commit) => commit,
        None => git.run(&["rev-parse", "HEAD"]).await?,
    };
    let pushed = match &traces.pushed {
        Some(pushed) if !git.is_ancestor(pushed, &start).await? => Some(pushed),
        _ => None,
    };
    let is_untouched = traces.tip.as_ref().is_none_or(|tip| traces.is_own(cx) && *tip == start);
    let is_new = is_untouched && pushed.is_none();
    if is_new {
        let item = cx.inputs();
        ensure!(item.kind != Kind::Publish, "there is no branch {branch} to publish");
        ensure!(item.comments.is_none(), "there is no branch {branch} for the `comments` to be on");
    } else {
        traces.ensure_can_take_up(cx, branch)?;
    }
    // Half a worktree of this run's is made again, and any other folder is left alone.
    ensure!(
        traces.is_own(cx)
            || !Path::new(path).exists()
            || worktree::of_branch(git, branch).await?.is_some(),
        "{path} is in the way of the worktree; move it, or set `worktrees`"
    );
    if traces.tip.is_some() {
        return Ok((start, is_new));
    }
    let start = match pushed {
        Some(pushed) => branch::fork_point(git, pushed, &start, None).await?.context(NO_BASE)?,
        None => start,
    };
    branch::create(cx, git, branch, &start).await?;
    Ok((start, is_new))
}

/// Brings in what others have pushed, and notes where the work stands.
async fn take_up(cx: &Context, tree: &mut Worktree, traces: Traces) -> anyhow::Result<()> {
    let git = tree.git(cx);
    if let Some(pushed) = &traces.pushed {
        git.run(&["merge", "--quiet", "--ff-only", pushed]).await.with_context(|| {
            format!(
                "cannot bring in what {} has on {}; merge {pushed} in {}, and resume",
                origin::NAME,
                tree.branch,
                tree.path
            )
        })?;
    }
    let tip = git.run(&["rev-parse", "HEAD"]).await?;
    let base = traces.base_branch(cx, &git).await?;
    let start = branch::fork_point(&git, &tip, &tree.base_commit, base.as_deref()).await?;
    tree.base_commit = start.context(NO_BASE)?;
    tree.earlier = Some(traces.into_earlier(cx, tip));
    Ok(())
}
