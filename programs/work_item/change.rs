//! An agent's account of its change: the check on it, and the words that are taken from it.

use anyhow::ensure;

use super::{Change, Check, Context, Worktree, submodules};
use crate::markdown::one_line;

const MAX_SUBJECT_CHARS: usize = 200;

/// Sends back what the agent can still mend, and what would otherwise fail the run or be lost in silence.
pub(super) async fn check(
    cx: &Context,
    change: &Change,
    tree: &Worktree,
    _: Option<&Change>,
    _: Option<&Check>,
) -> anyhow::Result<()> {
    tree.ensure_on_branch(cx).await?;
    submodules::ensure_untouched(cx, tree).await?;
    let has_comments = tree.earlier.as_ref().is_some_and(|earlier| !earlier.comments.is_empty());
    ensure!(
        !has_comments || change.replies().is_some(),
        "the reviewers are owed an answer: give `revision`, and in its `replies` say what became \
         of each comment"
    );
    Ok(())
}

/// The account that stands: this run's, or the earlier one of a change that is only being published.
pub(super) fn standing<'a>(tree: &'a Worktree, own: Option<&'a Change>) -> &'a Change {
    own.or_else(|| tree.earlier.as_ref()?.report.as_ref()).unwrap_or(&Change::EMPTY)
}

impl Change {
    pub(super) const EMPTY: Self =
        Self { subject: None, description: None, testing: None, receipt: None, revision: None };

    /// The title of the pull request.
    pub(super) fn title(&self, cx: &Context) -> String {
        subject(cx, self.subject.as_deref())
    }

    /// The first line of the commit that this run adds.
    pub(super) fn commit_subject(&self, cx: &Context, tree: &Worktree) -> String {
        match (&tree.earlier, &self.revision) {
            (Some(_), Some(revision)) => subject(cx, Some(&revision.subject)),
            _ => self.title(cx),
        }
    }

    pub(super) fn replies(&self) -> Option<&str> {
        Some(self.revision.as_ref()?.replies.trim()).filter(|replies| !replies.is_empty())
    }
}

fn subject(cx: &Context, own: Option<&str>) -> String {
    let item = cx.inputs();
    let prefix = format!("{}: ", item.key);
    let own = own.filter(|own| !own.trim().is_empty()).unwrap_or(&item.title);
    let subject = one_line(&format!("{prefix}{}", own.strip_prefix(&prefix).unwrap_or(own)));
    subject.chars().take(MAX_SUBJECT_CHARS).collect()
}
