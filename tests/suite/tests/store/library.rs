//! A store inside a service: starting a run in one place and picking it up in another.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use preflow::testing::{Line, Script};
use preflow::{Error, Status, Store};
use preflow_suite::durable::{digest, ledger};
use preflow_test_support::Sandbox;
use tempfile::TempDir;

use crate::BINARY;
use crate::setup::last_run;

#[derive(Clone, Default)]
pub(crate) struct Till(Arc<AtomicU32>);

mod refund {
    use super::{Ordering, Till};

    preflow::flow! {
        program refund { state: Till }
        inputs { amount: u32, key: Option<Secret> }
        task pay -> paid: u32 { run: pay }
        task sign(paid) -> signed: bool { confirm: "Sign for {{paid}}?", run: sign }
    }

    async fn pay(cx: &Context) -> anyhow::Result<u32> {
        cx.state().0.fetch_add(cx.inputs().amount, Ordering::SeqCst);
        Ok(cx.inputs().amount)
    }

    async fn sign(cx: &Context, _: &u32) -> anyhow::Result<bool> {
        Ok(cx.inputs().key.as_ref().is_some_and(|key| key.expose() == "open sesame"))
    }
}

fn scratch() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("runs.db")).unwrap();
    (folder, store)
}

async fn waiting_refund(store: &Store, till: &Till, key: Option<&str>) -> preflow::RunId {
    let inputs = refund::Inputs { key: key.map(Into::into), ..refund::Inputs::new(30) };
    let run = refund::PROGRAM.run(inputs).state(till.clone()).store(store.clone());
    let summary = run.start().await.unwrap().summary().await.unwrap();
    assert_eq!(summary.status, Status::Waiting);
    summary.run
}

#[tokio::test]
async fn a_waiting_run_is_picked_up_with_its_state_secret_and_approval() {
    let ((_folder, store), till) = (scratch(), Till::default());
    let id = waiting_refund(&store, &till, Some("open sesame")).await;
    let elsewhere = Store::open(store.path()).unwrap();
    let resume = || refund::PROGRAM.resume(elsewhere.clone(), id.clone()).state(till.clone());

    let refusals = [
        (resume().approve("sign"), "the secret input `key`, and needs it again"),
        (resume().secret("kee", "x"), "did you mean `key`?"),
        (resume().secret("amount", "x"), "is not a secret"),
        (resume().secret("key", "x").approve("sign").approve("pay"), "`pay` is not waiting"),
        (resume().secret("key", "x").from("sing"), "did you mean `sign`?"),
    ];
    for (resume, words) in refusals {
        let refusal = resume.await.unwrap_err();
        assert!(matches!(&refusal, Error::Invalid(why) if why.contains(words)), "{refusal}");
    }
    assert_eq!(store.find("last").unwrap().status, Some(Status::Waiting));

    let resumed = resume().secret("key", "open sesame").approve("sign").into_future();
    let values = tokio::spawn(resumed).await.unwrap().unwrap();
    assert_eq!((values.paid, values.signed, till.0.load(Ordering::SeqCst)), (30, true, 30));
}

#[tokio::test]
async fn the_example_in_the_manual_runs() -> anyhow::Result<()> {
    let (sandbox, till) = (Sandbox::new(BINARY), Till::default());
    let folder = sandbox.home();
    let inputs = refund::Inputs { key: Some("open sesame".into()), ..refund::Inputs::new(30) };

    let store = Store::open(folder.join("runs.db"))?;
    let run = refund::PROGRAM.run(inputs).state(till.clone()).store(store.clone());
    let summary = run.start().await?.summary().await?;
    assert_eq!(summary.status, Status::Waiting);

    // Later, in this process or another.
    let resume = refund::PROGRAM.resume(store, summary.run).state(till);
    let values = resume.secret("key", "open sesame").approve("sign").await?;

    assert!(values.signed);
    let (_, example) = include_str!("../../../../docs/store.md").split_once("```rust\n").unwrap();
    assert!(
        include_str!("library.rs")
            .replace("\n    ", "\n")
            .contains(example.split("```").next().unwrap())
    );
    // The binary does not have this program.
    assert_eq!(last_run(&sandbox)["values"]["paid"], 30);
    Ok(())
}

#[tokio::test]
async fn a_secret_that_the_run_began_without_stays_absent() {
    let ((_folder, store), till) = (scratch(), Till::default());
    let id = waiting_refund(&store, &till, None).await;
    let resume = refund::PROGRAM.resume(store, id).state(till).secret("key", "open sesame");
    assert!(!resume.approve_all().await.unwrap().signed);
}

