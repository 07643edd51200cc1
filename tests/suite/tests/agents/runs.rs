//! Back ends inside whole runs: tokens, budgets, progress, and what can be resumed.

use preflow::agent::{Agent, Record, Replay};
use preflow::{Budget, EventKind, RunBuilder, State, Status, Store, Summary};
use preflow_suite::requests::ordered;
use preflow_suite::{postcard, scribe};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::acp::acp;
use crate::mock::model::{calls, openai, says};
use crate::mock::provider::Api;
use crate::mock::server::{Response, Server};
use crate::mock::stdio::MockProgram;
use crate::task::{DONE, KEY, agent, assert_has, attempt};

fn postcard(country: &str, agent: impl Agent) -> RunBuilder<postcard::ProgramSignature> {
    postcard::PROGRAM.run(postcard::Inputs::new(country)).agent(agent)
}

fn reports() -> [String; 3] {
    let values = [
        json!({ "capital": "Paris", "in_europe": true }),
        json!("sunny"),
        json!("Hello from Paris"),
    ];
    values.map(|value| json!({ "status": "done", "summary": "Done.", "value": value }).to_string())
}

fn answers() -> [Response; 3] {
    reports().map(|report| says(&report))
}

/// A run's summary, and the lines of progress that it sent.
pub(crate) async fn watch<S: preflow::Signature<State = ()>>(
    run: RunBuilder<S>,
) -> (Summary, Vec<String>) {
    let (mut run, mut lines) = (run.start().await.unwrap(), Vec::new());
    while let Some(event) = run.next_event().await {
        if let EventKind::TaskOutput { text, .. } = event.kind {
            lines.push(text);
        }
    }
    (run.summary().await.unwrap(), lines)
}

#[tokio::test]
async fn tokens_are_counted_and_priced_alike_in_every_api_streamed_or_not() {
    let prices = "prices.small = { input = 1000, output = 10000, cache_read = 500 }";
    for (api, stream) in Api::ALL.into_iter().flat_map(|api| [(api, true), (api, false)]) {
        let server = Server::scripted(reports().map(|report| api.says(&report)));
        let agent = api.agent(&server, &format!("{prices}\nstream = {stream}"));
        let (summary, _) = watch(postcard("France", agent)).await;
        let usage = summary.usage;
        assert_eq!(
            (summary.status, usage.input_tokens, usage.output_tokens),
            (Status::Done, 300, 30)
        );
        assert!((usage.cost.unwrap() - 3.0 * (0.06 + 0.02 + 0.1)).abs() < 1e-9);
    }
}

#[tokio::test]
async fn a_budget_stops_a_tool_loop() {
    let (dir, server) =
        (TempDir::new().unwrap(), Server::scripted([calls("list", json!({ "path": "." }))]));
    let run =
        scribe::PROGRAM.run(scribe::Inputs::default()).dir(dir.path()).agent(openai(&server, ""));
    let (summary, lines) = watch(run.budget(Budget::default().tokens(300))).await;
    assert_eq!((summary.status, server.received().len()), (Status::Failed, 3));
    assert_has(summary.reason.unwrap(), "300");
    assert_eq!(lines[0], "list .");
}

#[tokio::test]
async fn a_spent_quota_is_not_retried_and_the_run_can_be_resumed() {
    let home = TempDir::new().unwrap();
    let store = Store::open(home.path().join("runs.db")).unwrap();
    let [located, forecast, greeting] = answers();
    let spent =
        Response::new(429, json!({ "error": { "code": "insufficient_quota", "message": KEY } }));
    let server = Server::scripted([located, spent, forecast, greeting]);

    let (summary, _) = watch(postcard("France", openai(&server, "")).store(store.clone())).await;
    assert_eq!((summary.status, server.received().len()), (Status::Failed, 2));
    assert_has(summary.task("forecast").unwrap().reason.as_ref().unwrap(), "the quota is spent");

    let resumed = postcard::PROGRAM
        .resume(store, summary.run)
        .agent(openai(&server, ""))
        .start()
        .await
        .unwrap();
    assert_eq!(resumed.finish().await.unwrap().greeting, "Hello from Paris");
    assert_eq!(server.received().len(), 4);
    let files = home.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.is_file()) {
        let bytes = std::fs::read(file).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(KEY));
    }
}

