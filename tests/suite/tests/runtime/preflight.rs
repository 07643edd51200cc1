//! A run whose values JSON cannot carry whole is refused before any task starts.

use preflow::testing::Script;
use preflow::{Error, RunBuilder, Secret, Signature};
use preflow_suite::lossy::{Customer, Login, Order, dispatch, greeting, renamed, rush};

async fn refusal<S: Signature<State = ()>>(run: RunBuilder<S>) -> String {
    match run.agent(Script::sampling()).start().await {
        Err(Error::Invalid(why)) => why,
        _ => panic!("the run was not refused"),
    }
}

fn inputs(password: Option<Secret>, limit: f64) -> dispatch::Inputs {
    let order = Order { urgent: true, paid: true, customer: Customer { name: "Ada".into() } };
    dispatch::Inputs { order, login: Login { password }, limit }
}

#[tokio::test]
async fn a_rust_tasks_key_must_read_what_it_writes() {
    let why = refusal(renamed::PROGRAM.run(renamed::Inputs::default())).await;
    assert!(why.starts_with("the key `account` does not survive JSON"), "{why}");
}

#[tokio::test]
async fn a_skipped_field_is_refused_in_a_condition_and_in_a_prompt() {
    let in_condition = refusal(rush::PROGRAM.run(rush::Inputs::default())).await;
    let in_prompt = refusal(greeting::PROGRAM.run(greeting::Inputs::new(Order::default()))).await;
    for why in [in_condition, in_prompt] {
        assert!(
            why.starts_with("`extern struct Order` restates `urgent`, which serde skips"),
            "{why}"
        );
        assert_eq!(why.lines().count(), 1, "{why}");
    }
}

#[tokio::test]
async fn what_is_renamed_flattened_absent_unused_or_panics_on_a_sample_is_no_fault() {
    assert_eq!(dispatch::PROGRAM.run(inputs(None, 1.0)).await.unwrap().shipped.unwrap().0, "P1");
}

#[tokio::test]
async fn a_secret_inside_an_input_is_refused() {
    let why = refusal(dispatch::PROGRAM.run(inputs(Some("hunter2".into()), 1.0))).await;
    assert!(why.starts_with("`login` holds a `Secret`") && !why.contains("hunter2"), "{why}");
}

#[tokio::test]
async fn an_infinite_input_is_named() {
    let why = refusal(dispatch::PROGRAM.run(inputs(None, f64::INFINITY))).await;
    assert!(why.contains("in `limit`, it holds inf"), "{why}");
}