#[tokio::test]
async fn a_run_is_refused_while_it_is_open_and_to_another_program() {
    let ((_folder, store), till) = (scratch(), Till::default());
    let id = waiting_refund(&store, &till, None).await;
    let resume = || refund::PROGRAM.resume(store.clone(), id.clone()).state(till.clone());
    let open = resume().start().await.unwrap();
    assert!(matches!(resume().await, Err(Error::InUse { .. })));
    open.reject("sign").await.unwrap();
    assert_eq!(open.summary().await.unwrap().status, Status::Failed);

    let other = ledger::PROGRAM.resume(store.clone(), id.clone()).await.unwrap_err();
    assert_eq!(other.to_string(), "that is a run of `refund`, not of `ledger`");
    let unknown = ledger::PROGRAM.resume(store, "nothing".parse().unwrap()).await;
    assert!(matches!(unknown, Err(Error::UnknownRun { .. })));
}

#[tokio::test]
async fn a_run_that_is_refused_or_dry_is_not_stored() {
    let (_folder, store) = scratch();
    let run = || digest::PROGRAM.run(digest::Inputs::default()).store(store.clone());
    assert!(matches!(run().await, Err(Error::NoAgent { .. })));
    run().dry_run().await.unwrap();
    assert_eq!(store.runs().unwrap(), []);
}

/// The size of the store after one run, once its log has been folded in.
async fn bytes_after<F: IntoFuture>(sandbox: &Sandbox, run: impl FnOnce(Store) -> F) -> u64 {
    let store = Store::open(sandbox.store()).unwrap();
    run(store.clone()).await;
    assert_eq!(store.find("last").unwrap().status, Some(Status::Done));
    drop(store);
    assert!(!sandbox.home().join("runs.db-wal").exists());
    sandbox.store().metadata().unwrap().len()
}

#[tokio::test]
async fn a_task_that_does_next_to_nothing_takes_far_less_than_two_kilobytes() {
    let inputs = ledger::Inputs { entries: 250, ..ledger::Inputs::default() };
    let sandbox = Sandbox::new(BINARY);
    let run = ledger::PROGRAM.run(inputs).dir(sandbox.dir());
    let bytes = bytes_after(&sandbox, |store| run.store(store)).await;
    assert!(bytes / 1_000 < 400, "{bytes} bytes for 1,000 tasks");
}

#[tokio::test]
async fn a_value_that_every_item_reads_is_stored_once_and_shown_whole() {
    let source: String = (0..12_000).map(|at| format!("{} \"é\"\n", at * 7_919)).collect();
    let topics = Vec::from_iter((0..40).map(|at| "topic ".repeat(at + 1)));
    let inputs = digest::Inputs { topics, source: source.clone(), token: None };
    let script = Script::new().on("write", Line::value("Short."));
    let sandbox = Sandbox::new(BINARY);
    let run = digest::PROGRAM.run(inputs).agent(script.clone()).approve_all();
    let bytes = bytes_after(&sandbox, |store| run.store(store)).await;
    let bound = 2 * source.len() + 40 * 10_000;
    assert!(bytes < bound as u64, "{bytes} bytes, for 82 copies of {}", source.len());

    let shown = sandbox.line("show last write[39] --json").exits(0).json();
    let sent = &script.requests_for("write[39]")[0];
    let request = &shown["tasks"][0]["history"][0]["request"];
    assert!(request["contract"] == sent.contract && request["brief"] == sent.brief);
    sandbox.line("show last --html page.html").exits(0);
    assert!(sandbox.read("page.html").len() < 2 * bound);
}

/// A state with lifetimes in its type, as every trait object has.
mod pricing {
    pub(crate) type Prices = std::sync::Arc<dyn Fn(&str) -> &'static str + Send + Sync>;

    preflow::flow! {
        program pricing { state: Prices }
        task price -> price: String { confirm: "Look it up?", run: price }
    }

    async fn price(cx: &Context) -> anyhow::Result<String> {
        tokio::task::yield_now().await;
        Ok(cx.state()("mug").to_owned())
    }
}

#[tokio::test]
async fn every_future_can_be_spawned_whatever_the_state() {
    let (_folder, store) = scratch();
    let prices: pricing::Prices = Arc::new(|_| "9.00");
    let spawned = tokio::spawn(async move {
        let run = || pricing::PROGRAM.run(Default::default()).state(prices.clone());
        run().dry_run().await?;
        let mut first = run().store(store.clone()).start().await?;
        first.next_event().await;
        let resume = pricing::PROGRAM.resume(store, first.summary().await?.run);
        resume.state(prices.clone()).approve("price").start().await?.finish().await
    });
    assert_eq!(spawned.await.unwrap().unwrap().price, "9.00");
}