#[tokio::test]
async fn a_recorded_run_is_replayed_with_its_repairs() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("tape.toml");
    let server = Server::scripted([says("Paris, I think.")].into_iter().chain(answers()));
    let (recorded, _) =
        watch(postcard("France", Record::new(openai(&server, ""), &file).unwrap())).await;
    let (replayed, _) = watch(postcard("France", Replay::open(&file).unwrap())).await;
    assert_eq!((replayed.status, &replayed.values), (Status::Done, &recorded.values));

    let (changed, _) = watch(postcard("Peru", Replay::open(&file).unwrap())).await;
    assert_has(
        changed.task("locate").unwrap().reason.as_ref().unwrap(),
        "is now: Name the capital of Peru",
    );
}

#[tokio::test]
async fn a_commands_stderr_is_progress_in_whole_lines() {
    let script =
        r#"printf "one\ntw" >&2; sleep 0.05; printf "o $OPENAI_API_KEY\nthree" >&2; exit 1"#;
    let (_, lines) = watch(postcard("France", agent(&format!("cmd:sh -c '{script}'"), ""))).await;
    assert_eq!(lines[..3], ["one", "two [secret]", "three"]);
}

#[tokio::test]
async fn a_coding_agents_work_and_spending_are_reported() {
    let program = MockProgram::new("", |wire| {
        let prompt = wire.prompted();
        ["Look", "ing.\n"].iter().for_each(|piece| wire.say(piece));
        wire.update(
            json!({ "sessionUpdate": "tool_call", "toolCallId": "1", "title": "Read notes" }),
        );
        for amount in [0.25, 0.75] {
            let cost = json!({ "amount": amount, "currency": "USD" });
            wire.update(
                json!({ "sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": cost }),
            );
        }
        wire.say(DONE);
        let usage: Value = json!({ "totalTokens": 130, "inputTokens": 20, "outputTokens": 10, "cachedReadTokens": 100 });
        wire.respond(&prompt, json!({ "stopReason": "end_turn", "usage": usage }));
    });
    // The budget ends the run after its first task.
    let run = scribe::PROGRAM
        .run(scribe::Inputs::default())
        .agent(acp(&program, ""))
        .budget(Budget::default().tokens(100));
    let (summary, lines) = watch(run).await;
    program.finish();
    assert_eq!(lines[..2], ["Looking.", "Read notes"]);
    assert_eq!(summary.task("editor").unwrap().state, State::Done);
    assert_eq!(summary.usage, preflow::agent::Usage::tokens(120, 10).costing(0.75));
}

#[tokio::test]
async fn a_schema_goes_out_with_its_fields_in_the_order_declared() {
    let dry = ordered::PROGRAM.run(ordered::Inputs::default()).dry_run().await.unwrap();
    let request = |task| dry.tasks.iter().find(|it| it.task.name() == task)?.request.as_ref();
    // The second has a map, which no strict schema can hold.
    for (task, fields) in [("solve", "reasoning working answer"), ("explore", "why steps by_name")]
    {
        let server = Server::scripted([says(DONE)]);
        attempt(&openai(&server, ""), request(task).unwrap()).await.unwrap();
        let format = &server.received()[0].body["response_format"]["json_schema"];
        assert_eq!(format["strict"], task == "solve");
        let names = |schema: &Value| {
            Vec::from_iter(schema["properties"].as_object().unwrap().keys().cloned()).join(" ")
        };
        let report = &format["schema"];
        assert_eq!(names(report), "value summary status handoff questions");
        let value = if task == "solve" {
            &report["properties"]["value"]
        } else {
            &report["$defs"]["Outside"]
        };
        assert!(names(value).starts_with(fields), "{value}");
    }
}

#[tokio::test]
async fn a_tag_beside_a_reference_is_not_made_strict() {
    let dry = ordered::PROGRAM.run(ordered::Inputs::default()).dry_run().await.unwrap();
    let act = dry.tasks.into_iter().find(|it| it.task.name() == "act").unwrap();
    let server = Server::scripted([says(DONE)]);
    attempt(&openai(&server, ""), &act.request.unwrap()).await.unwrap();
    assert_eq!(server.received()[0].body["response_format"]["json_schema"]["strict"], false);
}
