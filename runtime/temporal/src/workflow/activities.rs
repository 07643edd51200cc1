//! What a worker does for the workflow: it takes runs on, makes attempts, and fetches earlier journals.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use preflow_engine::driver::{
    Assignment, AttemptEvent, AttemptResult, Error, ParamsJson, WorkerProgram, error,
};
use temporalio_client::WorkflowQueryOptions;
use temporalio_macros::activities;
use temporalio_sdk::ApplicationFailure;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::sync::watch;

use super::params_cache::ParamsCache;
use super::{RunWorkflow, execution};
use crate::catalog::Catalog;
use crate::heartbeat;
use crate::wire::{self, JournalPage, JournalRequest, Offer, Placement, Work};

/// How much of a request or a reply is kept for `show`.
const MAX_TRANSCRIPT_BYTES: usize = 16 << 10;

/// How much of the calls of tools in one attempt is kept for `show`.
const MAX_TOOL_CALL_BYTES: usize = 128 << 10;

pub(crate) struct Activities {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) site: String,
    pub(crate) heartbeat: Duration,
    pub(crate) params: ParamsCache,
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
        let Offer { version, params, mut options, resumed, ended } = offer;
        let program = self.catalog.find(&version).map_err(unfit)?;
        let params = program
            .accept(&params, resumed, ended, &mut options)
            .map_err(|why| unfit(format!("on the worker, {why}")))?;
        let site = program.uses_files(&options).then(|| self.site.clone());
        let heartbeat_timeout = heartbeat::longer_timeout(self.heartbeat);
        options.host = serde_json::to_value(Placement { site, heartbeat_timeout })?;
        Ok(Offer { version, params, options, resumed, ended: Vec::new() })
    }

    #[activity(name = "preflow-attempt")]
    pub(crate) async fn attempt(
        self: Arc<Self>,
        cx: ActivityContext,
        work: Work,
    ) -> Result<Vec<AttemptEvent>, ActivityError> {
        let program = self.catalog.find(&work.version).map_err(unfit)?;
        let (set_progress, progress) = watch::channel(String::new());
        let output = move |text| drop(set_progress.send_replace(trim(text, 1 << 10)));
        let mut attempt = pin!(self.make_attempt(&cx, program, work.assignment, output));
        let interval = heartbeat::interval_within(self.heartbeat, cx.info().heartbeat_timeout);
        let mut events = loop {
            match tokio::time::timeout(interval, attempt.as_mut()).await {
                Ok(events) => {
                    break events.map_err(|why| unfit(format!("on the worker, {why}")))?;
                }
                Err(_) => {
                    let latest = progress.borrow().clone();
                    cx.record_heartbeat(latest).await?;
                }
            }
        };
        if work.version.is_of_first_release() {
            events.retain(|event| !matches!(event, AttemptEvent::ToolCalled(_)));
        }
        Ok(fit(events))
    }

    #[activity(name = "preflow-recall")]
    pub(crate) async fn fetch_journal(
        cx: ActivityContext,
        of: (String, JournalRequest),
    ) -> Result<JournalPage, ActivityError> {
        let (workflow, request) = of;
        let earlier = execution(&cx.client(), workflow, Some(request.execution.clone()));
        Ok(earlier.query(RunWorkflow::journal, request, WorkflowQueryOptions::default()).await?)
    }
}

impl Activities {
    async fn make_attempt(
        &self,
        cx: &ActivityContext,
        program: &WorkerProgram,
        assignment: Assignment,
        output: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<Vec<AttemptEvent>, Error> {
        let entry = self.params.entry(cx.info().workflow_run_id.as_deref().unwrap_or_default());
        let check = || async {
            program.check(match &assignment.params {
                Some(params) => params.decode()?,
                None => fetch_params(cx).await?,
            })
        };
        let params = tokio::select! {
            biased;
            params = entry.get_or_try_init(check) => params?,
            () = cx.cancelled() => return Ok(vec![AttemptEvent::Ended(AttemptResult::Interrupted)]),
        };
        program.attempt(assignment, params, cx.cancelled(), output).await
    }
}

async fn fetch_params(cx: &ActivityContext) -> Result<ParamsJson, Error> {
    let unreadable = |cause| Error::Store(format!("the run's inputs cannot be fetched: {cause}"));
    let (workflow, id) = (cx.info().workflow_id.clone(), cx.info().workflow_run_id.clone());
    let execution = execution(&cx.client(), workflow.unwrap_or_default(), id);
    let params = execution.query(RunWorkflow::params, (), WorkflowQueryOptions::default()).await;
    let params = params.map_err(|why| unreadable(error::chain(&why)))?;
    params.ok_or_else(|| unreadable("it has not begun".to_owned()))
}

/// Makes an attempt's events fit one payload. Temporal would refuse a larger one, and try again for ever.
fn fit(events: Vec<AttemptEvent>) -> Vec<AttemptEvent> {
    let short = |text| trim(text, MAX_TRANSCRIPT_BYTES);
    let shorten = |event| match event {
        AttemptEvent::Requested { contract, brief } => {
            AttemptEvent::Requested { contract: short(contract), brief: short(brief) }
        }
        AttemptEvent::Replied { reply, faults } => {
            AttemptEvent::Replied { reply: short(reply), faults }
        }
        other => other,
    };
    let mut events: Vec<_> = events.into_iter().map(shorten).collect();
    // The calls of tools get what room the rest leaves.
    let is_tool_call = |event: &AttemptEvent| matches!(event, AttemptEvent::ToolCalled(_));
    let rest = wire::size(&Vec::from_iter(events.iter().filter(|event| !is_tool_call(event))));
    let (room, mut tool_bytes) = (wire::MAX_PAYLOAD_BYTES.saturating_sub(rest), 0);
    events.retain(|event| {
        tool_bytes += if is_tool_call(event) { wire::size(event) + 1 } else { 0 };
        !is_tool_call(event) || tool_bytes <= room.min(MAX_TOOL_CALL_BYTES)
    });
    if let Some(cause) = wire::refuse_size("its result takes", wire::size(&events)) {
        events.retain(|event| matches!(event, AttemptEvent::Spent(_)));
        events.push(AttemptEvent::Ended(AttemptResult::Failed { cause, retry: false }));
    }
    events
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
