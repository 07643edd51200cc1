//! Flows whose cost could grow with the product of two sizes, each at one size and at ten times that.

use criterion::{BenchmarkId, Criterion};
use preflow::Store;
use preflow_suite::loads::{aftermath, grid};
use tokio::runtime::Runtime;

fn main() {
    let (mut criterion, runtime) =
        (Criterion::default().configure_from_args(), Runtime::new().unwrap());
    let mut group = criterion.benchmark_group("loads");
    group.sample_size(10);
    for times in [1, 10] {
        let visit = |inputs| runtime.block_on(grid::PROGRAM.run(inputs).into_future());
        group.bench_function(BenchmarkId::new("too many tasks", times), |bencher| {
            bencher.iter(|| visit(grid::inputs(times, 10_000, 10_000)).unwrap_err());
        });
        group.bench_function(BenchmarkId::new("extern condition", times), |bencher| {
            bencher.iter(|| visit(grid::inputs(1, times as usize, 4_000)).unwrap());
        });
        group.bench_function(BenchmarkId::new("always after failures", times), |bencher| {
            bencher.iter(|| {
                let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
                let store = Store::open(home.path().join("runs.db")).unwrap();
                let run = aftermath::PROGRAM.run(aftermath::inputs(times, 2_000)).store(store);
                runtime.block_on(run.into_future()).unwrap()
            });
        });
    }
    group.finish();
    criterion.final_summary();
}
