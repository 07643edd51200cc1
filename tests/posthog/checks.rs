//! The replies that Rust sends back, and what a task cannot run without.

use preflow::testing::{Line, Script};
use preflow::{RunBuilder, Signature};
use preflow_programs::{feature_flags, metrics, posthog_integration};
use preflow_test_support::Sandbox;
use serde_json::{Value, json};

use crate::runs::{dashboard, event, flag, flags_script, integration_script};

/// Gives a task a reply, and asserts why it went back.
async fn assert_refused<S: Signature<State = ()>>(
    run: RunBuilder<S>,
    script: Script,
    task: &str,
    fault: &str,
) {
    run.agent(script.clone()).start().await.unwrap().summary().await.unwrap();
    let faults = script.requests_for(task)[1].repairs[0].faults.join("\n");
    assert!(faults.contains(fault), "{faults}");
}

#[tokio::test]
async fn a_dashboard_charts_only_what_is_sent() {
    for (events, breakdown, fault) in [
        (json!(["listed", "signed_up"]), Value::Null, "uses `signed_up`"),
        (json!(["listed"]), json!("country"), "splits by `country`"),
        (json!([]), Value::Null, "has no event"),
    ] {
        let script = Script::sampling()
            .on("capture", Line::value([event("listed")]))
            .on("dashboard", Line::value(dashboard(events, breakdown)));
        let run = posthog_integration::PROGRAM.run(Default::default());
        assert_refused(run, script, "dashboard", fault).await;
    }
    let script = integration_script();
    posthog_integration::PROGRAM.run(Default::default()).agent(script.clone()).await.unwrap();
    assert_eq!(script.requests_for("dashboard").len(), 1);
}

#[tokio::test]
async fn the_flags_that_are_created_and_gated_are_those_that_were_chosen() {
    let gate = |key| json!({"key": key, "files": [], "checks": []});
    let mut in_browser = flag();
    in_browser["side"] = "browser".into();
    for (task, value, fault) in [
        ("choose", json!([flag(), flag()]), "two flags have the key"),
        ("choose", json!([in_browser]), "a side that has no client"),
        ("create", json!([]), "have no entry: {\"bulk-export\"}"),
        ("gate-code", json!([gate("bulk_export")]), "`bulk_export` is not in `chosen`"),
        ("gate-code", json!([]), "have no entry"),
    ] {
        let script = flags_script(Script::sampling().on(task, Line::value(value)));
        assert_refused(feature_flags::PROGRAM.run(Default::default()), script, task, fault).await;
    }
}

#[tokio::test]
async fn two_services_may_not_share_a_name() {
    let service = json!({"name": "api", "path": ".", "exporter": "posthog_node", "checks": []});
    let script = Script::sampling().on("plan", Line::value([&service, &service]));
    let run = metrics::PROGRAM.run(Default::default());
    assert_refused(run, script, "plan", "two services have the name `api`").await;
}

#[test]
fn no_program_starts_with_an_agent_that_has_no_shell() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_preflow"));
    for (program, task) in [
        ("posthog-integration", "review"),
        ("error-tracking", "verify"),
        ("feature-flags", "gate-code"),
        ("metrics", "verify-sdk"),
        ("replay-vision", "install"),
    ] {
        let run = format!("run {program} --dry-run --agent openai:any");
        sandbox.line(&run).exits(2).says(&format!("`{task}`")).says("--allow-run");
        sandbox.line(&format!("{run} --allow-run")).exits(0);
    }
}
