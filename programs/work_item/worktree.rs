//! The change's own branch and worktree: making them, and asking git what has happened in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail, ensure};

use super::{Checkout, Context, Worktree, publish, repository};
use crate::git::Git;

/// Hooks stay off until the push. The gate is the check, and a hook may be a file that the change wrote.
const NO_HOOKS: &str = "core.hooksPath=/dev/null";

const CLAIM: &str = "preflow run ";

pub(super) async fn prepare(cx: &Context, checkout: &Checkout) -> anyhow::Result<Worktree> {
    let top = repository::top_folder(cx, checkout).await?;
    let git = Git::new(&top, cx.run_id()).with(NO_HOOKS);
    if cx.flags().publish {
        publish::check_tools(cx, &git).await?;
    }
    let branch = repository::branch(cx);
    let path = repository::path_text(&location(cx, Path::new(&top))?)?;
    let inside = Path::new(&path).strip_prefix(&top).is_ok_and(|rest| !rest.starts_with(".."));
    ensure!(
        !inside || git.ask(&["check-ignore", "--quiet", "--", &path]).await?.is_some(),
        "{path} is inside the checkout; set `worktrees` to a folder outside it, or one that git ignores"
    );
    let base_commit = claim_branch(cx, &git, &branch, &path).await?;

    // An attempt that was killed may have left half a worktree. Git writes the index last.
    let is_whole = Path::new(&path).join(".git").is_file()
        && git_file(&Git::new(&path, cx.run_id()), "index").await.is_ok_and(|index| index.exists());
    if !is_whole {
        git.ask(&["worktree", "remove", "--force", "--force", "--", &path]).await?;
        git.run(&["worktree", "add", "--quiet", "--", &path, &branch]).await?;
    }
    cx.progress(format!("working in {path}, on the branch {branch}"));
    Ok(Worktree { path, branch, base_commit, base_branch: base_branch(cx, &git).await? })
}

/// Outside the checkout, so that its tools and `git status` never see the worktree.
pub(super) fn location(cx: &Context, top: &Path) -> anyhow::Result<PathBuf> {
    let parent = match &cx.inputs().worktrees {
        Some(folder) => std::path::absolute(cx.dir().join(folder))?,
        None => top.with_added_extension("worktrees"),
    };
    Ok(parent.join(repository::item_name(cx)))
}

/// Creates the branch, and returns the commit that it starts from. The branch's first reflog entry
/// names this run, so that a resumed run knows its own branch from anyone else's.
async fn claim_branch(
    cx: &Context,
    git: &Git<'_>,
    branch: &str,
    path: &str,
) -> anyhow::Result<String> {
    let reference = format!("refs/heads/{branch}");
    let claim = format!("{CLAIM}{}", cx.run_id());
    if git.commit(&reference).await?.is_some() {
        return match claim_on(git, branch).await? {
            Some((commit, message)) if message == claim => Ok(commit),
            _ => bail!(
                "the branch {branch} already exists; resume the run that made it, use another \
                 `key`, or remove it with `git worktree remove` and `git branch -D`"
            ),
        };
    }
    ensure!(
        !Path::new(path).exists(),
        "{path} is in the way of the worktree; move it, or set `worktrees`"
    );
    let base = match repository::base_commit(cx, git).await? {
        Some(commit) => commit,
        None => git.run(&["rev-parse", "HEAD"]).await?,
    };
    git.run(&["update-ref", "--create-reflog", "-m", &claim, &reference, &base, ""]).await?;
    Ok(base)
}

/// The commit at which a run made this branch, and the message that names the run.
pub(super) async fn claim_on(
    git: &Git<'_>,
    branch: &str,
) -> anyhow::Result<Option<(String, String)>> {
    let reference = format!("refs/heads/{branch}");
    let log = git.run(&["log", "--walk-reflogs", "--format=%H %gs", &reference, "--"]).await?;
    let first = log.lines().last().and_then(|entry| entry.split_once(' '));
    let claim = first.filter(|(_, message)| message.starts_with(CLAIM));
    Ok(claim.map(|(commit, message)| (commit.to_owned(), message.to_owned())))
}

/// The name, on the remote, of the branch that the change starts from.
async fn base_branch(cx: &Context, git: &Git<'_>) -> anyhow::Result<Option<String>> {
    let base = cx.inputs().base.as_deref().unwrap_or("HEAD");
    let full = git
        .ask(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", base])
        .await?;
    Ok(full.and_then(|full| {
        let name = full.strip_prefix("refs/heads/").or(full.strip_prefix("refs/remotes/origin/"));
        name.map(String::from)
    }))
}

/// Where git keeps the file `name` for this worktree.
pub(super) async fn git_file(git: &Git<'_>, name: &str) -> anyhow::Result<PathBuf> {
    Ok(git.run(&["rev-parse", "--path-format=absolute", "--git-path", name]).await?.into())
}

impl Worktree {
    pub(super) fn git<'a>(&'a self, cx: &'a Context) -> Git<'a> {
        Git::new(&self.path, cx.run_id()).with(NO_HOOKS)
    }

    /// The id of a git tree that holds the files as they are now, tracked or not.
    pub(super) async fn snapshot(&self, cx: &Context) -> anyhow::Result<String> {
        let git = self.git(cx);
        let head = git.ask(&["symbolic-ref", "--quiet", "HEAD"]).await?;
        ensure!(
            head == Some(format!("refs/heads/{}", self.branch)),
            "{} is gone, or is no longer on the branch {}",
            self.path,
            self.branch,
        );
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

    /// Whether the worktree holds exactly `commit`, and nothing besides.
    pub(super) async fn is_at(&self, cx: &Context, commit: &str) -> anyhow::Result<bool> {
        let git = self.git(cx);
        Ok(self.snapshot(cx).await? == git.run(&["rev-parse", "HEAD^{tree}"]).await?
            && git.run(&["rev-parse", "HEAD"]).await? == commit)
    }

    /// Every path that differs between the base and `commit`, or that any commit between them
    /// touches: a secret that a later commit deletes would still be pushed.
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
            [&["log", "--format=", "--root", "--diff-merges=separate"], NAMES, &[&range, "--"]]
                .concat();
        let mut paths = BTreeSet::from_iter(git.paths(&overall).await?);
        paths.extend(git.paths(&each).await?);
        Ok(Vec::from_iter(paths))
    }
}
