//! Reads the review of a pull request: its conversation, its reviews and its unresolved threads.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::github::{Account, GitHub, MARK};
use super::{Comment, Context};

const QUERY: &str = "query($id: ID!) {
  node(id: $id) {
    ... on PullRequest {
      comments(last: 100) { totalCount nodes { ...said isMinimized } }
      reviews(last: 100, states: [COMMENTED, CHANGES_REQUESTED, APPROVED]) { totalCount nodes { ...said } }
      reviewThreads(last: 100) {
        totalCount
        nodes {
          isResolved path line originalLine
          comments(first: 100) { totalCount nodes { ...said isMinimized state } }
        }
      }
    }
  }
}
fragment said on Comment { author { login } authorAssociation viewerDidAuthor createdAt body }";

/// Anyone can comment on a public pull request, and what they write goes to an agent with a shell.
const TRUSTED: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

#[derive(Deserialize)]
struct Found {
    node: Review,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    comments: Page<Said>,
    reviews: Page<Said>,
    review_threads: Page<Thread>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    total_count: usize,
    nodes: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thread {
    is_resolved: bool,
    path: String,
    line: Option<u64>,
    original_line: Option<u64>,
    comments: Page<Said>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Said {
    /// Absent if the account has been deleted.
    author: Option<Account>,
    author_association: String,
    viewer_did_author: bool,
    created_at: String,
    body: String,
    #[serde(default)]
    is_minimized: bool,
    state: Option<String>,
}

/// The comments on the pull request `id`. Earlier replies are among them, and show what has been dealt with.
pub(super) async fn read(
    cx: &Context,
    github: &GitHub<'_>,
    id: &str,
) -> anyhow::Result<Vec<Comment>> {
    let Found { node: review } = github.graphql(QUERY, &["-f", &format!("id={id}")]).await?;
    let threads = &review.review_threads;
    let mut is_cut = review.comments.is_cut() || review.reviews.is_cut() || threads.is_cut();
    is_cut |= threads.nodes.iter().any(|thread| thread.comments.is_cut());
    if is_cut {
        cx.progress("the pull request has more than 100 comments of one kind; some are left out");
    }

    let alone = review.comments.nodes.into_iter().chain(review.reviews.nodes);
    let open = review.review_threads.nodes.into_iter().filter(|thread| !thread.is_resolved);
    let mut groups = Vec::from_iter(alone.map(|said| (None, vec![said])));
    groups.extend(open.map(|thread| (Some(thread.place()), thread.comments.nodes)));
    groups.sort_by_cached_key(|(_, said)| said.last().map(|it| it.created_at.clone()));

    let (mut comments, mut strangers) = (Vec::new(), BTreeSet::new());
    for (place, group) in groups {
        for said in group.into_iter().filter(Said::is_worth_reading) {
            let mut author = said.author.map_or("ghost".to_owned(), |account| account.login);
            let mut text = said.body.replace("\r\n", "\n");
            if said.viewer_did_author && text.starts_with(MARK) {
                author = "you, in an earlier reply".to_owned();
                text.drain(..text.find('\n').map_or(0, |end| end + 1));
            } else if !said.viewer_did_author && !TRUSTED.contains(&&*said.author_association) {
                strangers.insert(author);
                continue;
            }
            comments.push(Comment { author, place: place.clone(), text });
        }
    }
    if !strangers.is_empty() {
        cx.progress(format!(
            "left out comments from outside the repository, by {}; give those that you want in `comments`",
            Vec::from_iter(strangers).join(", ")
        ));
    }
    Ok(comments)
}

impl<T> Page<T> {
    fn is_cut(&self) -> bool {
        self.nodes.len() < self.total_count
    }
}

impl Thread {
    fn place(&self) -> String {
        match (self.line, self.original_line) {
            (Some(line), _) => format!("{}:{line}", self.path),
            (None, Some(line)) => format!("{}:{line}, as that file then was", self.path),
            (None, None) => self.path.clone(),
        }
    }
}

impl Said {
    fn is_worth_reading(&self) -> bool {
        let is_receipt = self.body.strip_prefix(MARK).is_some_and(|it| it.starts_with("receipt"));
        let is_draft = self.state.as_deref() == Some("PENDING");
        !(self.body.trim().is_empty() || self.is_minimized || is_receipt || is_draft)
    }
}
