//! Attempts on workers that die, shut down or do not fit.

use preflow_core::coordinator::{AttemptEvent, WorkerReport};
use preflow_core::schedule::AttemptResult;
use preflow_core::types::Status;

use crate::driver::Driver;

#[test]
fn a_task_starts_again_when_its_worker_dies_and_fails_with_the_third() {
    let mut coordinator = Driver::start().coordinator;
    for attempt in 1..=3 {
        let draft = coordinator.poll_start().unwrap();
        assert_eq!(coordinator.job(draft).attempt, attempt);
        coordinator.handle_worker_report(draft, WorkerReport::Lost);
    }
    assert_eq!(coordinator.poll_start(), None);
    assert_eq!(
        coordinator.summary().to_string(),
        "the run failed\n`draft`: 3 workers died or fell silent while they ran it"
    );
}

#[test]
fn a_worker_that_shuts_down_is_not_held_against_the_task() {
    let mut coordinator = Driver::start().coordinator;
    for _ in 0..5 {
        let draft = coordinator.poll_start().unwrap();
        let events = vec![AttemptEvent::Ended(AttemptResult::Interrupted)];
        coordinator.handle_worker_report(draft, WorkerReport::Finished(events));
    }
    assert!(coordinator.poll_start().is_some());
}

#[test]
fn an_attempt_that_the_run_cancelled_does_not_start_again() {
    let mut coordinator = Driver::start().coordinator;
    let draft = coordinator.poll_start().unwrap();
    coordinator.handle_stop(None);
    coordinator.handle_worker_report(draft, WorkerReport::Cancelled);
    assert_eq!((coordinator.poll_start(), coordinator.running()), (None, 0));
    assert_eq!(coordinator.status(), (Status::Interrupted, None));
}

#[test]
fn a_run_that_no_worker_can_take_fails_with_their_reason() {
    let mut coordinator = Driver::start().coordinator;
    let draft = coordinator.poll_start().unwrap();
    coordinator.handle_worker_report(draft, WorkerReport::Refused("no agent".to_owned()));
    assert_eq!(coordinator.poll_start(), None);
    assert_eq!(coordinator.status(), (Status::Failed, Some("no agent".to_owned())));
}
