//! A store of the first format, which every later release must open and go on with.
//!
//! `format-1.db` is never made again. It holds three runs, whose replies came from a script: an `inquiry`
//! that was resumed with every kind of answer and is done, a `digest` that waits for approval, and a
//! `digest` that was killed in `write[1]`. The flows of those two programs must stay as they are.

use preflow_test_support::Sandbox;
use serde_json::json;

use crate::setup::{digest, list, steps, task};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/store/format-1.db");

fn with_fixture() -> Sandbox {
    let sandbox = digest();
    sandbox.write(sandbox.store(), std::fs::read(FIXTURE).unwrap());
    sandbox
}

fn id_of(sandbox: &Sandbox, status: &str) -> String {
    let runs = sandbox.line(&format!("runs --json --status {status}")).exits(0).json();
    assert_eq!(list(&runs).len(), 1);
    runs[0]["run"].as_str().unwrap().to_owned()
}

#[test]
fn its_runs_are_shown() {
    let sandbox = with_fixture();
    let shown = sandbox.line(&format!("show {} --json", id_of(&sandbox, "done"))).exits(0).json();
    assert_eq!(shown["values"]["letter"], "News of south.: News of ask#2[0].; News of ask#2[1].");
    assert_eq!(shown["exclusions_differ"]["left_out_by_planner"], json!(["extra"]));
    let north = task(&shown, "north");
    assert_eq!(steps(north), ["attempt", "attempt", "asked", "answered", "attempt"]);
    let request = &north["history"][4]["request"];
    assert!(request["contract"].as_str().unwrap().starts_with("Report from the north."));
    assert!(request["brief"].as_str().unwrap().contains("Shetland"));
}

#[test]
fn its_runs_are_resumed() {
    let sandbox = with_fixture();
    for (status, calls) in [("waiting", 0), ("interrupted", 1)] {
        let (run, agent) = (id_of(&sandbox, status), sandbox.agent().spec());
        let summary =
            sandbox.run(&["resume", &run, "--yes", "--json", "--agent", &agent]).exits(0).json();
        assert_eq!(summary["values"]["page"], "High water at noon.\nGreen.");
        assert_eq!(sandbox.agent().calls().len(), calls);
    }
}

#[test]
fn it_keeps_its_format_until_it_is_written_to() {
    let sandbox = with_fixture();
    let format = || {
        let db = rusqlite::Connection::open(sandbox.store()).unwrap();
        db.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0)).unwrap()
    };
    let run = id_of(&sandbox, "waiting");
    sandbox.run(&["show", &run]).exits(0);
    assert_eq!(format(), 1);
    sandbox.run(&["resume", &run, "--yes", "--agent", &sandbox.agent().spec()]).exits(0);
    assert_eq!(format(), 2);
}
