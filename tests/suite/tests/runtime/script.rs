//! A misspelt name in a test's `Script` never lets the test pass.

use preflow::testing::{Line, Script};
use preflow_suite::memo;
use preflow_suite::runtime::intake;

async fn run_intake(script: &Script) {
    intake::PROGRAM.run(intake::Inputs::default()).agent(script.clone()).await.unwrap();
}

#[tokio::test]
#[should_panic(expected = "did you mean `register`?")]
async fn the_requests_for_a_misspelt_task_are_refused() {
    let script = Script::sampling();
    run_intake(&script).await;
    script.requests_for("regsiter");
}

#[tokio::test]
async fn each_name_in_a_shared_script_is_that_of_a_task_in_one_of_its_programs() {
    let script = Script::sampling().on("register", Line::done());
    run_intake(&script).await;
    let run = |script| memo::PROGRAM.run(memo::Inputs::default()).approve_all().agent(script);
    run(script.clone()).await.unwrap();
    assert_eq!(script.requests_for("register").len(), 1);

    let error = run(script.on("regsiter", Line::done())).await.unwrap_err().to_string();
    assert!(error.contains("the script is wrong") && error.contains("`regsiter`"), "{error}");
}
