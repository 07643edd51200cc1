//! The rules for attempts that are made on other machines, which may die or shut down.

use super::{AttemptEvent, Coordinator};
use crate::schedule::{AttemptResult, InstanceId};

/// How many workers may die under one task before the task is blamed.
const MAX_LOST_WORKERS: u32 = 3;

/// What came of an attempt that was sent to a worker.
#[derive(Debug)]
pub enum WorkerReport {
    /// The worker made it. The last event is [`AttemptEvent::Ended`].
    Finished(Vec<AttemptEvent>),
    /// The worker died or fell silent.
    Lost,
    /// It was cancelled, and no worker reported on it.
    Cancelled,
    /// No worker could take it, for this reason.
    Refused(String),
}

impl Coordinator {
    /// Takes what came of an attempt on a worker. One that was cut short starts again, and uses no retry.
    pub fn handle_worker_report(&mut self, instance: InstanceId, report: WorkerReport) {
        let ended = |result| vec![AttemptEvent::Ended(result)];
        let events = match report {
            WorkerReport::Finished(events) => events,
            WorkerReport::Lost => ended(self.count_lost_worker(instance)),
            WorkerReport::Cancelled => ended(AttemptResult::Interrupted),
            WorkerReport::Refused(cause) => {
                self.handle_stop(Some(cause));
                ended(AttemptResult::Interrupted)
            }
        };
        for event in events {
            let event = match event {
                // The run did not ask for that, so the worker is gone, and another takes over.
                AttemptEvent::Ended(AttemptResult::Interrupted) if !self.stopping => {
                    AttemptEvent::Ended(AttemptResult::Lost)
                }
                event => event,
            };
            self.handle_attempt_event(instance, event);
        }
    }

    fn count_lost_worker(&mut self, instance: InstanceId) -> AttemptResult {
        let lost = self.lost_workers.entry(instance).or_default();
        *lost += 1;
        if *lost < MAX_LOST_WORKERS {
            return AttemptResult::Interrupted;
        }
        let cause = format!("{MAX_LOST_WORKERS} workers died or fell silent while they ran it");
        AttemptResult::Failed { cause, retry: false }
    }
}
