//! How an execution begins: it fetches the journal of the one before, and finds a worker that fits.

use std::time::Duration;

use preflow::conduct::{Conductor, Terms};
use preflow::given::Blocks;
use preflow::journal::History;
use preflow::table::Flow;
use temporalio_sdk::ActivityOptions;

use super::flight::{Flight, cause, patience};
use super::{Context, Live};
use crate::activities::Activities;
use crate::wire::{self, Begin, Excerpt, Offer, Placement, Start};

/// The most bytes of journal that an execution takes over. With its own work, its history then stays
/// under Temporal's 50 MB.
const JOURNAL_BYTES: usize = 24 << 20;

pub(super) async fn open(
    cx: &Context,
    flow: &'static Flow,
    start: &Start,
) -> Result<(Live, Flight), String> {
    let (blocks, terms, history) = match &start.begin {
        Begin::New { given, terms } => {
            let (blocks, terms) = offer(cx, start, given, terms.clone(), None).await?;
            (blocks, terms, None)
        }
        Begin::Resume { earlier, terms } => {
            let history = recall(cx, earlier).await?;
            let mut terms = terms.clone();
            terms.inherit(&history);
            let (blocks, terms) =
                offer(cx, start, &history.header.given, terms, Some(placement(&history))).await?;
            (blocks, terms, Some(history))
        }
        Begin::Continue { earlier } => {
            let history = recall(cx, earlier).await?;
            let header = &history.header;
            let given =
                preflow::remote::given(flow, &header.given).map_err(|why| why.to_string())?;
            let conductor = Conductor::restore(start.run.clone(), &given, &history);
            let flight = Flight::new(
                cx,
                start,
                header.given.clone(),
                header.dir.clone(),
                header.graph,
                placement(&history),
            );
            return Ok((Live { conductor, given }, flight));
        }
    };
    let given = preflow::remote::given(flow, &blocks).map_err(|why| why.to_string())?;
    let flight = Flight::new(
        cx,
        start,
        blocks,
        terms.dir.clone(),
        terms.graph,
        Placement::read(&terms.host),
    );
    let conductor = Conductor::open(start.run.clone(), &given, terms, history, true);
    Ok((Live { conductor: conductor.map_err(|why| why.to_string())?, given }, flight))
}

fn placement(history: &History) -> Placement {
    history.sitting.as_ref().map(|sitting| Placement::read(&sitting.host)).unwrap_or_default()
}

/// Offers the run to the workers: to all of them, or on a resume to those that have its files.
async fn offer(
    cx: &Context,
    start: &Start,
    given: &Blocks,
    terms: Terms,
    placed: Option<Placement>,
) -> Result<(Blocks, Terms), String> {
    let offer = Offer {
        version: start.version.clone(),
        given: given.clone(),
        terms,
        resumed: placed.is_some(),
    };
    let queue =
        placed.and_then(|placed| placed.site).map(|site| wire::site_queue(cx.task_queue(), &site));
    let options = ActivityOptions::with_start_to_close_timeout(Duration::from_secs(30))
        .maybe_task_queue(queue)
        .retry_policy(patience(8, &[]))
        .build();
    let accepted = cx.execute_activity(Activities::accept, offer, options).await;
    accepted.map(|offer| (offer.given, offer.terms)).map_err(|error| cause(&error))
}

async fn recall(cx: &Context, earlier: &str) -> Result<History, String> {
    // If this fails, a reader still finds its way back to the journal.
    cx.state_mut(|this| this.log.take_over(earlier, Vec::new()));
    let (mut entries, mut bytes, mut next) = (Vec::new(), 0, Some(0));
    while let Some(from) = next {
        let excerpt = Excerpt { execution: earlier.to_owned(), from, transcripts: false };
        let options = ActivityOptions::with_start_to_close_timeout(Duration::from_secs(120))
            .retry_policy(patience(30, &[]))
            .build();
        let page = cx
            .execute_activity(Activities::recall, (cx.workflow_id().to_owned(), excerpt), options)
            .await;
        let page =
            page.map_err(|error| format!("cannot read what the run has done: {}", cause(&error)))?;
        bytes += wire::size(&page);
        if bytes > JOURNAL_BYTES {
            return Err(format!(
                "the run's values and handoffs take more than {} MiB, which a workflow's history cannot hold",
                JOURNAL_BYTES >> 20
            ));
        }
        entries.extend(page.entries);
        next = page.next;
    }
    cx.state_mut(|this| {
        this.log.take_over(earlier, entries);
        this.log.history()
    })
}
