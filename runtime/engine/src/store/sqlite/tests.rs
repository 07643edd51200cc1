//! The store below the level of a run: its file, its locks, its chunks and its faults.

use std::time::{Duration, SystemTime};

use preflow_core::coordinator::journal::{Entry, Header, TimedEntry};
use preflow_core::schedule::{Done, TaskResult};
use preflow_core::types::{Error, RunId, SharedValue, Status};
use proptest::prelude::*;
use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;

use super::{Store, catalog, reader, schema};
use crate::store::Journal;

fn scratch() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("home/runs.db")).unwrap();
    (folder, store)
}

fn id(text: &str) -> RunId {
    text.parse().unwrap()
}

fn timed(entry: Entry) -> TimedEntry {
    TimedEntry { time: SystemTime::UNIX_EPOCH + Duration::from_secs(1_000), entry }
}

fn begin(store: &Store, run: &str) -> Box<dyn Journal> {
    let (params, graph) = Default::default();
    let header = Header { program: "notes".into(), dir: None, params, graph };
    let mut journal = store.create(&id(run));
    journal.append(&[timed(Entry::Created(Box::new(header)))]).unwrap();
    journal
}

fn finished(value: impl Into<serde_json::Value>) -> TimedEntry {
    let done = Done { value: Some(SharedValue::new(value.into()).into()), ..Done::default() };
    timed(Entry::Finished {
        task: "draft".parse().unwrap(),
        result: TaskResult::Done(done),
        upstream_failures: Vec::new(),
        told_digest: None,
    })
}

fn closed(status: Status) -> TimedEntry {
    timed(Entry::Closed { status, reason: None, unstarted: Vec::new() })
}

fn entries(store: &Store, run: &str) -> Vec<TimedEntry> {
    let read = store.0.read(|db| reader::entries(db, catalog::number(db, &id(run))?, &id(run)));
    read.unwrap().into_iter().skip(1).map(|stored| stored.timed).collect()
}

fn execute(store: &Store, sql: &str) {
    store.0.with_connection(|db| Ok(db.execute_batch(sql)?)).unwrap();
}

fn bytes(store: &Store) -> u64 {
    execute(store, "PRAGMA wal_checkpoint(TRUNCATE)");
    store.path().metadata().unwrap().len()
}

