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
async fn a_shared_script_is_checked_against_each_program() {
    let script = Script::sampling().on("register", Line::done());
    run_intake(&script).await;
    let run = memo::PROGRAM.run(memo::Inputs::default()).agent(script.clone());
    let error = run.await.unwrap_err().to_string();
    assert!(error.contains("the script is wrong") && error.contains("`register`"), "{error}");
    assert_eq!(script.requests_for("register").len(), 1);
    assert!(script.requests_for("sign_off").is_empty());
}
