//! An execution's history as it grows, across restarts of the server.

use std::time::Duration;

use futures::StreamExt;
use preflow_engine::driver::Error;
use temporalio_client::{WorkflowFetchHistoryOptions, WorkflowHistory};
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use tokio::time::{Instant, sleep_until};

use super::read;
use crate::workflow::Execution;

/// How long it waits for a server that has gone.
const MAX_OUTAGE: Duration = Duration::from_secs(120);

pub(super) struct Watch {
    execution: Execution,
    stream: Option<WorkflowHistory>,
    seen: i64,
    /// When the stream first broke, and when to open it again.
    broken: Option<(Instant, Instant)>,
}

impl Watch {
    pub(super) fn new(execution: Execution) -> Self {
        Self { execution, stream: None, seen: 0, broken: None }
    }

    /// The next event. Dropping the future loses none.
    pub(super) async fn next(&mut self) -> Result<Attributes, Error> {
        loop {
            if let Some((_, again)) = self.broken {
                sleep_until(again).await;
            }
            let options = || WorkflowFetchHistoryOptions::builder().wait_new_event(true).build();
            let stream = self.stream.get_or_insert_with(|| self.execution.fetch_history(options()));
            let error = match stream.next().await {
                Some(Ok(event)) => {
                    self.broken = None;
                    match event.attributes.filter(|_| event.event_id > self.seen) {
                        Some(attributes) => {
                            self.seen = event.event_id;
                            return Ok(attributes);
                        }
                        None => continue,
                    }
                }
                Some(Err(error)) => read::unreadable(&error),
                None => Error::Store("the run's history ended early".to_owned()),
            };
            let now = Instant::now();
            let since = self.broken.map_or(now, |(since, _)| since);
            if now - since > MAX_OUTAGE {
                return Err(error);
            }
            (self.stream, self.broken) = (None, Some((since, now + Duration::from_secs(1))));
        }
    }
}
