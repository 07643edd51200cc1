//! Each program from start to end, with scripted replies.

use preflow::testing::{Line, Script};
use preflow::{EventKind, RunBuilder, Signature, State, Status, Summary};
use preflow_programs::{
    error_tracking, feature_flags, metrics, posthog_integration, replay_vision,
};
use serde_json::{Value, json};

/// Runs to the end, and refuses whatever asks for approval.
async fn declining<S: Signature<State = ()>>(run: RunBuilder<S>, script: &Script) -> Summary {
    let mut run = run.agent(script.clone()).start().await.unwrap();
    while let Some(event) = run.next_event().await {
        if let EventKind::TaskWaiting { task, .. } = event.kind {
            run.control().reject(task).await.unwrap();
        }
    }
    run.summary().await.unwrap()
}

fn integration() -> RunBuilder<posthog_integration::ProgramSignature> {
    let traits = posthog_integration::Traits { has_data_sources: true, ..Default::default() };
    posthog_integration::PROGRAM.run(Default::default()).traits(traits)
}

fn tasks_that_are(state: State, summary: &Summary) -> Vec<String> {
    let tasks = summary.tasks.iter().filter(|task| task.state == state);
    tasks.map(|task| task.task.to_string()).collect()
}

#[track_caller]
fn assert_all_done(summary: &Summary, tasks: usize) {
    assert_eq!(summary.status, Status::Done, "{summary}");
    assert_eq!((tasks_that_are(State::Done, summary).len(), summary.tasks.len()), (tasks, tasks));
}

#[track_caller]
fn assert_request_has(script: &Script, task: &str, text: &str) {
    let request = script.requests_for(task).pop().unwrap().text();
    assert!(request.contains(text), "`{task}` was not told {text:?}:\n{request}");
}

pub(crate) fn event(name: &str) -> Value {
    json!({"name": name, "meaning": "It happened.", "side": "server", "file": "app.js", "properties": ["genre"]})
}

pub(crate) fn dashboard(events: Value, breakdown: Value) -> Value {
    let insight =
        json!({"title": "Is it used?", "kind": "trend", "events": events, "breakdown": breakdown});
    json!({"name": "Books", "insights": [insight], "hosted": {"confirmed": false, "steps": []}})
}

/// Made-up values would not pass the dashboard's check.
pub(crate) fn integration_script() -> Script {
    let events = [event("book_listed"), event("book_borrowed")];
    Script::sampling()
        .on("capture", Line::value(events).handoff("Edited app.js."))
        .on("dashboard", Line::value(dashboard(json!(["book_listed"]), json!("genre"))))
}

pub(crate) fn flag() -> Value {
    json!({
        "key": "bulk-export", "purpose": "release", "side": "server", "files": ["app.py"],
        "when_off": "No export.", "when_on": "An export.",
    })
}

/// Adds replies that agree on [`flag`].
pub(crate) fn flags_script(script: Script) -> Script {
    let hosted = json!({"confirmed": false, "steps": []});
    script
        .on("choose", Line::value([flag()]))
        .on(
            "create",
            Line::value([json!({"key": "bulk-export", "already_on": false, "hosted": hosted})]),
        )
        .on("gate-code", Line::value([json!({"key": "bulk-export", "files": [], "checks": []})]))
}

fn client(side: &str, exists: bool) -> Value {
    json!({
        "side": side, "packages": [], "file": format!("{side}.ts"), "access": "posthog",
        "token_variable": "TOKEN", "host_variable": "HOST", "exists": exists,
    })
}

fn service(name: &str, exporter: &str) -> Value {
    json!({"name": name, "path": name, "exporter": exporter, "start": null, "checks": []})
}

#[tokio::test]
async fn the_integration_builds_its_dashboard_from_the_captured_events() {
    let script = integration_script().on("report", Line::text("# PostHog is set up"));
    let summary = declining(integration().approve_all(), &script).await;

    assert_all_done(&summary, 12);
    assert_request_has(&script, "dashboard", "book_borrowed");
    assert_eq!(summary.values["report"], "# PostHog is set up");
}