/// Text that does not repeat itself.
fn prose(seed: u64, words: u64) -> String {
    let word =
        |n: u64| format!("{:x} ", (n + (seed << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36);
    (0..words).map(word).collect()
}

#[track_caller]
fn says<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
#[cfg(unix)]
fn every_file_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, store) = scratch();
    let _journal = begin(&store, "a");
    for name in ["", "runs.db", "runs.db-wal", "runs.db-shm", "runs.db-locks", "runs.db-locks/a"] {
        let mode = folder.path().join("home").join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
}

#[test]
fn a_run_that_never_starts_leaves_nothing() {
    let (folder, store) = scratch();
    drop(store.create(&id("a")));
    assert_eq!(store.runs().unwrap(), []);
    assert!(!folder.path().join("home/runs.db-locks").exists());
    assert!(matches!(store.claim(&id("a")), Err(Error::UnknownRun { .. })));
}

#[test]
fn a_run_has_one_owner_and_is_interrupted_without_one() {
    let (_folder, store) = scratch();
    let first = begin(&store, "a");
    assert_eq!(store.find("a").unwrap().status, None);
    assert!(matches!(store.claim(&id("a")), Err(Error::InUse { .. })));
    assert_eq!(store.prune(|_| true).unwrap(), []);

    drop(first);
    assert_eq!(store.find("a").unwrap().status, Some(Status::Interrupted));
    let (_, mut second) = store.claim(&id("a")).unwrap();
    let elsewhere = Store::open(store.path()).unwrap();
    assert!(matches!(elsewhere.claim(&id("a")), Err(Error::InUse { .. })));
    second.append(&[closed(Status::Waiting)]).unwrap();
    assert_eq!(elsewhere.find("a").unwrap().status, Some(Status::Waiting));
}

#[test]
fn a_run_is_found_by_its_id_a_prefix_or_last() {
    let (_folder, store) = scratch();
    says(store.find("last"), "no run `last`");
    for run in ["abc1", "abc2", "abc", "xyz"] {
        begin(&store, run);
    }
    for (typed, run) in [("abc", "abc"), ("ABC2", "abc2"), ("x", "xyz"), ("last", "xyz")] {
        assert_eq!(store.find(typed).unwrap().id, id(run));
    }
    says(store.find("ab"), "several runs: `abc`, `abc1` and `abc2`");
    for typed in ["", "%", "a_c", "abc3", "' OR 1 --"] {
        assert!(matches!(store.find(typed), Err(Error::UnknownRun { .. })), "{typed}");
    }
}

#[test]
fn a_value_that_every_request_quotes_is_stored_once_across_resumes() {
    for shared in [prose(0, 20_000), "All work and no play.\n".repeat(8_000)] {
        let (_folder, store) = scratch();
        let request = |item: u64| {
            let contract = format!("Write item {item}.\n{shared}\nBe brief.");
            let brief = format!("{}\n{shared}", prose(item + 1, item % 7));
            let task = format!("write[{item}]").parse().unwrap();
            timed(Entry::Requested { task, contract, brief })
        };
        begin(&store, "a").append(&[finished(&*shared), request(0)]).unwrap();
        let before = bytes(&store);
        let (_, mut journal) = store.claim(&id("a")).unwrap();
        journal.append(&Vec::from_iter((1..=40).map(request))).unwrap();
        let each = (bytes(&store) - before) / 40;
        assert!(each < 12_000, "{each} bytes for a request of {}", 2 * shared.len());
    }
}

#[test]
fn the_deepest_value_is_read_back() {
    let (_folder, store) = scratch();
    let deep = (0..127).fold(json!(1), |inner, _| json!([inner]));
    begin(&store, "a").append(&[finished(deep.clone())]).unwrap();
    assert_eq!(entries(&store, "a"), [finished(deep)]);
}

#[test]
fn pruning_gives_the_space_back_and_spares_other_runs() {
    let (_folder, store) = scratch();
    begin(&store, "a").append(&[finished(prose(1, 50_000)), closed(Status::Done)]).unwrap();
    begin(&store, "b").append(&[finished(prose(1, 1_000))]).unwrap();
    let before = bytes(&store);
    let removed = store.prune(|run| run.status == Some(Status::Done)).unwrap();
    assert_eq!(Vec::from_iter(removed.into_iter().map(|run| run.id)), [id("a")]);
    assert!(bytes(&store) < before - 350_000);
    assert_eq!(entries(&store, "b"), [finished(prose(1, 1_000))]);
}

#[test]
fn a_prune_finishes_one_that_was_cut_short() {
    let (_folder, store) = scratch();
    begin(&store, "a").append(&[finished(prose(1, 50_000)), closed(Status::Done)]).unwrap();
    execute(&store, "PRAGMA foreign_keys = OFF; DELETE FROM runs; PRAGMA foreign_keys = ON");
    let before = bytes(&store);
    assert!(store.prune(|_| true).unwrap().is_empty());
    assert!(bytes(&store) < before - 350_000);
}

#[test]
fn a_full_disk_loses_nothing_that_was_recorded() {
    let (_folder, store) = scratch();
    let mut journal = begin(&store, "a");
    journal.append(&[finished("first")]).unwrap();
    execute(&store, "PRAGMA max_page_count = 1");
    let batch = [finished("second"), finished(prose(1, 10_000))];
    says(journal.append(&batch), "the disk is full");
    assert_eq!(entries(&store, "a"), [finished("first")]);

    execute(&store, "PRAGMA max_page_count = 100000");
    journal.append(&batch).unwrap();
    assert_eq!(entries(&store, "a")[1..], batch);
}

#[test]
fn a_changed_or_missing_row_is_damage_to_that_run_alone() {
    for damage in [
        "UPDATE entries SET json = replace(json, 'first', 'frost') WHERE run = 1",
        "DELETE FROM entries WHERE run = 1 AND number = 1",
        "UPDATE chunks SET text = replace(text, 'a', 'b') WHERE run = 1 AND number = 2",
        "DELETE FROM chunks WHERE run = 1 AND number = 2",
    ] {
        let (_folder, store) = scratch();
        for run in ["a", "b"] {
            begin(&store, run).append(&[finished("first"), finished(prose(1, 1_000))]).unwrap();
        }
        execute(&store, damage);
        says(store.claim(&id("a")), "of run a is not as it was written");
        assert!(store.claim(&id("b")).is_ok());
    }
}

#[test]
fn a_file_that_is_no_store_is_refused_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let [text, foreign] = ["text", "foreign"].map(|name| folder.path().join(name));
    std::fs::write(&text, prose(1, 1_000)).unwrap();
    Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE songs (title)").unwrap();
    for (path, words) in [(text, "is damaged"), (foreign, "of another program")] {
        let before = std::fs::read(&path).unwrap();
        says(Store::open(&path), words);
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
    says(Store::open(folder.path()), "is a directory");
}

#[test]
fn a_migration_keeps_the_runs_and_shuts_older_releases_out() {
    let (_folder, store) = scratch();
    let mut journal = begin(&store, "a");
    let mut newer = Connection::open(store.path()).unwrap();
    let step = "ALTER TABLE runs ADD COLUMN note TEXT DEFAULT 'kept'";

    let broken = [schema::STEPS, &[step, "not SQL"]].concat();
    assert!(schema::migrate(&mut newer, &broken).is_err());
    journal.append(&[finished("a failed migration changes nothing")]).unwrap();

    for _again in 0..2 {
        schema::migrate(&mut newer, &[schema::STEPS, &[step]].concat()).unwrap();
    }
    let row: (String, String) =
        newer.query_row("SELECT id, note FROM runs", [], |row| row.try_into()).unwrap();
    assert_eq!(row, ("a".to_owned(), "kept".to_owned()));
    let refusal = format!("from a newer release of preflow: it has format {}", schema::FORMAT + 1);
    says(Store::open(store.path()), &refusal);
    says(journal.append(&[finished("too late")]), &refusal);
}

#[test]
fn many_connections_make_one_store_and_write_to_it_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("runs.db");
    std::thread::scope(|scope| {
        for run in 0..8 {
            scope.spawn(move || {
                let mut journal = begin(&Store::open(path).unwrap(), &format!("r{run}"));
                (0..20).for_each(|n| journal.append(&[finished(n)]).unwrap());
            });
        }
    });
    let store = Store::open(path).unwrap();
    for run in 0..8 {
        assert_eq!(entries(&store, &format!("r{run}")), Vec::from_iter((0..20).map(finished)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_back(pieces in prop::collection::vec(("(?s).{0,300}", 1..40usize), 1..6)) {
        let (_folder, store) = scratch();
        let mut text = String::new();
        let grow = |(piece, times): &(String, usize)| {
            text += &piece.repeat(*times);
            finished(&*text)
        };
        let written = Vec::from_iter(pieces.iter().map(grow));
        begin(&store, "a").append(&written).unwrap();
        prop_assert_eq!(entries(&store, "a"), written);
    }
}
