//! Decides on a change, and enforces that decision.
//!
//! A verdict is about one commit. That commit is what a person approves and what gets pushed.

use anyhow::{bail, ensure};

use super::decision_log::{self, Event};
use super::{Change, Check, Checkout, Context, Policy, Verdict, Worktree, gate, policy};
use crate::git::Git;
use crate::markdown::{one_line, visible};

const MAX_SUBJECT_CHARS: usize = 200;

pub(super) async fn decide(
    cx: &Context,
    checkout: &Checkout,
    tree: &Worktree,
    rules: &Policy,
    change: &Change,
    check: &Check,
) -> anyhow::Result<Verdict> {
    // Someone may have edited the worktree while the run was stopped.
    if tree.snapshot(cx).await? != check.snapshot {
        let again = gate::run(cx, tree).await?;
        ensure!(
            again.passed,
            "{} was edited and no longer passes the gate:\n{}",
            tree.path,
            again.output
        );
    }
    let commit = tree.commit(cx, &subject(cx, change)).await?;
    let files = tree.touched_paths(cx, &commit).await?;
    let folder = Git::new(&checkout.path, cx.run_id()).run(&["rev-parse", "--show-prefix"]).await?;
    let ruling = policy::apply(rules, &folder, &files, change.receipt.as_ref())?;

    let verdict = Verdict {
        decision: ruling.decision,
        reason: one_line(&ruling.reason),
        evaluator: rules.source.clone().unwrap_or_else(|| "built-in default".to_owned()),
        timestamp: decision_log::now(),
        commit,
        files: files.iter().map(|file| visible(file)).collect(),
        change_receipt: change.receipt.clone(),
    };
    decision_log::append(cx, tree, Event::Decided, &verdict).await?;
    Ok(verdict)
}

pub(super) fn block(_: &Context, tree: &Worktree, verdict: &Verdict) -> anyhow::Result<()> {
    bail!("the policy blocks this change: {}. It is kept in {}", verdict.reason, tree.path)
}

/// Runs once a person has said yes.
pub(super) async fn accept_approval(
    cx: &Context,
    tree: &Worktree,
    verdict: &Verdict,
) -> anyhow::Result<()> {
    ensure_unmoved(cx, tree, verdict).await?;
    decision_log::append(cx, tree, Event::Approved, verdict).await
}

pub(super) async fn ensure_unmoved(
    cx: &Context,
    tree: &Worktree,
    verdict: &Verdict,
) -> anyhow::Result<()> {
    ensure!(
        tree.is_at(cx, &verdict.commit).await?,
        "the change in {} has moved on since it was judged, so the decision and any approval are \
         void; have it judged afresh with `preflow resume {} --from judge`",
        tree.path,
        cx.run_id(),
    );
    Ok(())
}

/// The first line of the commit, and the title of the pull request.
pub(super) fn subject(cx: &Context, change: &Change) -> String {
    let item = cx.inputs();
    let own = change.subject.as_deref().filter(|subject| !subject.trim().is_empty());
    let subject = one_line(&format!("{}: {}", item.key, own.unwrap_or(&item.title)));
    subject.chars().take(MAX_SUBJECT_CHARS).collect()
}
