//! Lists runs from their memos.

use std::collections::HashSet;

use futures::StreamExt;
use preflow_engine::driver::{Error, StoredRun};
use temporalio_client::WorkflowListOptions;

use super::Temporal;
use super::read::{Described, unreadable};

impl Temporal {
    /// The runs of this task queue. The one that was last started or resumed comes first. It needs no worker,
    /// and a run that has only just begun may be missing.
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the server does not give them.
    pub async fn runs(&self) -> Result<Vec<StoredRun>, Error> {
        let mut listed = self
            .client
            .list_workflows("WorkflowType = 'preflow-run'", WorkflowListOptions::default());
        let mut executions = Vec::new();
        while let Some(next) = listed.next().await {
            let found = next.map_err(|error| unreadable(&error))?;
            let described = Described::new(
                found.id(),
                found.run_id(),
                found.status(),
                &found.memo(),
                found.close_time().or(found.start_time()),
            );
            executions.extend(
                described
                    .filter(|_| found.task_queue() == self.queue)
                    .map(|described| (found.start_time(), described.run)),
            );
        }
        executions.sort_by_key(|(began, _)| std::cmp::Reverse(*began));
        let mut seen = HashSet::new();
        Ok(executions
            .into_iter()
            .map(|(_, run)| run)
            .filter(|run| seen.insert(run.id.clone()))
            .collect())
    }
}
