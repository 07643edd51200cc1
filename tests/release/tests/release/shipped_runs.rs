//! Each release's stored runs of each shipped program that can wait.

use serde_json::Value;

use crate::fixtures;
use crate::stored::{Stored, text};

const STORES: [&str; 2] = ["shipped", "0.1.1/shipped"];

/// Opens each release's run of this name, with the repository and the worktrees that its runs had.
fn open(name: &str) -> [Stored; 2] {
    STORES.map(|store| {
        let run = Stored::open(store, name);
        let bundle = fixtures::path(&format!("{store}/shop.bundle"));
        run.sandbox.write("shop.bundle", std::fs::read(bundle).unwrap());
        run.sandbox.sh("git clone -qb main shop.bundle shop && cd shop
            for item in SHOP-1 SHOP-2; do
                git worktree add -q ../shop.worktrees/$item work-item/$item
            done");
        run
    })
}

#[track_caller]
fn assert_has(value: &Value, part: &str) {
    assert!(text(value).contains(part), "no {part:?} in {value}");
}

fn finishes_with_its_report(name: &str) {
    for run in open(name) {
        assert_eq!(run.finish()["report"], "The report.");
    }
}

#[test]
fn error_tracking() {
    finishes_with_its_report("error-tracking");
}

#[test]
fn feature_flags() {
    finishes_with_its_report("feature-flags");
}

#[test]
fn metrics() {
    finishes_with_its_report("metrics");
}

#[test]
fn posthog_integration() {
    finishes_with_its_report("posthog-integration");
}

#[test]
fn posthog_integration_at_its_approval() {
    for run in open("posthog-integration-approval") {
        assert_eq!(run.finish()["sources"][0]["name"], "Postgres");
    }
}

#[test]
fn replay_vision() {
    finishes_with_its_report("replay-vision");
}

#[test]
fn project_brief() {
    for run in open("project-brief") {
        let values = run.finish();
        assert_eq!(values["overview"], "A small shop.");
        assert_has(&values["brief"], "Flask");
    }
}

#[test]
fn workflow_builder_in_its_second_round() {
    for run in open("workflow-builder") {
        run.finish();
        let workflow = run.sandbox.read("workflow.yaml");
        assert!(workflow.contains("get('/staff')") && workflow.contains("member.dutyStation"));
    }
}

#[test]
fn work_item_at_its_approval() {
    for run in open("work-item-approval") {
        let (log, earlier) =
            ("shop/.git/preflow/decisions.jsonl", fixtures::text("0.1.1/shipped/decisions.jsonl"));
        run.sandbox.write(log, &earlier);
        assert_has(&run.finish()["summary"], "work-item/SHOP-1");
        assert!(run.sandbox.read(log).strip_prefix(&earlier).unwrap().contains("approved"));
    }
}

#[test]
fn work_item_in_its_second_round() {
    for run in open("work-item-manual") {
        run.sandbox.write("shop.worktrees/SHOP-2/rounding.txt", "cents\n");
        assert_eq!(run.finish()["verdict"]["files"][0], "rounding.txt");
        assert_eq!(run.sandbox.sh("git -C shop show work-item/SHOP-2:rounding.txt"), "cents");
    }
}

#[test]
fn work_item_in_a_review() {
    for run in open("work-item-review") {
        assert_has(&run.finish()["summary"], "It is sound.");
    }
}

#[test]
fn work_item_at_a_question() {
    for run in open("work-item-question") {
        assert_has(&run.finish()["summary"], "Totals round twice.");
    }
}
