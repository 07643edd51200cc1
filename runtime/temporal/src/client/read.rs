//! Reads runs back: from their memos, which the server has, and by queries, which a worker answers.

use std::future::Future;
use std::time::{Duration, SystemTime};

use preflow_engine::driver::{
    Entry, Error, Record, RunId, RunReport, SlotId, Status, StoredRun, TimedEntry, error,
};
use prost::Message;
use temporalio_client::errors::{WorkflowInteractionError, WorkflowQueryError};
use temporalio_client::{Memo, WorkflowExecutionStatus, tonic};
use temporalio_common::protos::temporal::api::history::v1::History;

use super::Temporal;
use crate::wire::{self, EventPage, JournalRequest, memo};
use crate::workflow::RunWorkflow;

/// How long a query or an update may wait for a worker.
const WORKER_TIMEOUT: Duration = Duration::from_secs(40);

/// How often a query is put, since it may reach a worker with another version of the flow.
const MAX_TRIES: usize = 8;

/// A run's latest execution, as the server knows it.
#[derive(Clone, Debug)]
pub(crate) struct Described {
    /// It was `updated` when the execution closed, or else began.
    pub(crate) run: StoredRun,
    pub(crate) execution: String,
    pub(crate) is_open: bool,
}

impl Described {
    pub(super) fn new(
        workflow_id: &str,
        execution: &str,
        state: WorkflowExecutionStatus,
        memo: &Memo,
        updated: Option<SystemTime>,
    ) -> Option<Self> {
        let is_open = matches!(
            state,
            WorkflowExecutionStatus::Running | WorkflowExecutionStatus::ContinuedAsNew
        );
        let status = match (memo.get::<Status>(memo::STATUS).ok().flatten(), state) {
            (status, _) if is_open => status,
            (Some(status @ (Status::Done | Status::Failed)), _) => Some(status),
            (_, WorkflowExecutionStatus::Failed) => Some(Status::Failed),
            _ => Some(Status::Interrupted),
        };
        let run = StoredRun::new(
            wire::run_id(workflow_id)?,
            memo.get(memo::PROGRAM).ok()??,
            status,
            memo.get(memo::DIR).ok().flatten(),
            memo.get(memo::STARTED).ok()??,
            updated?,
        );
        Some(Self { run, execution: execution.to_owned(), is_open })
    }
}

/// A run's entries.
pub(crate) struct Journal {
    /// The last execution that has any.
    pub(crate) execution: String,
    pub(crate) entries: Vec<TimedEntry>,
    earlier: Option<(String, usize)>,
}

impl Temporal {
    /// The history of a run's latest execution, as Temporal's protobuf, for [`Worker::replay`](crate::Worker::replay).
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the server does not give it.
    pub async fn history(&self, run: &RunId) -> Result<Vec<u8>, Error> {
        let events =
            self.execution(run, None).fetch_history(Default::default()).into_events().await;
        Ok(History { events: events.map_err(|error| unreadable(&error))? }.encode_to_vec())
    }

    /// All that is known of a run, as `show RUN --json` prints it. The run may be under way.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRun`] if there is none, and [`Error::Store`] if no worker answers for it.
    pub async fn show(&self, run: &RunId) -> Result<serde_json::Value, Error> {
        let latest = self.describe(run).await?;
        let journal = self.journal(run, latest.execution, true).await?;
        RunReport::new(Record::whole(latest.run, journal.entries), SystemTime::now())?.to_json()
    }

    pub(crate) async fn find(&self, run: &RunId) -> Result<Option<Described>, Error> {
        match self.execution(run, None).describe(Default::default()).await {
            Ok(found) => {
                let updated = found.close_time().or(found.start_time());
                Ok(Described::new(
                    found.id(),
                    found.run_id(),
                    found.status(),
                    &found.memo(),
                    updated,
                ))
            }
            Err(WorkflowInteractionError::NotFound(_)) => Ok(None),
            Err(error) => Err(unreadable(&error)),
        }
    }

    pub(crate) async fn describe(&self, run: &RunId) -> Result<Described, Error> {
        self.find(run).await?.ok_or_else(|| error::unknown_run(run))
    }

