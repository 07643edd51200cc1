//! A host's hold on a run: events, answers, cancellation and budgets.

use std::time::Duration;

use preflow::agent::{Agent, Error as AgentError, Reply, Request, Session, Usage};
use preflow::testing::{Line, Script};
use preflow::{Budget, Error, Event, Status};
use preflow_suite::runtime::{intake, planned, rework};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::{next_wait, reason, states, watch};

#[tokio::test]
async fn events_tell_the_run_in_order_and_survive_json() {
    let inputs = rework::Inputs { parts: vec!["a".into()] };
    let (events, _) =
        watch(rework::PROGRAM.run(inputs).agent(Script::sampling()).start().await.unwrap()).await;
    let json: Vec<_> = events.iter().map(|event| json!(event)).collect();
    let names: Vec<_> = json.iter().map(|event| event["event"].as_str().unwrap()).collect();
    assert_eq!(names[..4], ["run_started", "prompts_loaded", "task_started", "task_finished"]);
    assert_eq!(names.last(), Some(&"run_finished"));
    assert_eq!(
        (&json[1]["source"], &json[2]["task"], &json[2]["item"]),
        (&json!("bundle"), &json!("make"), &json!(0))
    );
    for (event, json) in events.iter().zip(json) {
        assert_eq!(serde_json::from_value::<Event>(json).unwrap().kind, event.kind);
    }
}

#[tokio::test]
async fn a_waiting_item_holds_no_place_and_takes_its_own_answer() {
    let script = Script::sampling()
        .on("make[0]", Line::asks("Which steel?"))
        .on("make[0]", Line::value("axle"));
    let inputs = rework::Inputs { parts: vec!["a".into(), "b".into()] };
    let mut run = rework::PROGRAM.run(inputs).agent(script.clone()).jobs(1).start().await.unwrap();
    let task = next_wait(&mut run).await;

    let refusal = |result: Result<(), Error>| result.unwrap_err().to_string();
    assert_eq!(
        refusal(run.answer("make[1]", "x").await),
        "`make[1]` is not waiting; the run waits at `make[0]`"
    );
    assert_eq!(refusal(run.answer("mkae", "x").await), "unknown task `mkae`; did you mean `make`?");
    assert_eq!(refusal(run.approve(&task).await), "`make[0]` waits for an answer to its questions");
    assert_eq!(script.requests_for("make[1]").len(), 1);
    run.answer(task, "Stainless.").await.unwrap();

    assert_eq!(run.finish().await.unwrap().piece[0], "axle");
    let again = script.requests_for("make[0]").remove(1).brief;
    assert!(
        again.contains("already begun")
            && again.contains("Which steel?")
            && again.contains("Stainless.")
    );
}

#[tokio::test]
async fn a_run_waits_for_as_long_as_somebody_could_answer() {
    let start =
        || planned::PROGRAM.run(planned::Inputs::default()).agent(Script::sampling()).start();
    let unanswered = start().await.unwrap().finish().await.unwrap_err();
    assert_eq!(unanswered.to_string(), "the run waits for a person at `survey`");

    let mut run = start().await.unwrap();
    let (task, control) = (next_wait(&mut run).await, run.control());
    let summary = tokio::spawn(run.summary());
    tokio::task::yield_now().await;
    control.reject(task).await.unwrap();
    let summary = summary.await.unwrap().unwrap();
    assert_eq!((summary.status, reason(&summary, "survey")), (Status::Done, "declined"));
    assert!(control.approve("survey").await.unwrap_err().to_string().contains("has stopped"));
}

/// An agent that never answers, and says when it starts and when it is closed.
struct Stuck(mpsc::UnboundedSender<&'static str>);

impl Agent for Stuck {
    async fn reply(&self, _: &Request, _: &mut Session) -> Result<Reply, AgentError> {
        self.0.send("started").unwrap();
        std::future::pending().await
    }

    async fn close(&self, _: &mut Session) {
        self.0.send("closed").unwrap();
    }
}

#[tokio::test]
async fn cancelling_or_dropping_a_run_ends_its_agents() {
    for cancel in [true, false] {
        let (say, mut said) = mpsc::unbounded_channel();
        let run =
            intake::PROGRAM.run(intake::Inputs::default()).agent(Stuck(say)).start().await.unwrap();
        assert_eq!(said.recv().await, Some("started"));
        if cancel {
            run.cancel();
            let summary = run.summary().await.unwrap();
            assert_eq!(summary.status, Status::Interrupted);
            assert_eq!(
                states(&summary),
                "register:pending summarize:pending file:pending account:pending"
            );
        } else {
            drop(run);
        }
        assert_eq!((said.recv().await, said.recv().await), (Some("closed"), None));
    }
}

#[tokio::test(start_paused = true)]
async fn a_spent_budget_stops_the_run_and_keeps_what_was_paid_for() {
    let paid = || {
        Line::done().spending(Usage::tokens(90, 10).costing(0.5)).taking(Duration::from_secs(40))
    };
    for (budget, seconds, why) in [
        (Budget::default().tokens(100), 40, "the budget of 100 tokens is spent (100 used)"),
        (Budget::default().cost(0.25), 40, "the cost budget of 0.25 is spent (0.5000 used)"),
        (Budget::default().time(Duration::from_secs(50)), 50, "the budget of 50s is spent"),
    ] {
        let script = Script::sampling().on("register", paid()).on("summarize", paid());
        let start = Instant::now();
        let run = intake::PROGRAM.run(intake::Inputs::default()).agent(script).budget(budget);
        let summary = run.start().await.unwrap().summary().await.unwrap();
        assert_eq!((summary.status, summary.reason.as_deref()), (Status::Failed, Some(why)));
        assert_eq!(
            states(&summary),
            "register:done summarize:pending file:pending account:pending"
        );
        assert_eq!(start.elapsed().as_secs(), seconds);
    }
}
