//! The histories that each release recorded. Every later one must replay them, so their flows are frozen.

use std::fs;
use std::path::Path;

use preflow_temporal::Worker;
use preflow_temporal_suite::{called, equipped, guarded, mixed, paced, plain};

pub(crate) const FIRST: &[u8] = include_bytes!("0.1.0-mixed.binpb");

fn worker() -> Worker {
    Worker::new()
        .program(&called::tour::PROGRAM, ())
        .program(&equipped::PROGRAM, ())
        .program(&guarded::PROGRAM, ())
        .program(&mixed::PROGRAM, ())
        .program(&paced::patient::PROGRAM, ())
        .program(&paced::survey::PROGRAM, ())
        .program(&plain::quotes::PROGRAM, ())
}

/// Replays a new history. If `RECORD_HISTORIES` names a folder, it is saved there as this version's.
pub(crate) async fn replay(name: &str, history: &[u8]) {
    worker().replay(history).await.unwrap();
    if let Some(folder) = std::env::var_os("RECORD_HISTORIES") {
        let file = format!("{}-{name}.binpb", env!("CARGO_PKG_VERSION"));
        fs::write(Path::new(&folder).join(file), history).unwrap();
    }
}

#[tokio::test]
async fn those_of_release_0_1_1_replay() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/temporal/histories");
    for name in ["equipped", "guarded", "mixed", "patient", "quotes", "survey", "tour"] {
        let history = fs::read(folder.join(format!("0.1.1-{name}.binpb"))).unwrap();
        worker().replay(&history).await.unwrap_or_else(|why| panic!("{name}: {why}"));
    }
}
