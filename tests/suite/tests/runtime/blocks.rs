//! `for` and `repeat`.

use std::time::Duration;

use preflow::Summary;
use preflow::testing::{Line, Script};
use preflow_suite::runtime::rework::{Inputs, PROGRAM};
use serde_json::json;

use crate::{reason, states};

async fn run(parts: &[&str], script: &Script) -> Summary {
    let inputs = Inputs { parts: parts.iter().map(|part| (*part).to_owned()).collect() };
    PROGRAM.run(inputs).agent(script.clone()).start().await.unwrap().summary().await.unwrap()
}

fn verdict(passed: bool) -> Line {
    Line::value(json!({ "passed": passed }))
}

#[tokio::test]
async fn an_empty_list_gives_empty_lists_and_the_run_goes_on() {
    let summary = run(&[], &Script::sampling()).await;
    assert_eq!(states(&summary), "make:skipped left#1:done right#1:done judge#1:done ship:done");
    assert_eq!(summary.values["piece"], json!([]));
}

#[tokio::test(start_paused = true)]
async fn values_are_in_item_order_whichever_item_ends_first() {
    let slow = Line::value("first").taking(Duration::from_secs(5));
    let summary =
        run(&["a", "b"], &Script::sampling().on("make[0]", slow).on("make", Line::value("second")))
            .await;
    assert_eq!(summary.values["piece"], json!(["first", "second"]));
    assert_eq!(
        json!(summary.tasks[1]),
        json!({ "task": "make", "item": 1, "id": "make[1]", "state": "done", "attempts": 1, "summary": "Done." })
    );
}

#[tokio::test]
async fn a_failed_item_fails_the_block_and_the_others_finish() {
    let summary =
        run(&["a", "b", "c"], &Script::sampling().on("make[1]", Line::blocked("no steel"))).await;
    assert_eq!(
        states(&summary),
        "make[0]:done make[1]:failed make[2]:done left:unreached right:unreached judge:unreached ship:unreached"
    );
}

#[tokio::test(start_paused = true)]
async fn a_join_runs_once_a_round_on_that_round_s_values_and_the_last_round_counts() {
    let mut script = Script::sampling().on("judge#3", verdict(true)).on("judge", verdict(false));
    for round in 1..=3 {
        script = script
            .on("left", Line::value(round))
            .on("right", Line::value(round * 10).taking(Duration::from_secs(1)));
    }
    let summary = run(&["a"], &script).await;
    let first_line =
        |request: &preflow::agent::Request| request.contract.lines().next().unwrap().to_owned();
    let said = |task| script.requests_for(task).iter().map(first_line).collect::<Vec<_>>();
    assert_eq!(said("judge"), ["Judge 1 and 10.", "Judge 2 and 20.", "Judge 3 and 30."]);
    assert_eq!(
        said("left")[..2],
        ["Build the left side.", "Build the left side. The last one failed."]
    );
    assert_eq!(
        (summary.to_string().as_str(), &summary.values["right"]),
        ("the run is done", &json!(30))
    );
}

#[tokio::test]
async fn running_out_of_rounds_fails_the_run() {
    let summary = run(&["a"], &Script::sampling().on("judge", verdict(false))).await;
    assert_eq!(
        reason(&summary, "repeat 3 until verdict.passed"),
        "`verdict.passed` is still false after 3 rounds"
    );
    assert_eq!(summary.status, preflow::Status::Failed);
}

#[tokio::test]
async fn a_script_names_an_item_in_any_round_and_never_a_task_that_is_not_there() {
    use preflow_suite::durable::inquiry::PROGRAM;

    let run = |script| PROGRAM.run(Default::default()).agent(script).approve_all();
    let script = Script::sampling().on("ask[1]", Line::value("Mine."));
    assert!(run(script.clone()).await.unwrap().letter.ends_with("; Mine."));
    assert_eq!(script.requests_for("ask[1]").len(), 2);

    let slip = run(Script::sampling().on("nroth", Line::failed("no"))).await.unwrap_err();
    assert!(slip.to_string().contains("did you mean `north`?"), "{slip}");
}
