//! The cost of a task that does nothing. Graphs are built beforehand, and each run is a task on a
//! multi-threaded tokio runtime, as it would be in a service.

mod bare;
mod heap;
mod peers;

use std::future::Future;

use criterion::{BatchSize, BenchmarkId, Criterion};
use preflow::Store;
use preflow_overhead::shape::Shape;
use preflow_overhead::{chain, fan, items, layers};
use tokio::runtime::Runtime;

async fn preflow(shape: Shape, store: Option<Store>) {
    macro_rules! run {
        ($flow:ident) => {{
            let run = $flow::PROGRAM.run(Default::default());
            store.into_iter().fold(run, |run, store| run.store(store)).await.map(drop)
        }};
    }
    let ended = match shape {
        Shape::Chain => run!(chain),
        Shape::Fan => run!(fan),
        Shape::Layers => run!(layers),
    };
    ended.expect("no task fails");
}

fn spawn<T: Send + 'static>(runtime: &Runtime, run: impl Future<Output = T> + Send + 'static) -> T {
    runtime.block_on(runtime.spawn(run)).expect("no run panics")
}

fn shapes(criterion: &mut Criterion, runtime: &Runtime) {
    for shape in Shape::ALL {
        let mut group = criterion.benchmark_group(shape.name());
        let graph = bare::Graph::new(shape);
        group.bench_function("bare tokio", |b| b.iter(|| spawn(runtime, graph.run())));
        group.bench_function("preflow", |b| b.iter(|| spawn(runtime, preflow(shape, None))));
        if let Some(graph) = peers::graph_flow(shape) {
            group.bench_function("graph-flow", |b| b.iter(|| spawn(runtime, peers::run_graph_flow(graph.clone()))));
        }
        group.sample_size(20).bench_function("dagrs", |b| {
            b.iter_batched(|| peers::dagrs(shape), |graph| spawn(runtime, peers::run_dagrs(graph)), BatchSize::PerIteration);
        });

        // Under the target folder, since the temporary folder may be in memory.
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a scratch folder");
        let store = Store::open(home.path().join("runs.db")).expect("a new store");
        group.bench_function("preflow with SQLite", |b| b.iter(|| spawn(runtime, preflow(shape, Some(store.clone())))));
    }
}

fn fan_out(criterion: &mut Criterion, runtime: &Runtime) {
    let mut group = criterion.benchmark_group("for");
    for count in [1_000, 10_000] {
        let run = || {
            let run = items::PROGRAM.run(items::Inputs { numbers: (0..count).collect() });
            spawn(runtime, run.into_future()).expect("no task fails")
        };
        group.sample_size(20).bench_function(BenchmarkId::from_parameter(count), |b| b.iter(run));
        println!("for/{count}: at most {} KB on the heap", heap::peak_during(run) / 1000);
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let runtime = Runtime::new().expect("a tokio runtime");
    shapes(&mut criterion, &runtime);
    fan_out(&mut criterion, &runtime);
    criterion.final_summary();
}
