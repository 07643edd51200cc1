//! Each program's resolved graph, and what its planner is offered, in every variant.

use std::collections::{BTreeMap, BTreeSet};

use crate::project::Project;

/// Each task with the tasks that it comes after.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// Reads lines of the form `task: the tasks before it`.
fn parse(lines: &str) -> Graph {
    let entry = |(task, after): (&str, &str)| {
        (task.trim().to_owned(), after.split_whitespace().map(str::to_owned).collect())
    };
    lines.lines().filter_map(|line| line.split_once(':')).map(entry).collect()
}

fn ancestors(graph: &Graph, task: &str) -> BTreeSet<String> {
    let further = graph[task].iter().flat_map(|parent| ancestors(graph, parent));
    further.chain(graph[task].iter().cloned()).collect()
}

/// Adds each edge that others imply, so that graphs with the same order are equal.
fn closed(graph: &Graph) -> Graph {
    graph.keys().map(|task| (task.clone(), ancestors(graph, task))).collect()
}

fn resolved(project: &Project, program: &str) -> Graph {
    let graph = project.graph(program);
    let entry = |task: &serde_json::Value| {
        let after = serde_json::from_value(task["after"].clone()).unwrap();
        (task["task"].as_str().unwrap().to_owned(), after)
    };
    graph["tasks"].as_array().unwrap().iter().map(entry).collect()
}

fn offered(project: &Project, program: &str) -> BTreeSet<String> {
    let request = project.planner_request(program);
    let (_, offers) = request.rsplit_once("The tasks are:").unwrap();
    let names = offers.lines().filter_map(|line| line.strip_prefix("- `")?.split_once('`'));
    names.map(|(name, _)| name.to_owned()).collect()
}

#[track_caller]
fn assert_resolves(project: &Project, program: &str, expected: &str) {
    let expected = parse(expected);
    assert_eq!(closed(&resolved(project, program)), closed(&expected), "{program}");

    // The runner queues `warehouse` itself.
    let plannable = expected.into_keys().filter(|task| task != "plan" && task != "warehouse");
    assert_eq!(offered(project, program), plannable.collect(), "{program}");
}

/// The start of the three programs that leave an existing PostHog alone, and what their next task follows.
fn opening(has_posthog: bool) -> (&'static str, &'static str) {
    if has_posthog {
        ("plan:", "plan")
    } else {
        ("plan:\ninstall: plan\ninit: plan", "install init")
    }
}

#[test]
fn posthog_integration() {
    const NEITHER: &str = "review: capture error-tracking";
    const LOGS: &str = "logs: capture\nreview: logs error-tracking";
    const BOTH: &str =
        "ai-observability: capture\nlogs: ai-observability\nreview: logs error-tracking";

    let project = Project::with(&[]);
    for (aio_logs, llm, middle) in [
        (true, "yes", BOTH),
        (true, "unknown", BOTH),
        (true, "no", LOGS),
        (false, "yes", NEITHER),
        (false, "unknown", NEITHER),
        (false, "no", NEITHER),
    ] {
        for (sources, end) in [
            (false, "report: review dashboard"),
            (true, "warehouse: plan\nreport: review dashboard warehouse"),
        ] {
            let program = format!(
                "posthog-integration --flag default_aio_logs={aio_logs} \
                 --trait calls_llm_api={llm} --trait has_data_sources={sources}"
            );
            let expected = format!(
                "plan:
                 install: plan
                 init: plan
                 identify: install init
                 error-tracking: install init
                 capture: identify
                 dashboard: capture
                 {middle}
                 {end}"
            );
            assert_resolves(&project, &program, &expected);
        }
    }
}

#[test]
fn error_tracking() {
    const PLAIN: &str = "verify: capture-exceptions\nreport: verify";
    const UPLOAD: &str = "
        configure: capture-exceptions
        credentials: plan
        wire-ci: configure credentials
        test-setup: wire-ci
        verify: configure
        report: verify test-setup";

    let project = Project::with(&[]);
    for has_posthog in [false, true] {
        for (uploads, end) in [(false, PLAIN), (true, UPLOAD)] {
            let (start, ready) = opening(has_posthog);
            assert_resolves(
                &project,
                &format!(
                    "error-tracking --trait has_posthog={has_posthog} --trait uploads_symbols={uploads}"
                ),
                &format!("{start}\ncapture-exceptions: {ready}\n{end}"),
            );
        }
    }
}

#[test]
fn feature_flags() {
    for has_posthog in [false, true] {
        let (start, ready) = opening(has_posthog);
        assert_resolves(
            &Project::with(&[]),
            &format!("feature-flags --trait has_posthog={has_posthog}"),
            &format!(
                "{start}
                 choose: {ready}
                 create: choose
                 gate-code: create
                 report: gate-code"
            ),
        );
    }
}

#[test]
fn metrics() {
    assert_resolves(
        &Project::with(&[]),
        "metrics",
        "plan:
         verify-sdk: plan
         instrument-metrics: verify-sdk
         report: instrument-metrics",
    );
}

#[test]
fn replay_vision() {
    for has_posthog in [false, true] {
        let (start, ready) = opening(has_posthog);
        assert_resolves(
            &Project::with(&[]),
            &format!("replay-vision --trait has_posthog={has_posthog}"),
            &format!(
                "{start}
                 enable-replay: {ready}
                 scan-broken-experiences: enable-replay
                 scan-user-frustration: enable-replay
                 scan-session-summaries: enable-replay
                 report: scan-broken-experiences scan-user-frustration scan-session-summaries"
            ),
        );
    }
}

#[test]
fn a_project_that_has_posthog_is_not_set_up_twice() {
    let project = Project::with(&[("requirements.txt", "django\nposthog\n")]);
    let expected = "plan:\ncapture-exceptions: plan\nverify: capture-exceptions\nreport: verify";
    assert_resolves(&project, "error-tracking", expected);

    for program in ["posthog-integration", "feature-flags", "metrics", "replay-vision"] {
        assert!(project.planner_request(program).contains("already has PostHog"), "{program}");
    }
}

#[test]
fn the_planner_of_a_monorepo_is_told_of_its_apps() {
    let project = Project::with(&[
        ("apps/site/package.json", r#"{"dependencies": {"next": "15"}}"#),
        ("services/billing/requirements.txt", "flask\n"),
    ]);
    let request = project.planner_request("metrics");
    assert!(request.contains("apps/site") && request.contains("services/billing"), "{request}");
}