#[tokio::test]
async fn a_declined_warehouse_is_skipped() {
    let script = integration_script();
    let summary = declining(integration(), &script).await;

    assert_eq!(summary.status, Status::Done);
    assert_eq!(tasks_that_are(State::Skipped, &summary), ["warehouse"]);
    assert!(script.requests_for("warehouse").is_empty());
    assert_request_has(&script, "report", "No warehouse source was prepared.");
}

#[tokio::test]
async fn a_failed_optional_task_costs_only_itself() {
    let script = integration_script().on("ai-observability", Line::blocked("no wrapper fits"));
    let summary = declining(integration().approve_all(), &script).await;

    assert_eq!(summary.status, Status::Done);
    assert_eq!(tasks_that_are(State::Failed, &summary), ["ai-observability"]);
    assert_eq!(tasks_that_are(State::Done, &summary).len(), 11);
    assert_request_has(&script, "review", "`model_calls` is absent");
    assert_request_has(&script, "report", "no wrapper fits");
}

#[tokio::test]
async fn a_late_failure_still_gets_an_account_of_the_edits() {
    let script = integration_script().on("review", Line::blocked("the app no longer starts"));
    let summary = declining(integration(), &script).await;

    assert_eq!(summary.status, Status::Failed);
    assert!(summary.values.contains_key("report"));
    for text in ["the app no longer starts", "book_listed", "Edited app.js."] {
        assert_request_has(&script, "report", text);
    }
}

#[tokio::test]
async fn a_planner_that_finds_no_app_stops_every_edit() {
    let script = Script::sampling().on("plan", Line::blocked("the folder holds no app"));
    let summary = declining(integration(), &script).await;

    assert_eq!(summary.status, Status::Failed);
    assert_eq!(tasks_that_are(State::Done, &summary), ["report"]);
    assert!(script.requests().iter().all(|request| !request.edits));
}

#[tokio::test]
async fn error_tracking_keeps_the_personal_key_out_of_every_request() {
    const KEY: &str = "a-made-up-personal-key";
    let inputs =
        error_tracking::Inputs { personal_api_key: Some(KEY.into()), ..Default::default() };
    let traits = error_tracking::Traits { uploads_symbols: true, ..Default::default() };
    let upload = json!({"command": "npm run release", "output": "dist", "needs": []});
    let script = Script::sampling().on("configure", Line::value(upload));
    let summary = declining(error_tracking::PROGRAM.run(inputs).traits(traits), &script).await;

    assert_all_done(&summary, 10);
    assert_request_has(&script, "wire-ci", "```sh\nnpm run release\n```");
    assert!(script.requests().iter().all(|request| !request.text().contains(KEY)));
    let (variable, _) = &script.requests_for("test-setup")[0].secrets[0];
    assert_request_has(&script, "test-setup", &format!("`{variable}`"));
}

#[tokio::test]
async fn an_app_with_nothing_to_upload_keeps_its_pipeline() {
    let traits = error_tracking::Traits { uploads_symbols: true, ..Default::default() };
    let script =
        Script::sampling().on("configure", Line::value(json!({"command": null, "needs": []})));
    let run = error_tracking::PROGRAM.run(Default::default()).traits(traits);

    assert_all_done(&declining(run, &script).await, 10);
    assert_request_has(&script, "wire-ci", "Edit nothing.");
    assert_request_has(&script, "test-setup", "Run nothing.");
    assert_request_has(&script, "report", "Leave out any steps about a key.");
}

#[tokio::test]
async fn a_project_that_has_posthog_gains_only_the_client_that_it_lacks() {
    for server_exists in [true, false] {
        let clients = [client("browser", true), client("server", server_exists)];
        let setup = json!({"app": ".", "clients": clients, "checks": []});
        let script = Script::sampling().on("plan", Line::value(setup));
        let traits = error_tracking::Traits { has_posthog: true, ..Default::default() };
        declining(error_tracking::PROGRAM.run(Default::default()).traits(traits), &script).await;

        let prompt = &script.requests_for("capture-exceptions")[0].contract;
        assert_eq!(prompt.contains("plans for `server.ts`"), !server_exists, "{prompt}");
        assert!(!prompt.contains("browser.ts"), "{prompt}");
    }
}

