//! Finds what earlier runs have left of an item: in the repository, on `origin` and on GitHub.

use anyhow::{Context as _, bail, ensure};

use super::branch::{self, Claim};
use super::decision_log::{self, Decided};
use super::github::{GitHub, PullRequest, State};
use super::{Change, Comment, Context, Earlier, Kind, comments, origin};
use crate::git::Git;

/// All that is known of an item's branch.
#[derive(Default)]
pub(super) struct Traces {
    /// Its commit in this repository.
    pub(super) tip: Option<String>,
    pub(super) claim: Option<Claim>,
    /// The last decision on it.
    pub(super) decided: Option<Decided>,
    /// Its commit on `origin`.
    pub(super) pushed: Option<String>,
    /// Its open pull request, or else its latest.
    pull_request: Option<PullRequest>,
    comments: Vec<Comment>,
}

/// Asks `origin` and GitHub only if the run is to publish, or the branch has been pushed.
pub(super) async fn find(cx: &Context, git: &Git<'_>, branch: &str) -> anyhow::Result<Traces> {
    let mut traces = Traces { tip: branch::tip(git, branch).await?, ..Traces::default() };
    if traces.tip.is_some() {
        traces.claim = branch::claim(git, branch).await?;
        traces.decided = decision_log::last_decision(git, branch).await?;
    }
    if will_publish(cx) {
        traces.ask_remotes(cx, git, branch).await.context("cannot publish")?;
    } else if origin::has_had(git, branch).await?
        && let Err(error) = traces.ask_remotes(cx, git, branch).await
    {
        // With no branch here and no comments, the user is starting again.
        ensure!(
            cx.inputs().comments.is_some() || traces.tip.is_none(),
            "cannot read the review of {branch}; to do without, give the input `comments`: {error:#}"
        );
        cx.progress(format!("going on without the pull request: {error:#}"));
    }
    Ok(traces)
}

pub(super) fn will_publish(cx: &Context) -> bool {
    cx.flags().publish || cx.inputs().kind == Kind::Publish
}

impl Traces {
    async fn ask_remotes(
        &mut self,
        cx: &Context,
        git: &Git<'_>,
        branch: &str,
    ) -> anyhow::Result<()> {
        // A branch can be taken up from a remote that `gh` knows nothing of, so git goes first.
        origin::url(git).await?;
        let fetched = origin::fetch_pushed(git, branch).await;
        self.pushed = fetched.as_ref().ok().cloned().flatten();
        let github = GitHub::open(cx, git).await?;
        let listed = github.pull_requests(branch).await?;
        fetched?;
        self.pull_request = listed.into_iter().min_by_key(|it| it.state != State::Open);

        let base = self.base_branch(cx, git).await?;
        if let Some(base) = base.filter(|_| self.pushed.is_some() && self.pushed != self.tip) {
            // Someone may have merged the base in, and its commits are no part of the change.
            let remote = github.target_remote().await?;
            origin::fetch(git, &remote, &remote, &base).await?;
        }
        match self.open_pull_request() {
            Some(open) if cx.inputs().kind == Kind::Implement => {
                self.comments = comments::read(cx, &github, &open.id).await?;
            }
            None if will_publish(cx) => {
                if let Some(base) = self.aim(cx, git).await? {
                    github.ensure_branch(&base).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open_pull_request(&self) -> Option<&PullRequest> {
        self.pull_request.as_ref().filter(|it| it.state == State::Open)
    }

    /// The branch that the change starts from, if the user or an earlier run has said.
    pub(super) async fn base_branch(
        &self,
        cx: &Context,
        git: &Git<'_>,
    ) -> anyhow::Result<Option<String>> {
        if let Some(base) = &cx.inputs().base {
            return branch::name_of(git, base).await;
        }
        let aimed = self.open_pull_request().and_then(|it| it.base_ref_name.clone());
        Ok(aimed.or_else(|| self.decided.as_ref()?.base_branch.clone()))
    }

    /// The branch that a new pull request is aimed at.
    pub(super) async fn aim(&self, cx: &Context, git: &Git<'_>) -> anyhow::Result<Option<String>> {
        match self.base_branch(cx, git).await? {
            None if cx.inputs().base.is_none() => branch::name_of(git, "HEAD").await,
            named => Ok(named),
        }
    }

    pub(super) fn is_own(&self, cx: &Context) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.run == cx.run_id().to_string())
    }

    /// Refuses to take up work that may be someone else's or is over, or to hold it to less than before.
    pub(super) fn ensure_can_take_up(&self, cx: &Context, branch: &str) -> anyhow::Result<()> {
        let item = cx.inputs();
        let start_again =
            "To start again, use another `key`, or remove its worktree and each copy of the branch";
        if let Some(merged) = self.pull_request.as_ref().filter(|it| it.state == State::Merged) {
            bail!("{branch} has been merged, in {}. {start_again}", merged.url);
        }
        let is_meant = self.decided.is_some() || self.pushed.is_some() || item.comments.is_some();
        if !is_meant && !self.is_own(cx) {
            let whose = match &self.claim {
                Some(claim) => format!("its run has not finished: `preflow resume {}`", claim.run),
                None => "no run made it".to_owned(),
            };
            bail!(
                "the branch {branch} already exists, and {whose}. To go on from it as it is, say \
                 what is left to do in the input `comments`. {start_again}"
            );
        }
        let Some(decided) = &self.decided else {
            ensure!(item.kind != Kind::Publish, "no run has finished the change on {branch}");
            return Ok(());
        };
        if let (Some(policy), None) = (decided.policy(), &item.policy) {
            bail!("{branch} was judged by the policy {policy}; give the input `policy` again");
        }
        if let (Some(gate), None) = (&decided.gate, &item.gate) {
            bail!("{branch} had to pass the gate `{gate}`; give the input `gate` again");
        }
        Ok(())
    }

    /// What an agent is told of the work so far, which ends at `commit`.
    pub(super) fn into_earlier(self, cx: &Context, commit: String) -> Earlier {
        let open = self.pull_request.filter(|it| it.state == State::Open);
        let described = open.as_ref().map(|it| Change {
            subject: Some(it.title.clone()),
            description: Some(it.body.clone()),
            ..Change::EMPTY
        });
        let given = cx.inputs().comments.iter().map(|text| Comment {
            author: "the person who runs this work".to_owned(),
            place: None,
            text: text.clone(),
        });
        Earlier {
            commit,
            report: self.decided.map(Decided::into_report).or(described),
            pull_request: open.map(|it| it.url),
            comments: self.comments.into_iter().chain(given).collect(),
        }
    }
}
