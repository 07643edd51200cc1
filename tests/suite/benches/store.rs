//! What it costs to keep runs: time and bytes for each task, and commands on a large store.
//!
//! The stores are under the target folder, since the temporary folder may be in memory.

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use preflow::Store;
use preflow::agent::{Agent, Error, Reply, Request, Session};
use preflow_suite::durable::{ledger, swarm};
use preflow_test_support::Sandbox;
use tempfile::TempDir;
use tokio::runtime::Runtime;

fn scratch() -> (Store, TempDir) {
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    (Store::open(home.path().join("runs.db")).unwrap(), home)
}

/// Times a run of so many tasks into a new store, and prints how much the store grows for each.
fn measure(criterion: &mut Criterion, id: BenchmarkId, tasks: u64, run: impl Fn(Store)) {
    let mut group = criterion.benchmark_group("durable");
    let mut bytes = None;
    group.sample_size(10).throughput(Throughput::Elements(tasks)).bench_function(id, |bencher| {
        bytes.get_or_insert_with(|| {
            let (store, home) = scratch();
            run(store);
            home.path().join("runs.db").metadata().unwrap().len()
        });
        bencher.iter_batched_ref(scratch, |(store, _)| run(store.clone()), BatchSize::PerIteration);
    });
    bytes.into_iter().for_each(|bytes| println!("  {} bytes for each task", bytes / tasks));
}

struct ShortReply;

impl Agent for ShortReply {
    async fn reply(&self, _: &Request, _: &mut Session) -> Result<Reply, Error> {
        Ok(Reply::text(r#"{"status": "done", "summary": "Did it.", "value": "Short."}"#))
    }
}

/// Each item's request quotes the same 100 KB.
fn shared_value(criterion: &mut Criterion, runtime: &Runtime) {
    for items in [1_000, 10_000] {
        measure(criterion, BenchmarkId::new("shared value", items), items.into(), |store| {
            let run = swarm::PROGRAM.run(swarm::Inputs { items, lines: 10_000 }).agent(ShortReply);
            runtime.block_on(run.store(store).into_future()).unwrap();
        });
    }
}

/// Whole processes, from their start to their exit.
fn commands(criterion: &mut Criterion, runtime: &Runtime) {
    for runs in [1, 10_000] {
        let filled = std::cell::LazyCell::new(|| {
            let (store, home) = scratch();
            for _ in 0..runs {
                let run = ledger::PROGRAM.run(ledger::Inputs::default()).dir(home.path());
                runtime.block_on(run.store(store.clone()).into_future()).unwrap();
            }
            home
        });
        let mut group = criterion.benchmark_group("commands");
        for line in ["runs", "runs --json", "show last", "resume last"] {
            group.sample_size(10).bench_function(BenchmarkId::new(line, runs), |bencher| {
                let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_preflow-suite"));
                sandbox.set_env("PREFLOW_HOME", filled.path());
                bencher.iter(|| assert!(sandbox.start(line).0.wait().unwrap().success()));
            });
        }
    }
}

fn main() {
    let (mut criterion, runtime) =
        (Criterion::default().configure_from_args(), Runtime::new().unwrap());
    shared_value(&mut criterion, &runtime);
    commands(&mut criterion, &runtime);
    criterion.final_summary();
}
