//! How an execution begins: it fetches the journal of the one before, and finds a worker that fits.

use std::time::Duration;

use preflow_engine::driver::{Coordinator, Flow, History, Params, ParamsJson, RunOptions};
use temporalio_sdk::ActivityOptions;

use super::activities::Activities;
use super::pending::{PendingActivities, cause, retry_policy};
use super::{ActiveRun, Context};
use crate::wire::{self, Begin, JournalRequest, Offer, Placement, Start};

/// The most bytes of journal that an execution takes over. With its own work, its history then stays
/// under Temporal's 50 MB.
const MAX_JOURNAL_BYTES: usize = 24 << 20;

pub(super) async fn open(
    cx: &Context,
    flow: &'static Flow,
    start: &Start,
) -> Result<(ActiveRun, PendingActivities), String> {
    let (json, options, history) = match &start.begin {
        Begin::New { params, options } => {
            let (json, options) = offer(cx, start, params, options.clone(), None).await?;
            (json, options, None)
        }
        Begin::Resume { earlier, options } => {
            let history = fetch_journal(cx, earlier).await?;
            let mut options = options.clone();
            options.inherit(&history);
            let resumed = (placement(&history), ended_paths(flow, start, &options, &history));
            let (json, options) =
                offer(cx, start, &history.header.params, options, Some(resumed)).await?;
            (json, options, Some(history))
        }
        Begin::Continue { earlier } => {
            let history = fetch_journal(cx, earlier).await?;
            let header = &history.header;
            let params =
                Params::with_placeholders(flow, &header.params).map_err(|why| why.to_string())?;
            let coordinator = Coordinator::restore(start.run.clone(), &params, &history);
            let pending = PendingActivities::new(
                cx,
                start,
                header.params.clone(),
                header.dir.clone(),
                header.graph,
                placement(&history),
            )?;
            return Ok((ActiveRun { coordinator, params }, pending));
        }
    };
    let params = Params::with_placeholders(flow, &json).map_err(|why| why.to_string())?;
    let pending = PendingActivities::new(
        cx,
        start,
        json,
        options.dir.clone(),
        options.graph,
        Placement::read(&options.host),
    )?;
    let coordinator = Coordinator::open(start.run.clone(), &params, options, history, true);
    Ok((ActiveRun { coordinator: coordinator.map_err(|why| why.to_string())?, params }, pending))
}

/// The tasks that a resume will not run, whose `needs` no worker has to meet. One that is refused says why later.
fn ended_paths(
    flow: &'static Flow,
    start: &Start,
    options: &RunOptions,
    history: &History,
) -> Vec<String> {
    let open = |params| {
        Coordinator::open(start.run.clone(), &params, options.clone(), Some(history.clone()), false)
    };
    let opened = Params::with_placeholders(flow, &history.header.params).and_then(open);
    let mut paths = Vec::from_iter(opened.iter().flat_map(Coordinator::ended_paths));
    paths.retain(|path| flow.task_at(path).is_some_and(|found| !found.task.needs.is_empty()));
    paths.sort();
    paths
}

fn placement(history: &History) -> Placement {
    history
        .invocation
        .as_ref()
        .map(|invocation| Placement::read(&invocation.host))
        .unwrap_or_default()
}

/// Offers the run to the workers: to all of them, or on a resume to those that have its files.
async fn offer(
    cx: &Context,
    start: &Start,
    params: &ParamsJson,
    options: RunOptions,
    resumed: Option<(Placement, Vec<String>)>,
) -> Result<(ParamsJson, RunOptions), String> {
    let (placed, ended) = resumed.unzip();
    let offer = Offer {
        version: start.version.clone(),
        params: params.clone(),
        options,
        resumed: placed.is_some(),
        ended: ended.unwrap_or_default(),
    };
    let queue =
        placed.and_then(|placed| placed.site).map(|site| wire::site_queue(cx.task_queue(), &site));
    let options = ActivityOptions::with_start_to_close_timeout(Duration::from_secs(30))
        .maybe_task_queue(queue)
        .retry_policy(retry_policy(8, &[]))
        .build();
    let accepted = cx.execute_activity(Activities::accept, offer, options).await;
    accepted.map(|offer| (offer.params, offer.options)).map_err(|error| cause(&error))
}

async fn fetch_journal(cx: &Context, earlier: &str) -> Result<History, String> {
    // If this fails, a reader still finds its way back to the journal.
    cx.state_mut(|this| this.log.take_over(earlier, Vec::new()));
    let (mut entries, mut bytes, mut next) = (Vec::new(), 0, Some(0));
    while let Some(from) = next {
        let request = JournalRequest { execution: earlier.to_owned(), from, transcripts: false };
        let options = ActivityOptions::with_start_to_close_timeout(Duration::from_secs(120))
            .retry_policy(retry_policy(30, &[]))
            .build();
        let page = cx
            .execute_activity(
                Activities::fetch_journal,
                (cx.workflow_id().to_owned(), request),
                options,
            )
            .await;
        let page =
            page.map_err(|error| format!("cannot read what the run has done: {}", cause(&error)))?;
        bytes += wire::size(&page);
        if bytes > MAX_JOURNAL_BYTES {
            return Err(format!(
                "the run's values and handoffs take more than {} MiB, which a workflow's history cannot hold",
                MAX_JOURNAL_BYTES >> 20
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
