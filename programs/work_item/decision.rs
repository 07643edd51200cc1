//! Decides on a change, and enforces that decision.
//!
//! A verdict is about one commit. That commit is what a person approves and what gets pushed.

use anyhow::{Context as _, bail, ensure};

use super::decision_log::{self, Event, NO_POLICY};
use super::{
    Approval, Change, Check, Checkout, Context, Decision, Policy, Verdict, Worktree, change, gate,
    policy,
};
use crate::git::Git;
use crate::markdown::{one_line, visible};

/// The cause that a task fails with when a person rejects it.
const REJECTED: &str = "its approval was refused";

pub(super) async fn decide(
    cx: &Context,
    checkout: &Checkout,
    tree: &Worktree,
    rules: &Policy,
    change: Option<&Change>,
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
    let change = change::standing(tree, change);
    let commit = tree.commit(cx, &change.commit_subject(cx, tree)).await?;
    let files = tree.touched_paths(cx, &commit).await?;
    let folder = Git::new(&checkout.path, cx.run_id()).run(&["rev-parse", "--show-prefix"]).await?;
    let ruling = policy::apply(rules, &folder, &files, change.receipt.as_ref())?;

    let verdict = Verdict {
        decision: ruling.decision,
        reason: one_line(&ruling.reason),
        evaluator: rules.source.clone().unwrap_or_else(|| NO_POLICY.to_owned()),
        timestamp: decision_log::now(),
        commit,
        files: files.iter().map(|file| visible(file)).collect(),
        change_receipt: change.receipt.clone(),
    };
    decision_log::append(cx, tree, Event::Decided(change), &verdict).await?;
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

/// Runs whatever the person has said, since a task that is rejected does not run.
pub(super) async fn note_approval(
    cx: &Context,
    tree: Option<&Worktree>,
    verdict: Option<&Verdict>,
) -> anyhow::Result<Approval> {
    let (tree, verdict) = tree.zip(verdict).context("there is no decision")?;
    let approval = approval(cx, verdict).context("the decision asks for no approval")?;
    if approval == Approval::Rejected {
        decision_log::append(cx, tree, Event::Rejected, verdict).await?;
    }
    Ok(approval)
}

/// What came of `approve`, as an `always` task after it can tell.
pub(super) fn approval(cx: &Context, verdict: &Verdict) -> Option<Approval> {
    let failure = cx.failures().iter().find(|failure| failure.task.name() == "approve");
    (verdict.decision == Decision::RequireApproval).then(|| match failure {
        None => Approval::Approved,
        Some(failure) if failure.cause == REJECTED => Approval::Rejected,
        Some(_) => Approval::Void,
    })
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
