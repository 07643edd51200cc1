//! The work and the memory of a run grow with its tasks, and not with the product of two sizes.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use preflow::{Error, State, Store};
use preflow_suite::loads::{aftermath, grid};

/// One test, since the count of reads is the process's.
#[tokio::test]
async fn a_grid_is_read_a_fixed_number_of_times_and_refused_before_it_is_made() {
    let reads = async |inputs| {
        let before = grid::READS.load(Ordering::Relaxed);
        let ended = grid::PROGRAM.run(inputs).await;
        (grid::READS.load(Ordering::Relaxed) - before, ended)
    };
    // The first run also tries the type on samples.
    reads(grid::inputs(1, 1, 1)).await.1.unwrap();
    let (few, ended) = reads(grid::inputs(1, 1, 1)).await;
    ended.unwrap();
    let (many, ended) = reads(grid::inputs(2, 10, 100)).await;
    ended.unwrap();
    assert_eq!(many, few);

    let Err(Error::Unfinished(summary)) = reads(grid::inputs(1, 10_000, 10_000)).await.1 else {
        panic!("the run was not refused")
    };
    let tasks =
        Vec::from_iter(summary.tasks.iter().map(|task| (task.task.to_string(), task.state)));
    assert_eq!(
        tasks,
        [("visit".into(), State::Unreached), ("for page in pages".into(), State::Failed)]
    );
    assert!(summary.to_string().contains("more than 50000000 tasks"), "{summary}");

    // Rows that are off make no cells, and are not held against the run.
    let mut sparse = grid::inputs(1, 10_000, 10_000);
    sparse.rows[1..].fill(false);
    reads(sparse).await.1.unwrap();
}

#[tokio::test]
async fn the_items_of_a_for_share_one_list_of_the_failures_before_it() {
    let told = aftermath::PROGRAM.run(aftermath::inputs(3, 50)).await.unwrap().told;
    let told = BTreeSet::from_iter(told.iter().flatten().map(|told| (told.count, told.address)));
    assert_eq!(Vec::from_iter(told.iter().map(|told| told.0)), [150]);
}

#[tokio::test]
async fn what_always_tasks_were_told_takes_little_room_and_still_keeps_them_from_running_again() {
    let bytes = async |hosts| {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("runs.db");
        let store = Store::open(&path).unwrap();
        let run = aftermath::PROGRAM
            .run(aftermath::inputs(1, hosts))
            .flags(aftermath::Flags { drain: true });
        let first = run.store(store.clone()).start().await.unwrap().summary().await.unwrap();
        assert_eq!(first.values["told"][0][0]["count"], hosts + 1);
        let resumed = aftermath::PROGRAM.resume(store, first.run.clone()).start().await.unwrap();
        assert_eq!(resumed.summary().await.unwrap(), first);
        let pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let db = rusqlite::Connection::open(path).unwrap();
        db.query_row(pages, [], |row| row.get::<_, i64>(0)).unwrap()
    };
    let db = (bytes(100).await, bytes(1_000).await);
    assert!(db.1 < 12 * db.0, "{db:?}");
}
