//! The change's own worktree: making it, and asking git what has happened in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};

use super::{Context, Worktree, repository};
use crate::git::Git;

/// Hooks stay off until the push. The gate is the check, and a hook may be a file that the change wrote.
pub(super) const NO_HOOKS: &str = "core.hooksPath=/dev/null";

/// Checks the branch out in `path`, unless it is there.
pub(super) async fn add(
    cx: &Context,
    git: &Git<'_>,
    path: &str,
    branch: &str,
) -> anyhow::Result<()> {
    // An attempt that was killed may have left half a worktree. Git writes the index last.
    let is_whole = Path::new(path).join(".git").is_file()
        && git_file(&Git::new(path, cx.run_id()), "index").await.is_ok_and(|index| index.exists());
    if !is_whole {
        git.ask(&["worktree", "remove", "--force", "--force", "--", path]).await?;
        git.run(&["worktree", "add", "--quiet", "--", path, branch]).await?;
    }
    Ok(())
}

/// The folder in which the branch is checked out, if that still exists.
pub(super) async fn of_branch(git: &Git<'_>, branch: &str) -> anyhow::Result<Option<String>> {
    let reference = format!("refs/heads/{branch}");
    let path = git.run(&["for-each-ref", "--format=%(worktreepath)", &reference]).await?;
    Ok(Path::new(&path).is_dir().then_some(path))
}

/// Outside the checkout, so that its tools and `git status` never see the worktree.
pub(super) fn location(cx: &Context, top: &Path) -> anyhow::Result<PathBuf> {
    let parent = match &cx.inputs().worktrees {
        Some(folder) => std::path::absolute(cx.dir().join(folder))?,
        None => top.with_added_extension("worktrees"),
    };
    Ok(parent.join(repository::item_name(cx)))
}

/// Where git keeps the file `name` for this worktree.
pub(super) async fn git_file(git: &Git<'_>, name: &str) -> anyhow::Result<PathBuf> {
    Ok(git.run(&["rev-parse", "--path-format=absolute", "--git-path", name]).await?.into())
}

impl Worktree {
    pub(super) fn git<'a>(&'a self, cx: &'a Context) -> Git<'a> {
        Git::new(&self.path, cx.run_id()).with(NO_HOOKS)
    }

    pub(super) async fn ensure_on_branch(&self, cx: &Context) -> anyhow::Result<()> {
        let head = self.git(cx).ask(&["symbolic-ref", "--quiet", "HEAD"]).await?;
        ensure!(
            head == Some(format!("refs/heads/{}", self.branch)),
            "{} is gone, or is no longer on the branch {}",
            self.path,
            self.branch,
        );
        Ok(())
    }

    /// The id of a git tree that holds the files as they are now, tracked or not.
    pub(super) async fn snapshot(&self, cx: &Context) -> anyhow::Result<String> {
        self.ensure_on_branch(cx).await?;
        let git = self.git(cx);
        git.run(&["add", "--all"]).await?;
        git.run(&["write-tree"]).await
    }

    /// Commits what the last [`Self::snapshot`] found uncommitted, and returns the branch's commit.
    pub(super) async fn commit(&self, cx: &Context, message: &str) -> anyhow::Result<String> {
        let mut git = self.git(cx);
        if git.run(&["write-tree"]).await? != git.run(&["rev-parse", "HEAD^{tree}"]).await? {
            if git.ask(&["var", "GIT_COMMITTER_IDENT"]).await?.is_none() {
                git = git.with("user.name=preflow").with("user.email=preflow@localhost");
            }
            git.run(&["commit", "--quiet", "--cleanup=whitespace", "--message", message]).await?;
        }
        git.commit("HEAD").await?.context("the branch has no commit")
    }

    /// Whether all that is in the worktree is committed.
    pub(super) async fn is_clean(&self, cx: &Context) -> anyhow::Result<bool> {
        Ok(self.snapshot(cx).await? == self.git(cx).run(&["rev-parse", "HEAD^{tree}"]).await?)
    }

    /// Whether the worktree holds exactly `commit`, and nothing besides.
    pub(super) async fn is_at(&self, cx: &Context, commit: &str) -> anyhow::Result<bool> {
        Ok(self.is_clean(cx).await? && self.git(cx).run(&["rev-parse", "HEAD"]).await? == commit)
    }

    /// Every path that differs between the base and `commit`, or that any commit between them
    /// touches: a secret that a later commit deletes would still be pushed. A merge touches what
    /// differs from all its parents, so that merging the base in adds nothing.
    pub(super) async fn touched_paths(
        &self,
        cx: &Context,
        commit: &str,
    ) -> anyhow::Result<Vec<String>> {
        // Without renames, a moved file shows as both of its paths.
        const NAMES: &[&str] = &["--name-only", "-z", "--no-renames", "--ignore-submodules=none"];
        let git = self.git(cx).with("core.useReplaceRefs=false");
        let range = format!("{}..{commit}", self.base_commit);
        let overall = [&["diff-tree", "-r"], NAMES, &[&self.base_commit, commit, "--"]].concat();
        let each =
            [&["log", "--format=", "--root", "--diff-merges=combined"], NAMES, &[&range, "--"]]
                .concat();
        let mut paths = BTreeSet::from_iter(git.paths(&overall).await?);
        paths.extend(git.paths(&each).await?);
        Ok(Vec::from_iter(paths))
    }
}
