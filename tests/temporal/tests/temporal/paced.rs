//! Decisions with fields, paced loops, backoffs and asks, locally and on Temporal.

use preflow_temporal::Temporal;
use preflow_temporal_suite::server::{self, DevServer};
use preflow_test_support::{Ran, wait_until};
use serde_json::{Value, json};

use crate::{Project, histories};

/// Takes `survey` through good and bad answers, backoffs, and a failed item. A refusal gives its message.
fn run_commands(project: &Project) -> Vec<Value> {
    let step = |words: &[&str], exit| {
        let ran = Ran::of(project.command(words).arg("--json")).exits(exit);
        if ran.stdout.is_empty() {
            return ran.stderr.into();
        }
        let mut summary = ran.json();
        summary.as_object_mut().unwrap().remove("run");
        summary
    };
    let answer = |answer: &str, exit| step(&["resume", "last", "--answer", answer], exit);
    vec![
        step(&["run", "survey", "--input", "max_rounds=0"], 2),
        step(&["run", "survey", "--yes"], 3),
        answer("steer=search", 2),
        step(&["resume", "last", "--reject", "steer"], 2),
        answer(r#"steer={"kind": "search", "topics": ["a", "b", "c"]}"#, 3),
        answer(r#"steer={"kind": "search", "topics": ["d"]}"#, 3),
        answer("steer=Finish", 3),
        answer(r#"choose=["in", "away", "last"]"#, 3),
        step(&["resume", "last"], 3),
        step(&["resume", "last", "--reject", "thank"], 0),
    ]
}

/// Replays the history of the last run.
#[tokio::main]
async fn replay(server: &DevServer, project: &Project) {
    let runs = project.call(&["runs", "--json"]).exits(0).json();
    let temporal = Temporal::new(server::connect(&server.address()).await, "preflow");
    let history = temporal.history(&runs[0]["run"].as_str().unwrap().parse().unwrap()).await;
    histories::replay(runs[0]["program"].as_str().unwrap(), &history.unwrap()).await;
}

#[test]
#[ignore = "needs a Temporal server"]
fn the_newer_constructs_come_to_the_same_locally_and_on_temporal_and_replay() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let _worker = project.worker(&[]);
    let (remote, local) = (run_commands(&project), run_commands(&Project::new(None)));
    for (step, (remote, local)) in remote.iter().zip(&local).enumerate() {
        assert_eq!(remote, local, "step {step}");
    }
    let tasks = |step: usize, name: &str, field: &str| {
        let tasks =
            remote[step]["tasks"].as_array().unwrap().iter().filter(|it| it["task"] == name);
        Value::from_iter(tasks.map(|task| task[field].clone()))
    };
    assert!(remote[2].as_str().unwrap().contains("step.topics: missing"), "{}", remote[2]);
    assert_eq!(tasks(6, "read", "attempts"), json!([2, 2, 2, 2, 0]));
    assert_eq!(
        tasks(5, "steer", "waiting")[2]["reads"],
        json!({ "rounds.notes": [["on a", "on b", "on c"], ["on d"]] })
    );
    assert_eq!(tasks(7, "send", "state"), json!(["done", "failed", "unreached"]));
    assert_eq!(tasks(9, "send", "attempts"), json!([1, 2, 1]));
    replay(&server, &project);
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_backoff_is_one_timer_that_outlives_its_worker_and_replays() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let mut first = project.worker(&[]);
    let client = project.command(&["run", "patient", "--json"]).spawn().unwrap();
    wait_until("the first attempt runs", || project.steps() == "knock");
    let run = project.call(&["runs", "--json"]).exits(0).json()[0]["run"].take();
    let workflow = format!("preflow-{}", run.as_str().unwrap());
    let history = || server.ask(&["workflow", "show", "-w", &workflow]).unwrap();
    wait_until("the timer is set", || history().contains("TimerStarted"));
    first.0.kill().unwrap();
    let second = project.worker(&[]);

    let ran = Ran::from(client.wait_with_output().unwrap()).exits(0);
    assert_eq!(
        (&ran.json()["values"]["attempt"], project.trace()[1].1),
        (&json!(2), second.0.id())
    );
    let history = history();
    assert_eq!(["TimerStarted", "TimerFired"].map(|event| history.matches(event).count()), [1, 1]);
    replay(&server, &project);
}
