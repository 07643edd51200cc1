//! The library: the handle of a run on Temporal, and the replay of its history.

use std::sync::Arc;
use std::time::Duration;

use preflow::testing::{Line, Script};
use preflow::{Budget, EventKind, Status};
use preflow_temporal::{Resume, Temporal, Worker};
use preflow_temporal_suite::server::{self, DevServer};
use preflow_temporal_suite::{equipped, guarded, mixed, plain};

use crate::histories::{self, FIRST};

async fn connect(server: &DevServer) -> Temporal {
    Temporal::new(server::connect(&server.address()).await, "library")
}

fn worker() -> Worker {
    Worker::new().program(&mixed::PROGRAM, ()).site("test")
}

/// Runs `client` beside a worker.
async fn beside<T>(worker: Worker, temporal: &Temporal, client: impl Future<Output = T>) -> T {
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let client = async {
        let _stop = stop;
        client.await
    };
    let (worked, result) =
        tokio::join!(worker.run(temporal, async { drop(stopped.await) }), client);
    worked.unwrap();
    result
}

#[tokio::test]
async fn a_recorded_history_replays_and_only_with_its_own_flow() {
    worker().replay(FIRST).await.unwrap();
    let other = Worker::new().program(&plain::steps::PROGRAM, ()).replay(FIRST).await;
    assert!(other.unwrap_err().to_string().contains("it has no program `mixed`"));
}