#[tokio::test]
async fn a_server_that_has_pages_is_told_of_the_browser() {
    use preflow_programs::detect::Framework::{Django, Flask, Go, Laravel, Node, Rails};

    for (framework, has_pages) in [Django, Flask, Go, Laravel, Node, Rails]
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let sides = ["server", "browser"].into_iter().take(1 + usize::from(has_pages));
        let clients = Vec::from_iter(sides.map(|side| client(side, false)));
        let setup = json!({"app": ".", "clients": clients, "checks": []});
        let script = integration_script().on("plan", Line::value(setup));
        let traits = posthog_integration::Traits { framework, ..Default::default() };
        declining(integration().traits(traits), &script).await;

        for (task, fact) in [
            ("init", "ph-no-capture"),
            ("init", "/static/array.js"),
            ("identify", "posthog.reset()"),
            ("capture", "never while rendering"),
            ("error-tracking", "capture_exceptions: true"),
            ("review", "AutomationControlled"),
        ] {
            let told = script.requests_for(task)[0].contract.matches(fact).count();
            assert_eq!(told, usize::from(has_pages), "{framework:?}, {task}: {fact}");
        }
    }
}

#[tokio::test]
async fn a_flag_is_created_and_gated_under_one_key() {
    let script = flags_script(Script::sampling());

    assert_all_done(&declining(feature_flags::PROGRAM.run(Default::default()), &script).await, 7);
    assert_request_has(&script, "create", "An export.");
    assert_request_has(&script, "gate-code", "bulk-export");
}

#[tokio::test]
async fn with_no_flag_chosen_nothing_is_created_or_gated() {
    let script = ["choose", "create", "gate-code"]
        .into_iter()
        .fold(Script::sampling(), |script, task| script.on(task, Line::value(json!([]))));

    assert_all_done(&declining(feature_flags::PROGRAM.run(Default::default()), &script).await, 7);
    assert_request_has(&script, "create", "nothing to create");
    assert_request_has(&script, "gate-code", "nothing to gate");
}

#[tokio::test]
async fn each_service_is_told_only_of_its_own_exporter() {
    let services = [service("api", "posthog_node"), service("worker", "posthog_python")];
    let script = Script::sampling().on("plan", Line::value(services));

    assert_all_done(&declining(metrics::PROGRAM.run(Default::default()), &script).await, 6);
    for (task, own, other) in
        [("verify-sdk[0]", "`posthog-node`", "PyPI"), ("verify-sdk[1]", "PyPI", "`posthog-node`")]
    {
        let prompt = &script.requests_for(task)[0].contract;
        assert!(prompt.contains(own) && !prompt.contains(other), "{prompt}");
    }
}

#[tokio::test]
async fn one_service_failing_leaves_the_other_finished_and_reported() {
    let services = [service("api", "posthog_node"), service("worker", "open_telemetry")];
    let script = Script::sampling()
        .on("plan", Line::value(services))
        .on("verify-sdk[0]", Line::blocked("no release fits"))
        .on("instrument-metrics[1]", Line::done().handoff("Added jobs.duration."));
    let summary = declining(metrics::PROGRAM.run(Default::default()), &script).await;

    assert_eq!(summary.status, Status::Failed);
    assert_eq!(tasks_that_are(State::Unreached, &summary), ["instrument-metrics[0]"]);
    assert_request_has(&script, "report", "no release fits");
    assert_request_has(&script, "report", "Added jobs.duration.");
}

#[tokio::test]
async fn the_scanners_are_written_from_what_the_replay_shows() {
    let replay = json!({
        "product": "Cooks save recipes.", "journeys": [], "hidden": [], "checks": [],
        "hosted": {"confirmed": false, "steps": []},
    });
    let script = Script::sampling().on("enable-replay", Line::value(replay));

    assert_all_done(&declining(replay_vision::PROGRAM.run(Default::default()), &script).await, 8);
    for scanner in ["broken-experiences", "user-frustration", "session-summaries"] {
        assert_request_has(&script, &format!("scan-{scanner}"), "Cooks save recipes.");
    }
}

#[test]
fn a_secret_key_is_refused_as_the_project_token() {
    let project = crate::project::Project::with(&[]);
    let run = |token| format!("run metrics --dry-run --input project_token={token}");
    assert!(project.preflow(&run("phc_made_up"), 0).contains("phc_made_up"));
    assert_eq!(project.preflow(&run("phx_made_up"), 2), "");
}
