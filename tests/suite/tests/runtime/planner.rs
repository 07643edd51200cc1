//! A planner's queue, in both modes.

use std::time::Duration;

use preflow::testing::{Line, Script};
use preflow::{Event, GraphMode, Summary};
use preflow_suite::runtime::planned::{Inputs, PROGRAM};
use serde_json::{Value, json};

use crate::{named, reason, states, watch};

/// A queue from entries such as `verify < tune install`.
fn queue(entries: &[&str]) -> Value {
    let entry = |entry: &&str| {
        let (task, after) = entry.split_once(" < ").unwrap_or((entry, ""));
        json!({ "task": task, "after": Vec::from_iter(after.split_whitespace()), "note": format!("Note for {task}.") })
    };
    entries.iter().map(entry).collect()
}

async fn run(mode: GraphMode, queue: Value) -> (Vec<Event>, Summary, Script) {
    let script = Script::sampling()
        .on("plan", Line::done().queue(queue))
        .on("plan", Line::blocked("enough"))
        .on("install", Line::done().taking(Duration::from_secs(1)));
    let run = PROGRAM.run(Inputs::default()).agent(script.clone()).graph(mode).approve_all();
    let (events, summary) = watch(run.start().await.unwrap()).await;
    (events, summary, script)
}

fn order(script: &Script) -> String {
    Vec::from_iter(script.requests().iter().map(|request| request.task.to_string())).join(" ")
}

#[tokio::test(start_paused = true)]
async fn a_queue_that_agrees_logs_nothing_though_it_states_implied_edges() {
    let agreeing = [
        "install",
        "tune < install",
        "verify < tune install",
        "pin < install",
        "report < verify pin tune",
    ];
    for mode in [GraphMode::Typed, GraphMode::Planner] {
        let (events, summary, script) = run(mode, queue(&agreeing)).await;
        assert_eq!(
            [named(&events, "graph_diff"), named(&events, "exclusions_differ")].concat(),
            Vec::<Value>::new()
        );
        assert_eq!(summary.to_string(), "the run is done");
        assert!(
            script.requests_for("pin")[0]
                .brief
                .contains("## The planner's note\n\n```text\nNote for pin.\n```")
        );
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_planner_whose_order_is_followed_is_asked_for_one() {
    let silent = json!(["install", "verify", "pin", "report"].map(|task| json!({ "task": task })));
    for mode in [GraphMode::Typed, GraphMode::Planner] {
        let (events, _, script) = run(mode, silent.clone()).await;
        let (request, is_asked) = (script.requests().remove(0), mode == GraphMode::Planner);
        assert_eq!(request.brief.contains("\"after\""), is_asked);
        assert_eq!(json!(request.report_schema).to_string().contains("\"after\""), is_asked);
        assert_eq!(named(&events, "graph_diff")[0]["edges_only_in_flow"] != json!([]), is_asked);
    }
}

#[tokio::test(start_paused = true)]
async fn the_planner_is_offered_the_resolved_tasks() {
    let (_, _, script) = run(GraphMode::Typed, json!([])).await;
    let brief = script.requests().remove(0).brief;
    assert_eq!(
        Vec::from_iter(brief.lines().filter(|line| line.starts_with("- `"))),
        [
            "- `install` (required): Installs the library.",
            "- `tune` (optional; after `install`)",
            "- `verify` (required; after `tune`)",
            "- `pin` (required; after `install`)",
            "- `report` (required; after `verify`, `pin`)",
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn in_typed_mode_a_queue_is_corrected_and_order_holds_past_what_it_leaves_out() {
    let wild =
        ["verify < report", "install < verify", "extend", "deploy", "report < install", "install"];
    let (events, summary, script) = run(GraphMode::Typed, queue(&wild)).await;
    assert_eq!(
        states(&summary),
        "plan:done install:done tune:skipped verify:done pin:done extend:skipped survey:done report:done"
    );
    assert_eq!(reason(&summary, "tune"), "left out by the planner");
    assert_eq!(order(&script), "plan install survey verify pin report");
    assert_eq!(
        named(&events, "graph_diff"),
        [json!({
            "event": "graph_diff",
            "tasks_only_in_flow": ["tune", "pin"],
            "tasks_only_in_queue": ["deploy", "extend"],
            "edges_only_in_flow": [],
            "edges_only_in_queue": [{ "task": "install", "after": "verify" }, { "task": "verify", "after": "report" }],
        })]
    );
    assert_eq!(
        named(&events, "exclusions_differ"),
        [
            json!({ "event": "exclusions_differ", "left_out_by_planner": ["tune", "pin"], "left_out_by_flow": ["extend"] })
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn in_planner_mode_its_edges_replace_after_but_not_reads_or_the_sink() {
    let (events, _, script) =
        run(GraphMode::Planner, queue(&["report", "pin", "verify", "install < verify"])).await;
    assert_eq!(order(&script), "plan verify survey install pin report");
    let only_in_flow = &named(&events, "graph_diff")[0]["edges_only_in_flow"];
    assert!(
        only_in_flow.as_array().unwrap().contains(&json!({ "task": "verify", "after": "install" }))
    );
}

#[tokio::test(start_paused = true)]
async fn in_planner_mode_a_faulty_queue_goes_back_and_never_runs() {
    let faulty =
        ["install < pin", "pin < tune nothing", "verfy", "extend", "survey", "pin", "report"];
    let (_, summary, script) = run(GraphMode::Planner, queue(&faulty)).await;
    assert_eq!(
        script.requests()[1].repairs[0].faults,
        [
            "queue: a cycle, counting the edges that cannot change: `install` waits for `pin` waits for `install`",
            "queue[1].after: `tune` is not in the queue",
            "queue[1].after: unknown task `nothing`; there are `install`, `tune`, `verify`, `pin` and `report`",
            "queue[2].task: unknown task `verfy`; did you mean `verify`?",
            "queue[3].task: `extend` is not part of this run",
            "queue[4].task: `survey` is queued by the runner, never by the planner",
            "queue[5].task: `pin` is in the queue twice",
            "queue: `verify` is required, and is missing",
        ]
    );
    assert_eq!(
        (order(&script).as_str(), reason(&summary, "plan")),
        ("plan plan", "blocked: enough")
    );
}

#[tokio::test(start_paused = true)]
async fn a_huge_queue_makes_no_huge_event_or_repair() {
    let huge: Value =
        (0..20_000).map(|n| json!({ "task": format!("task-{n}"), "after": ["install"] })).collect();
    let (events, summary, _) = run(GraphMode::Typed, huge.clone()).await;
    assert_eq!(
        named(&events, "graph_diff")[0]["tasks_only_in_queue"].as_array().unwrap().len(),
        200
    );
    assert_eq!(summary.to_string(), "the run is done");
    let (_, _, script) = run(GraphMode::Planner, huge).await;
    assert_eq!(script.requests()[1].repairs[0].faults.len(), 30);
}