    /// A run's journal up to an execution. Requests and replies stay with the execution that made them,
    /// and those of one that Temporal has since deleted are gone.
    pub(crate) async fn journal(
        &self,
        run: &RunId,
        execution: String,
        transcripts: bool,
    ) -> Result<Journal, Error> {
        let mut journal = self.journal_of(run, execution, transcripts).await?;
        while let Some((earlier, taken_over)) = journal.earlier.take() {
            let is_blank = journal.entries.is_empty();
            if !transcripts && !is_blank {
                break;
            }
            match self.journal_of(run, earlier, transcripts).await {
                Ok(before) if is_blank => journal = before,
                Ok(before) => {
                    journal.entries.splice(..taken_over, before.entries);
                    journal.earlier = before.earlier;
                }
                Err(error) if is_blank => return Err(error),
                Err(_) => break,
            }
        }
        if journal.entries.is_empty() {
            return Err(Error::Invalid(format!("run {run} has not begun: no worker has taken it")));
        }
        Ok(journal)
    }

    async fn journal_of(
        &self,
        run: &RunId,
        execution: String,
        transcripts: bool,
    ) -> Result<Journal, Error> {
        let handle = self.execution(run, Some(execution.clone()));
        let mut journal = Journal { execution, entries: Vec::new(), earlier: None };
        let mut from = 0;
        loop {
            let request =
                JournalRequest { execution: journal.execution.clone(), from, transcripts };
            let page = query_with_retries(|| {
                handle.query(RunWorkflow::journal, request.clone(), Default::default())
            })
            .await?;
            journal.entries.extend(page.entries);
            journal.earlier = page.earlier;
            match (page.next, journal.entries.last()) {
                (Some(next), _) => from = next,
                // The workflow stays open for answers, and to a reader that is an invocation which is over.
                (None, Some(&TimedEntry { time, .. })) if page.idle => {
                    let entry = Entry::Closed {
                        status: Status::Waiting,
                        reason: None,
                        unstarted: Vec::new(),
                    };
                    journal.entries.push(TimedEntry { time, entry });
                    return Ok(journal);
                }
                (None, _) => return Ok(journal),
            }
        }
    }

    pub(super) async fn has_settled(
        &self,
        run: &RunId,
        execution: &str,
        keys: Vec<SlotId>,
    ) -> Result<bool, Error> {
        let handle = self.execution(run, Some(execution.to_owned()));
        query_with_retries(|| handle.query(RunWorkflow::settled, keys.clone(), Default::default()))
            .await
    }

    pub(super) async fn events(
        &self,
        run: &RunId,
        execution: &str,
        from: usize,
    ) -> Result<EventPage, Error> {
        let handle = self.execution(run, Some(execution.to_owned()));
        query_with_retries(|| handle.query(RunWorkflow::events, from, Default::default())).await
    }
}

async fn query_with_retries<T, F>(query: impl Fn() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, WorkflowQueryError>>,
{
    with_worker_timeout(async {
        for _ in 1..MAX_TRIES {
            match query().await {
                Err(WorkflowQueryError::Rpc(_)) => {
                    tokio::time::sleep(Duration::from_millis(100)).await
                }
                settled => return settled,
            }
        }
        query().await
    })
    .await
}

/// Waits for what only a worker can answer.
pub(super) async fn with_worker_timeout<T, E: std::error::Error + 'static>(
    call: impl Future<Output = Result<T, E>>,
) -> Result<T, Error> {
    match tokio::time::timeout(WORKER_TIMEOUT, call).await {
        Ok(answer) => answer.map_err(|error| unreadable(&error)),
        Err(_) => Err(Error::Store(
            "no worker answers for the run; is one running on its task queue?".to_owned(),
        )),
    }
}

pub(super) fn unreadable(error: &(dyn std::error::Error + 'static)) -> Error {
    Error::Store(format!("Temporal cannot answer for the run: {}", cause(error)))
}

/// The server's own words, where there are any.
pub(super) fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    let mut chain = std::iter::successors(Some(error), |error| error.source());
    let status = chain.find_map(|error| error.downcast_ref::<tonic::Status>());
    status.map_or_else(|| error::chain(error), |status| status.message().to_owned())
}