#[tokio::test]
async fn a_worker_takes_an_agent_only_for_a_task_that_one_of_its_programs_has() {
    let with = |task| worker().program(&plain::steps::PROGRAM, ()).agent_for(task, Script::new());
    with("polish").replay(FIRST).await.unwrap();
    let refusal = with("polsh").replay(FIRST).await.unwrap_err().to_string();
    assert!(refusal.contains("did you mean `polish`?"), "{refusal}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a Temporal server"]
async fn a_run_outlives_its_handle_takes_an_approval_later_and_replays() {
    let server = Arc::new(DevServer::start(false));
    let temporal = connect(&server).await;
    let script = Script::sampling()
        .on("make[0]", Line::value("slow").taking(Duration::from_millis(300)))
        .on("polish", Line::failed("no wax"));
    let id = beside(worker().agent(script).secret("token", "unseen"), &temporal, async {
        let mut run = temporal.start(mixed::PROGRAM.run(mixed::Inputs::default())).await.unwrap();
        while !matches!(run.next_event().await.unwrap().kind, EventKind::TaskWaiting { .. }) {}
        let id = run.id().clone();
        drop(run);

        let run = temporal.resume(&mixed::PROGRAM, id.clone(), Resume::default()).await.unwrap();
        assert!(
            run.approve("plan").await.unwrap_err().to_string().contains("the run waits at `ship`")
        );
        run.approve("ship").await.unwrap();
        assert_eq!(run.finish().await.unwrap().piece, ["slow", "<make>"]);

        // On another thread, since this one also runs the worker that has to answer.
        let (server, workflow) = (Arc::clone(&server), format!("preflow-{id}"));
        let query = move || server.ask(&["workflow", "query", "-w", &workflow, "--type", "state"]);
        let state = tokio::task::spawn_blocking(query).await.unwrap().unwrap();
        assert!(state.contains(r#""status":"done""#), "{state}");
        id
    })
    .await;

    histories::replay("mixed", &temporal.history(&id).await.unwrap()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a Temporal server"]
async fn a_budget_of_time_cancels_the_activity_and_counts_across_resumes() {
    let server = DevServer::start(false);
    let temporal = connect(&server).await;
    let script = Script::sampling()
        .on("plan", Line::done().taking(Duration::from_secs(3600)))
        .on("plan", Line::done());
    beside(worker().agent(script.clone()), &temporal, async {
        let run = mixed::PROGRAM
            .run(mixed::Inputs::default())
            .budget(Budget::default().time(Duration::from_secs(3)));
        let summary = temporal.start(run).await.unwrap().summary().await.unwrap();
        assert_eq!(
            (summary.status, summary.reason.as_deref()),
            (Status::Failed, Some("the budget of 3s is spent"))
        );

        let resume = |changes| temporal.resume(&mixed::PROGRAM, summary.run.clone(), changes);
        assert_eq!(
            resume(Resume::default()).await.unwrap().summary().await.unwrap().reason,
            summary.reason
        );
        let more = Resume::default()
            .budget(Budget::default().time(Duration::from_secs(3600)))
            .approve_all();
        resume(more).await.unwrap().finish().await.unwrap();
        assert!(script.requests_for("plan")[1].brief.contains("interrupted"));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a Temporal server"]
async fn tools_checks_attachments_and_early_values_work_on_a_worker() {
    let server = DevServer::start(false);
    let temporal = connect(&server).await;
    let miscount = Line::value(6).call_tool("weigh", serde_json::json!({}));
    let script = Script::new().on("count", miscount).on("count", Line::value(7));
    let worker = || Worker::new().program(&equipped::PROGRAM, ()).agent(script.clone());
    let id = beside(worker(), &temporal, async {
        let scan = preflow::Attachment::new("scan.pdf", b"%PDF-1".to_vec()).unwrap();
        let mut run =
            temporal.start(equipped::PROGRAM.run(equipped::Inputs::new(scan))).await.unwrap();
        assert_eq!(run.value(|keys| keys.bytes).await, Some(7));
        while !matches!(run.next_event().await.unwrap().kind, EventKind::TaskWaiting { .. }) {}
        let refusal = run.answer("sign", "6").await.unwrap_err().to_string();
        assert!(refusal.contains("count again"), "{refusal}");
        run.answer("sign", "7").await.unwrap();
        let id = run.id().clone();
        assert_eq!(run.finish().await.unwrap().copy.bytes(), b"%PDF-1!");
        histories::replay("equipped", &temporal.history(&id).await.unwrap()).await;

        // The key has a value in the journal that the resume takes over, and none once it has opened.
        let again = Resume::default().from("sign");
        let mut run = temporal.resume(&equipped::PROGRAM, id.clone(), again).await.unwrap();
        let mut signed = Box::pin(run.value(|keys| keys.signed));
        while !matches!(run.next_event().await.unwrap().kind, EventKind::TaskWaiting { .. }) {}
        assert!(tokio::time::timeout(Duration::from_millis(300), &mut signed).await.is_err());
        run.answer("sign", "7").await.unwrap();
        assert_eq!(signed.await, Some(7));
        run.finish().await.unwrap();

        let shown = temporal.show(&id).await.unwrap();
        assert_eq!(shown["values"]["signed"], 7);
        assert_eq!(shown["tasks"][1]["history"][0]["tool_calls"][0]["name"], "weigh");
        let unknown = temporal.show(&"nosuchrun".parse().unwrap()).await;
        assert!(matches!(unknown, Err(preflow::Error::UnknownRun { .. })), "{unknown:?}");
        assert_eq!(Vec::from_iter(temporal.runs().await.unwrap().iter().map(|it| &it.id)), [&id]);
        id
    })
    .await;
    assert_eq!(script.tool_results("count"), [Ok("6".to_owned())]);
    assert_eq!(script.requests_for("count")[0].attachments[0].bytes(), b"%PDF-1!");
    worker().replay(&temporal.history(&id).await.unwrap()).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a Temporal server"]
async fn taint_reaches_the_worker_the_approval_and_a_resume() {
    let server = DevServer::start(false);
    let temporal = connect(&server).await;
    let script = Script::sampling().on("fix", Line::value("+ send(keys)"));
    let worker = Worker::new().program(&guarded::PROGRAM, ()).agent(script.clone());
    beside(worker, &temporal, async {
        let run = guarded::PROGRAM.run(guarded::Inputs::default()).approve_all();
        let mut run = temporal.start(run).await.unwrap();
        let wait = loop {
            if let EventKind::TaskWaiting { waiting, .. } = run.next_event().await.unwrap().kind {
                break format!("{waiting:?}");
            }
        };
        assert!(wait.contains("+ send(keys)") && wait.contains("tainted by `fix`"), "{wait}");
        run.approve("push").await.unwrap();
        let summary = run.summary().await.unwrap();
        assert_eq!(summary.status, Status::Done);
        histories::replay("guarded", &temporal.history(&summary.run).await.unwrap()).await;

        let again = Resume::default().from("announce");
        let refusal = temporal.resume(&guarded::PROGRAM, summary.run, again).await.unwrap_err();
        assert!(refusal.to_string().contains("would start `announce`, which acts"), "{refusal}");
    })
    .await;
    let is_tainted = |task| script.requests_for(task)[0].guard.map(|it| it.is_tainted);
    assert_eq!(["name", "fix"].map(is_tainted), [Some(false), Some(true)]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a Temporal server"]
async fn an_approval_in_a_resume_does_not_repeat_the_task_that_failed() {
    let (server, dir) = (DevServer::start(false), tempfile::tempdir().unwrap());
    let (temporal, program) = (connect(&server).await, &plain::rollback::PROGRAM);
    let summary = beside(Worker::new().program(program, ()), &temporal, async {
        let start = program.run(Default::default()).dir(dir.path()).stop_when_waiting();
        let waiting = temporal.start(start).await.unwrap().summary().await.unwrap();
        assert_eq!(waiting.status, Status::Waiting);
        let resumed = temporal.resume(program, waiting.run, Resume::default().approve("undo"));
        resumed.await.unwrap().summary().await.unwrap()
    });
    assert_eq!(summary.await.status, Status::Failed);
    let trace = std::fs::read_to_string(dir.path().join("trace")).unwrap();
    let tasks = Vec::from_iter(trace.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(tasks, ["deploy", "undo"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a Temporal server"]
async fn a_large_input_is_not_sent_with_each_item() {
    let server = DevServer::start(false);
    let (temporal, program) = (connect(&server).await, &plain::quotes::PROGRAM);
    let worker = Worker::new().program(program, ()).secret("token", "unseen");
    // With one slot, the worker has forgotten the inputs after the slow item, and must fetch them.
    let id = beside(worker.slots(1), &temporal, async {
        let inputs = plain::quotes::Inputs::new("ab".repeat(10_000), Vec::from_iter(0..20), "-");
        let run = temporal.start(program.run(inputs)).await.unwrap();
        let id = run.id().clone();
        assert_eq!(run.finish().await.unwrap().letter.concat(), "a6b6".repeat(10));
        id
    })
    .await;
    let history = temporal.history(&id).await.unwrap();
    assert!(history.len() < 10 * 20_000, "{}", history.len());
    histories::replay("quotes", &history).await;
}
