//! Resumes of a run that its driver has kept open, and the end of one whose store has failed.

use std::sync::Arc;

use preflow_core::coordinator::{AttemptEvent, Coordinator, RunOptions};
use preflow_core::flow::table::Codec;
use preflow_core::schedule::{Answer, AttemptResult, Done};
use preflow_core::types::{SharedValue, Status};
use serde_json::{Value, json};

use crate::driver::Driver;
use crate::flows::with_owner;

fn approving(task: &str) -> RunOptions {
    RunOptions { answers: vec![(task.parse().unwrap(), Answer::Approve)], ..RunOptions::default() }
}

#[test]
fn a_resume_closes_one_invocation_and_opens_the_next_without_ending_the_run() {
    let mut driver = Driver::start().until_waiting();
    let history = driver.history();
    driver.coordinator.handle_resume(&driver.params, approving("publish"), history).unwrap();
    let (entries, events) = driver.commit();
    assert_eq!(entries, ["closed", "opened", "answered"]);
    assert_eq!(events, ["run_started"]);
    let next = driver.coordinator.poll_start().unwrap();
    assert_eq!(driver.coordinator.job(next).id.name(), "publish");
}

#[test]
fn a_resume_that_is_refused_changes_nothing() {
    let mut driver = Driver::start().until_waiting();
    let history = driver.history();
    let error = driver.coordinator.handle_resume(&driver.params, approving("draft"), history);
    assert_eq!(
        error.unwrap_err().to_string(),
        "`draft` is not waiting; the run waits at `publish`"
    );
    assert!(!driver.coordinator.has_output() && driver.coordinator.awaits_answers());
}

#[test]
fn a_task_that_an_edit_brings_back_is_held_to_its_new_type() {
    #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    struct Notes {
        title: String,
    }
    let mut driver = Driver::start_with(Codec::of::<Value>());
    let draft = driver.coordinator.poll_start().unwrap();
    let value = Some(Arc::new(SharedValue::new(json!({ "title": "Tides", "body": "High." }))));
    let done = AttemptResult::Done(Done { value, ..Done::default() });
    driver.coordinator.handle_attempt_event(draft, AttemptEvent::Ended(done));
    let mut resume = |owner| {
        driver.commit();
        let (params, history) = (with_owner(owner, Codec::of::<Notes>()), driver.history());
        driver.coordinator.handle_resume(&params, RunOptions::default(), history)
    };
    resume("sketch").unwrap();
    let refusal = resume("draft").unwrap_err().to_string();
    assert!(refusal.contains("no longer fits: notes.body: unknown field"), "{refusal}");
}

/// Temporal replays the resumes of an open workflow, from options that an earlier release may have stored.
#[test]
fn options_that_the_first_release_stored_still_try_a_failed_task_again() {
    let first_to_start = |stored| {
        let mut driver = Driver::open(crate::flows::with_always());
        let draft = driver.coordinator.poll_start().unwrap();
        let failed = AttemptResult::Failed { cause: "no ink".to_owned(), retry: false };
        driver.coordinator.handle_attempt_event(draft, AttemptEvent::Ended(failed));
        driver.commit();
        let (options, history) = (serde_json::from_value(stored).unwrap(), driver.history());
        driver.coordinator.handle_resume(&driver.params, options, history).unwrap();
        let next = driver.coordinator.poll_start().unwrap();
        driver.coordinator.job(next).id.to_string()
    };
    let mut stored = json!(RunOptions { yes: true, ..RunOptions::default() });
    assert_eq!(first_to_start(stored.clone()), "publish");
    stored.as_object_mut().unwrap().remove("first_release").unwrap();
    assert_eq!(first_to_start(stored), "draft");
}

#[test]
fn a_run_under_way_takes_answers_and_no_other_change() {
    let mut driver = Driver::start().until_waiting();
    let with_jobs = RunOptions { jobs: Some(2), ..approving("publish") };
    assert!(driver.coordinator.handle_join(with_jobs).is_err());
    assert!(!driver.coordinator.has_output());
    driver.coordinator.handle_join(approving("publish")).unwrap();
    assert_eq!(driver.commit().0, ["answered"]);
}

#[test]
fn a_replayed_journal_gives_the_summary_that_its_driver_had() {
    for reason in [None, Some(None), Some(Some("out of time".to_owned()))] {
        let mut driver = Driver::start().until_waiting();
        reason.into_iter().for_each(|reason| driver.coordinator.handle_stop(reason));
        driver.coordinator.close();
        driver.commit();
        let run = driver.coordinator.run().clone();
        let replayed = Coordinator::replay(run, driver.params.flow(), driver.journal).unwrap();
        assert_eq!(replayed.summary(), driver.coordinator.summary());
    }
}

#[test]
fn after_an_abort_nothing_is_stored_and_one_event_ends_the_run() {
    let mut driver = Driver::start();
    driver.coordinator.abort("the disk is full".to_owned());
    let event = driver.coordinator.poll_event(std::time::SystemTime::UNIX_EPOCH).unwrap();
    let event = serde_json::json!(event);
    assert_eq!(event["status"], Status::Failed.to_string());
    assert_eq!(event["reason"], "the disk is full");
    assert!(!driver.coordinator.has_output());
}
