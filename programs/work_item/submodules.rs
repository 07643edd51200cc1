//! Fills a worktree's submodules, which git leaves empty, and finds work in them that would be lost.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, bail};

use super::worktree::NO_HOOKS;
use super::{Context, Worktree};
use crate::git::Git;

/// Checks out each submodule of `worktree`, at any depth, and returns those that stay empty.
///
/// One that `checkout` has is cloned from there, which needs no network and finds commits that were never
/// pushed. With `is_new` there is no work to lose, so what a killed attempt left is overwritten.
pub(super) async fn fill(
    cx: &Context,
    checkout: &Path,
    worktree: &Path,
    is_new: bool,
) -> anyhow::Result<Vec<String>> {
    let (mut pending, mut empty) = (vec![String::new()], Vec::new());
    while let Some(prefix) = pending.pop() {
        let parent = worktree.join(&prefix);
        let git = Git::new(&parent, cx.run_id()).with(NO_HOOKS);
        for (name, path) in declared(&git).await? {
            // Only a submodule has a config of its own to note this in. The user's checkout shares the worktree's.
            if !prefix.is_empty() {
                git.run(&["submodule", "--quiet", "init", "--", &literal(&path)]).await?;
            }
            let from_top = format!("{prefix}{path}");
            let own_copy = checkout.join(&from_top);
            let own_copy = own_copy.join(".git").exists().then(|| Git::new(&own_copy, cx.run_id()));
            let folder = parent.join(&path);
            let holds_no_work =
                is_new || fs::read_dir(&folder).is_ok_and(|mut it| it.next().is_none());
            match update(&git, &name, &path, own_copy.as_ref(), is_new).await {
                Ok(()) if folder.join(".git").exists() => pending.push(from_top + "/"),
                Ok(()) => empty.push(from_top),
                // The item may not need it. A clone at another commit would be committed as a change.
                Err(error) if holds_no_work => {
                    if folder.exists() {
                        fs::remove_dir_all(&folder)?;
                    }
                    fs::create_dir(&folder)?;
                    cx.progress(format!("the submodule {from_top} stays empty: {error:#}"));
                    empty.push(from_top);
                }
                Err(error) => {
                    return Err(error.context(format!("cannot update the submodule {from_top}")));
                }
            }
        }
    }
    Ok(empty)
}

/// The name and the path of each submodule that both `.gitmodules` and the index have.
async fn declared(git: &Git<'_>) -> anyhow::Result<Vec<(String, String)>> {
    let args = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let Some(entries) = git.ask(&args).await? else { return Ok(Vec::new()) };
    let index = git.paths(&["ls-files", "--stage", "-z"]).await?;
    let links = index.iter().filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t'));
    let links = Vec::from_iter(links.map(|(_, path)| path));
    let declared = entries.split('\0').filter_map(|entry| {
        let (key, path) = entry.split_once('\n').filter(|(_, path)| links.contains(path))?;
        Some((key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned(), path.to_owned()))
    });
    Ok(declared.collect())
}

async fn update(
    parent: &Git<'_>,
    name: &str,
    path: &str,
    own_copy: Option<&Git<'_>>,
    is_new: bool,
) -> anyhow::Result<()> {
    let git = parent.clone().with("submodule.active=.");
    let only = literal(path);
    let force = is_new.then_some("--force");
    let args = [&["submodule", "--quiet", "update"], force.as_slice(), &["--", &only]].concat();

    let folder = parent.dir().join(path);
    let is_cloned = || folder.join(".git").exists();
    // A setting cannot be given for a name that holds `=`.
    if let Some(own_copy) = own_copy.filter(|_| !is_cloned() && !name.contains('=')) {
        let source = own_copy.dir().to_str().context("its path is not UTF-8")?;
        let local = git.clone().with(format!("submodule.{name}.url={source}"));
        // If the copy lacks the commit, the second update fetches it from where the copy came from.
        local.with("protocol.file.allow=always").ask(&args).await?;
        if let Some(url) = own_copy.ask(&["remote", "get-url", "origin"]).await?
            && is_cloned()
        {
            parent.at(&folder).run(&["remote", "set-url", "--", "origin", &url]).await?;
        }
    }
    git.run(&args).await.map(drop)
}

fn literal(path: &str) -> String {
    format!(":(literal){path}")
}

/// Refuses work inside a submodule. The gate would see it, and the commit would not hold it.
pub(super) async fn ensure_untouched(cx: &Context, tree: &Worktree) -> anyhow::Result<()> {
    let git = tree.git(cx);
    for (_, path) in declared(&git).await? {
        let folder = git.dir().join(&path);
        if !folder.join(".git").exists() {
            continue;
        }
        let inner = git.at(&folder);
        if !inner.run(&["status", "--porcelain", "--untracked-files=no"]).await?.is_empty() {
            bail!(
                "files in the submodule {path} have been changed, and this change cannot hold them, \
                 since that is another repository; undo that"
            );
        }
        let head = inner.run(&["rev-parse", "HEAD"]).await?;
        let before = tree.earlier.as_ref().map_or(&tree.base_commit, |earlier| &earlier.commit);
        let was = git.ask(&["rev-parse", &format!("{before}:{path}")]).await?;
        let holders =
            ["for-each-ref", "--count=1", "--contains", &head, "refs/remotes", "refs/tags"];
        if was.as_ref() != Some(&head) && inner.run(&holders).await?.is_empty() {
            bail!(
                "the submodule {path} is at a commit that its own remote does not have, so nobody \
                 else could check this change out; undo that"
            );
        }
    }
    Ok(())
}
