//! Pushes the change, and opens, updates and comments on its pull request.
//!
//! A resumed run may repeat any step, so each first asks whether it has been done.

use anyhow::Context as _;

use super::github::{GitHub, MARK, State, gh};
use super::worktree::{self, NO_HOOKS};
use super::{Change, Checkout, Context, Verdict, Worktree, change, decision, origin, repository};
use crate::git::Git;
use crate::markdown;

/// GitHub refuses a body of more than 65,536 characters. The rest is for what people add.
const MAX_BODY_CHARS: usize = 60_000;

/// Returns the pull request's URL.
pub(super) async fn publish(
    cx: &Context,
    checkout: &Checkout,
    tree: &Worktree,
    change: Option<&Change>,
    verdict: &Verdict,
) -> anyhow::Result<String> {
    decision::ensure_unmoved(cx, tree, verdict).await?;
    let top = repository::top_folder(cx, checkout).await?;
    let git = Git::new(&top, cx.run_id()).with(NO_HOOKS);
    let github = GitHub::open(cx, &git).await?;
    // The hooks are on for this: Git LFS uploads its files from one.
    origin::push(&git, &Git::new(&tree.path, cx.run_id()), &verdict.commit, &tree.branch).await?;

    let change = change::standing(tree, change);
    let description = description(cx, change);
    let listed = github.pull_requests(&tree.branch).await?;
    // One of this very commit may have been closed or merged since an earlier attempt opened it.
    let listed =
        listed.iter().filter(|it| it.state == State::Open || it.head_ref_oid == verdict.commit);
    let Some(found) = listed.min_by_key(|it| it.state != State::Open) else {
        let body = body_file(cx, tree, &with_description("", &description)).await?;
        let base = tree.base_branch.as_deref();
        return github.create_pull_request(&tree.branch, base, &change.title(cx), &body).await;
    };
    let body = with_description(&found.body, &description);
    let has_news =
        change.description.is_some() && (tree.earlier.is_some() || found.body.contains(MARK));
    if has_news && body != found.body {
        github.set_body(found, &body_file(cx, tree, &body).await?).await?;
    }
    Ok(found.url.clone())
}

pub(super) async fn post_receipt(
    cx: &Context,
    tree: &Worktree,
    verdict: &Verdict,
    receipt: &str,
    url: &str,
) -> anyhow::Result<()> {
    let name = format!("receipt {} {}", cx.run_id(), verdict.commit);
    post_once(cx, tree, url, &name, receipt).await
}

pub(super) async fn post_replies(
    cx: &Context,
    tree: &Worktree,
    change: Option<&Change>,
    verdict: &Verdict,
    url: &str,
) -> anyhow::Result<()> {
    let Some(replies) = change::standing(tree, change).replies() else { return Ok(()) };
    let text = format!("As of {}:\n\n{replies}", verdict.commit);
    // Named by their text, since a later run may publish the same ones.
    let file = body_file(cx, tree, &text).await?;
    let hash = tree.git(cx).run(&["hash-object", "--no-filters", "--", &file]).await?;
    post_once(cx, tree, url, &format!("replies {hash}"), &text).await
}

async fn post_once(
    cx: &Context,
    tree: &Worktree,
    url: &str,
    name: &str,
    text: &str,
) -> anyhow::Result<()> {
    let git = tree.git(cx);
    if !gh(cx, &git, &["pr", "view", url, "--json", "comments"]).await?.contains(name) {
        let body = body_file(cx, tree, &format!("{MARK}{name} -->\n{}", cut(text))).await?;
        gh(cx, &git, &["pr", "comment", url, "--body-file", &body]).await?;
    }
    Ok(())
}

fn description(cx: &Context, change: &Change) -> String {
    let item = cx.inputs();
    let parts = [
        Some(markdown::text(&format!("Work item {}: {}", item.key, item.title))),
        change.description.clone(),
        change.testing.as_ref().map(|testing| format!("## Testing\n\n{testing}")),
    ];
    cut(&parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}

/// `body` with a new description between its marks. What people have written around those stays.
fn with_description(body: &str, description: &str) -> String {
    let (start, end) = (format!("{MARK}description -->"), format!("{MARK}end -->"));
    let marked = format!("{start}\n{description}\n{end}");
    let around = body.split_once(&start).zip(body.rsplit_once(&end));
    match around {
        Some(((before, _), (_, after))) => format!("{before}{marked}{after}"),
        None if body.trim().is_empty() => marked,
        None => format!("{body}\n\n{marked}"),
    }
}

fn cut(text: &str) -> String {
    text.chars().take(MAX_BODY_CHARS).collect()
}

/// A body goes through a file, since an argument has a limit on its length.
async fn body_file(cx: &Context, tree: &Worktree, body: &str) -> anyhow::Result<String> {
    let path = worktree::git_file(&tree.git(cx), "PREFLOW_BODY.md").await?;
    std::fs::write(&path, body).with_context(|| format!("cannot write {}", path.display()))?;
    repository::path_text(&path)
}
