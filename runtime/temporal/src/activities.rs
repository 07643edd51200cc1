//! What a worker does for the workflow: it takes runs on, makes attempts, and fetches earlier journals.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use preflow::conduct::Note;
use preflow::schedule::Outcome;
use temporalio_client::WorkflowQueryOptions;
use temporalio_macros::activities;
use temporalio_sdk::ApplicationFailure;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::sync::watch;

use crate::catalog::Catalog;
use crate::client::execution;
use crate::wire::{self, Excerpt, JournalPage, Offer, Placement, Work};
use crate::workflow::RunWorkflow;

/// How often a running attempt shows that it is alive, and so how soon it hears of a cancellation.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(1);

/// How much of a request or a reply is kept for `show`.
const TRANSCRIPT_BYTES: usize = 16 << 10;

pub(crate) struct Activities {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) site: String,
}

/// An error of this worker's, so that Temporal offers the activity again and another may take it.
fn unfit(cause: impl ToString) -> ActivityError {
    ApplicationFailure::new(cause.to_string()).into()
}

#[activities]
impl Activities {
    #[activity(name = "preflow-accept")]
    pub(crate) async fn accept(
        self: Arc<Self>,
        _: ActivityContext,
        offer: Offer,
    ) -> Result<Offer, ActivityError> {
        let Offer { version, given, mut terms, resumed } = offer;
        let post = self.catalog.find(&version).map_err(unfit)?;
        let given = post
            .accept(&given, resumed, &mut terms)
            .map_err(|why| unfit(format!("on the worker, {why}")))?;
        let site = post.uses_files(&terms).then(|| self.site.clone());
        terms.host = serde_json::to_value(Placement { site })?;
        Ok(Offer { version, given, terms, resumed })
    }

    #[activity(name = "preflow-attempt")]
    pub(crate) async fn attempt(
        self: Arc<Self>,
        cx: ActivityContext,
        work: Work,
    ) -> Result<Vec<Note>, ActivityError> {
        let post = self.catalog.find(&work.version).map_err(unfit)?;
        let (say, said) = watch::channel(String::new());
        let output = move |text| drop(say.send_replace(trim(text, 1 << 10)));
        let mut attempt = pin!(post.attempt(work.assignment, cx.cancelled(), output));
        let notes = loop {
            match tokio::time::timeout(HEARTBEAT, attempt.as_mut()).await {
                Ok(notes) => break notes.map_err(|why| unfit(format!("on the worker, {why}")))?,
                Err(_) => {
                    let latest = said.borrow().clone();
                    cx.record_heartbeat(latest).await?;
                }
            }
        };
        Ok(fit(notes))
    }

    #[activity(name = "preflow-recall")]
    pub(crate) async fn recall(
        cx: ActivityContext,
        of: (String, Excerpt),
    ) -> Result<JournalPage, ActivityError> {
        let (workflow, excerpt) = of;
        let earlier = execution(&cx.client(), workflow, Some(excerpt.execution.clone()));
        Ok(earlier.query(RunWorkflow::journal, excerpt, WorkflowQueryOptions::default()).await?)
    }
}

/// Makes an attempt's notes fit one payload. Temporal would refuse a larger one, and try again for ever.
fn fit(notes: Vec<Note>) -> Vec<Note> {
    let short = |text| trim(text, TRANSCRIPT_BYTES);
    let shorten = |note| match note {
        Note::Requested { contract, brief } => {
            Note::Requested { contract: short(contract), brief: short(brief) }
        }
        Note::Replied { reply, faults } => Note::Replied { reply: short(reply), faults },
        other => other,
    };
    let mut notes: Vec<_> = notes.into_iter().map(shorten).collect();
    if let Some(cause) = wire::refuse_size("its result takes", wire::size(&notes)) {
        notes.retain(|note| matches!(note, Note::Spent(_)));
        notes.push(Note::Ended(Outcome::Failed { cause, retry: false }));
    }
    notes
}

/// The start and the end of a text that is too long.
fn trim(text: String, bytes: usize) -> String {
    if text.len() <= bytes {
        return text;
    }
    let (head, tail) =
        (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}\n[{} bytes are not kept]\n{}", &text[..head], tail - head, &text[tail..])
}
