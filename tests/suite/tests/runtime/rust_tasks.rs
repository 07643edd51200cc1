//! Rust tasks that go wrong.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Context as _, Result};
use preflow_test_support::wait_until;

use crate::{named, reason, states, watch};

#[tokio::test]
async fn a_panic_or_a_value_that_is_not_json_fails_just_its_task() {
    preflow::flow! {
        program wrong;
        task panics { run: panics }
        task panics_blocking { run: blocking panics_blocking }
        task infinite -> ratio: f64 { run: infinite }
        task hidden -> ratios: BTreeMap<String, Option<f32>> { run: hidden }
        task caused { run: caused }
        task fine -> tenth: f32 { run: fine }
    }
    async fn panics(_: &Context) -> Result<()> {
        panic!("out of {}", "luck")
    }
    fn panics_blocking(_: &Context) -> Result<()> {
        panic!("no luck")
    }
    async fn infinite(_: &Context) -> Result<f64> {
        Ok(f64::INFINITY)
    }
    async fn hidden(_: &Context) -> Result<BTreeMap<String, Option<f32>>> {
        Ok([("a".to_owned(), Some(f32::NAN))].into())
    }
    async fn caused(_: &Context) -> Result<()> {
        "x".parse::<u8>().map(drop).context("cannot read the port")
    }
    async fn fine(_: &Context) -> Result<f32> {
        Ok(0.1)
    }
    let summary = PROGRAM.run(Inputs::default()).start().await.unwrap().summary().await.unwrap();
    assert_eq!(reason(&summary, "panics"), "it panicked: out of luck");
    assert_eq!(reason(&summary, "panics-blocking"), "it panicked: no luck");
    assert_eq!(reason(&summary, "infinite"), "the value does not survive JSON: it holds inf");
    assert_eq!(reason(&summary, "hidden"), "the value does not survive JSON: it holds NaN");
    assert_eq!(reason(&summary, "caused"), "cannot read the port: invalid digit found in string");
    assert_eq!(serde_json::json!(summary.values).to_string(), r#"{"tenth":0.1}"#);
}

#[tokio::test]
async fn no_attempt_starts_while_a_blocking_one_that_timed_out_still_runs() {
    preflow::flow! {
        program lingering { state: Arc<AtomicU32> }
        task linger -> beside: u32 { run: blocking linger, timeout: "200ms", retries: 3 }
    }
    fn linger(cx: &Context) -> Result<u32> {
        let beside = cx.state().fetch_add(1, SeqCst);
        while cx.attempt() == 1 && !cx.is_cancelled() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_millis(if cx.attempt() == 1 { 50 } else { 0 }));
        cx.state().fetch_sub(1, SeqCst);
        Ok(beside)
    }
    let (events, summary) =
        watch(PROGRAM.run(Inputs::default()).state(Arc::default()).start().await.unwrap()).await;
    assert_eq!(summary.values["beside"], 0);
    assert_eq!(named(&events, "task_started")[1]["retrying"], "it timed out after 200ms");
}

#[tokio::test]
async fn a_task_never_falls_back_to_the_folder_of_the_run() {
    preflow::flow! {
        program placed;
        inputs { near: String, gone: String, blank: String }
        task near -> place: String { dir: near, run: place }
        task gone -> other: String { dir: gone, run: place }
        task blank -> third: String { dir: blank, run: place }
    }
    async fn place(cx: &Context) -> Result<String> {
        Ok(cx.dir().display().to_string())
    }
    let root = tempfile::tempdir().unwrap();
    let near = dunce::canonicalize(root.path()).unwrap().join("near");
    std::fs::create_dir(&near).unwrap();
    let inputs = Inputs { near: "near".into(), gone: "gone".into(), blank: String::new() };
    let summary =
        PROGRAM.run(inputs).dir(root.path()).start().await.unwrap().summary().await.unwrap();
    assert_eq!(states(&summary), "near:done gone:failed blank:failed");
    assert_eq!(summary.values["place"], near.to_str().unwrap());
    assert!(reason(&summary, "gone").ends_with("gone does not exist"));
}

#[tokio::test]
async fn every_item_reads_the_one_copy_of_a_value() {
    preflow::flow! {
        program shared;
        inputs { items: Vec<u32> }
        task load -> large: String { run: load }
        for item in items {
            task locate(large) -> address: usize { run: locate }
        }
    }
    async fn load(_: &Context) -> Result<String> {
        Ok("x".repeat(1 << 16))
    }
    async fn locate(_: &Context, large: &str) -> Result<usize> {
        Ok(large.as_ptr().addr())
    }
    let mut addresses = PROGRAM.run(Inputs { items: vec![0; 10_000] }).await.unwrap().address;
    assert_eq!(addresses.len(), 10_000);
    addresses.dedup();
    assert_eq!(addresses.len(), 1);

    let error = PROGRAM.run(Inputs { items: vec![0; 10_001] }).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the run failed\n`for item in items`: the list has 10001 items; the limit is 10000"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_async_task_that_keeps_its_thread_hears_that_its_run_was_dropped_or_cancelled() {
    preflow::flow! {
        program spinning { state: Arc<AtomicU32> }
        task first { run: first }
        task spin { after: [first], run: spin }
    }
    /// By its end, the host is only awaiting the run.
    async fn first(_: &Context) -> Result<()> {
        tokio::time::sleep(Duration::from_millis(20)).await;
        Ok(())
    }
    async fn spin(cx: &Context) -> Result<()> {
        cx.state().store(1, SeqCst);
        wait_until("the end of the run", || cx.is_cancelled());
        cx.state().store(2, SeqCst);
        anyhow::bail!("cancelled")
    }
    for is_dropped in [true, false] {
        let stage = Arc::<AtomicU32>::default();
        let run = PROGRAM.run(Inputs::default()).state(Arc::clone(&stage)).start().await.unwrap();
        let control = (!is_dropped).then(|| run.control());
        let mut end = Box::pin(run.summary());
        assert!(tokio::time::timeout(Duration::ZERO, &mut end).await.is_err());
        wait_until("the task", || stage.load(SeqCst) == 1);
        match control {
            Some(control) => {
                control.cancel();
                assert_eq!(end.await.unwrap().status, preflow::Status::Interrupted);
            }
            None => drop(end),
        }
        wait_until("the task's end", || stage.load(SeqCst) == 2);
    }
}
