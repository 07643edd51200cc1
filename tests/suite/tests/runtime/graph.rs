//! Order, conditions and failures in graphs of Rust tasks.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use preflow::{Context, Error, Signature, Status};
use tokio::time::{Instant, sleep};

use crate::states;

/// The tasks that ran, in the order in which they ended.
pub(crate) type Trace = Arc<Mutex<Vec<String>>>;

async fn note<S: Signature<State = Trace>>(cx: &Context<S>) -> anyhow::Result<()> {
    let name = cx.task().name();
    sleep(Duration::from_millis(if name == "slow" { 1000 } else { 100 })).await;
    anyhow::ensure!(name != "broken", "it broke");
    cx.state().lock().unwrap().push(name.to_owned());
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_join_runs_once_when_one_side_is_dropped() {
    preflow::flow! {
        program join { state: Trace }
        flags { on: bool = false }
        task a { run: note }
        task b { when: flags.on, after: [a], run: note }
        task join { after: [a, b], run: note }
    }
    let trace = Trace::default();
    let run = PROGRAM.run(Inputs::default()).state(trace.clone()).start().await.unwrap();
    assert_eq!(states(&run.summary().await.unwrap()), "a:done b:skipped join:done");
    assert_eq!(*trace.lock().unwrap(), ["a", "join"]);
}

#[tokio::test(start_paused = true)]
async fn an_uneven_diamond_joins_once_after_both_sides() {
    preflow::flow! {
        program diamond { state: Trace }
        task top { run: note }
        task short { after: [top], run: note }
        task long1 { after: [top], run: note }
        task long2 { after: [long1], run: note }
        task long3 { after: [long2], run: note }
        task join { after: [short, long3], run: note }
    }
    let trace = Trace::default();
    PROGRAM.run(Inputs::default()).state(trace.clone()).await.unwrap();
    assert_eq!(trace.lock().unwrap()[3..], ["long2", "long3", "join"]);
}

#[tokio::test(start_paused = true)]
async fn a_chain_does_not_wait_for_a_slow_task_beside_it() {
    preflow::flow! {
        program uneven { state: Trace }
        task slow { run: note }
        task after_slow { after: [slow], run: note }
        task c0 { run: note }
        task c1 { after: [c0], run: note }
        task c2 { after: [c1], run: note }
        task c3 { after: [c2], run: note }
        task c4 { after: [c3], run: note }
        task c5 { after: [c4], run: note }
        task c6 { after: [c5], run: note }
        task c7 { after: [c6], run: note }
        task c8 { after: [c7], run: note }
        task c9 { after: [c8], run: note }
    }
    let start = Instant::now();
    PROGRAM.run(Inputs::default()).state(Trace::default()).await.unwrap();
    assert_eq!(start.elapsed(), Duration::from_millis(1100), "virtual time is the critical path");
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_no_skip_and_passes_through_a_dropped_task() {
    preflow::flow! {
        program failing { state: Trace }
        flags { on: bool = false }
        task broken { run: note }
        task dropped { when: flags.on, after: [broken], run: note }
        task behind { after: [dropped], run: note }
        task slow { run: note }
        task tidy { after: [behind], always, run: tidy }
        task last { after: [tidy], run: note }
    }
    async fn tidy(cx: &Context) -> anyhow::Result<()> {
        let told =
            cx.failures().iter().map(|failure| format!("{}: {}", failure.task, failure.cause));
        cx.state().lock().unwrap().extend(told);
        Ok(())
    }
    let trace = Trace::default();
    let Err(Error::Unfinished(summary)) = PROGRAM.run(Inputs::default()).state(trace.clone()).await
    else {
        panic!("the run should fail");
    };
    assert_eq!(summary.status, Status::Failed);
    assert_eq!(
        states(&summary),
        "broken:failed dropped:skipped behind:unreached slow:done tidy:done last:unreached"
    );
    assert_eq!(*trace.lock().unwrap(), ["broken: it broke", "slow"]);
    assert_eq!(summary.to_string(), "the run failed\n`broken`: it broke");
}

#[tokio::test(start_paused = true)]
async fn among_ready_tasks_the_longest_chain_goes_first() {
    preflow::flow! {
        program ranked { state: Trace }
        task lone { edits, exclusive, run: note }
        task head { edits, exclusive, run: note }
        task tail { after: [head], run: note }
    }
    let trace = Trace::default();
    PROGRAM.run(Inputs::default()).state(trace.clone()).await.unwrap();
    assert_eq!(trace.lock().unwrap()[0], "head");
}
