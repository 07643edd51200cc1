//! Finds the user's repository, and the branch that belongs to an item.

use std::path::Path;

use anyhow::{Context as _, bail, ensure};

use super::{Checkout, Context};
use crate::git::Git;

const MAX_NAME_CHARS: usize = 60;

pub(super) fn locate(cx: &Context) -> anyhow::Result<Checkout> {
    ensure!(
        !cx.inputs().key.trim().is_empty(),
        "`key` is blank; give the item's id, such as SHOP-42"
    );
    let repo = &cx.inputs().repo;
    let named = cx.dir().join(repo);
    let is_meant_as_path = Path::new(repo).is_absolute() || repo.starts_with(['.', '~']);
    ensure!(named.is_dir() || !is_meant_as_path, "`repo` is not a folder: {}", named.display());
    // The repository `shop` may well hold a package `shop`.
    let names_own_folder = cx.dir().ends_with(repo) && !named.join(".git").exists();
    let dir =
        if named.is_dir() && (is_meant_as_path || !names_own_folder) { &named } else { cx.dir() };
    Ok(Checkout { path: path_text(&dunce::canonicalize(dir)?)? })
}

/// The top folder of the repository that holds `checkout`, which must have a commit.
pub(super) async fn top_folder(cx: &Context, checkout: &Checkout) -> anyhow::Result<String> {
    let git = Git::new(&checkout.path, cx.run_id());
    let top = git.run(&["rev-parse", "--show-toplevel"]).await.with_context(|| {
        format!("{} is not in a git repository that can be used", checkout.path)
    })?;
    if git.commit("HEAD").await?.is_none() {
        bail!("the repository {top} has no commit yet; make one first");
    }
    Ok(top)
}

/// The commit that the input `base` names, if that was given.
pub(super) async fn base_commit(cx: &Context, git: &Git<'_>) -> anyhow::Result<Option<String>> {
    let Some(base) = &cx.inputs().base else { return Ok(None) };
    let commit = git.commit(base).await?;
    commit
        .with_context(|| format!("`base` is no branch or commit of this repository: {base:?}"))
        .map(Some)
}

pub(super) fn branch(cx: &Context) -> String {
    format!("work-item/{}", item_name(cx))
}

/// The item's key, with only what is safe in the name of a branch and of a folder.
pub(super) fn item_name(cx: &Context) -> String {
    let key: String = cx.inputs().key.chars().take(MAX_NAME_CHARS).collect();
    let words =
        key.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    if name.is_empty() { "item".to_owned() } else { name }
}

pub(super) fn path_text(path: &Path) -> anyhow::Result<String> {
    path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()))
}
