//! A full disk, a store that is read-only, damaged or too new, and many processes at once.

use std::fs;

use preflow_test_support::{Ran, Sandbox};
use rusqlite::Connection;

use crate::BINARY;
use crate::setup::{id, last_run, list};

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_full_disk_stops_the_run_and_loses_nothing_that_was_recorded() {
    let run = "run ledger --input entries=12 --input padding=4000 --json";
    let values = Sandbox::new(BINARY).line(run).exits(0).json()["values"].take();

    // A limit on the size of files makes writes fail as a full disk does, and needs no rights.
    let sandbox = Sandbox::new(BINARY);
    let limited = format!("trap '' XFSZ; ulimit -f 1000; exec '{BINARY}' {run}");
    Ran::of(sandbox.command_of("sh").args(["-c", &limited])).exits(1).says("the disk may be full");
    let shown = last_run(&sandbox);
    assert_eq!(shown["status"], "interrupted");
    let done = list(&shown["tasks"]).iter().filter(|task| task["state"] == "done");
    let done = Vec::from_iter(done.map(id));
    assert!(done.contains(&"open"));

    fs::remove_file(sandbox.path("calls")).unwrap();
    assert_eq!(sandbox.line("resume last --json").exits(0).json()["values"], values);
    assert_eq!(sandbox.read("calls").lines().find(|call| done.contains(call)), None);
}

#[cfg(unix)]
#[test]
fn a_read_only_store_can_be_read_and_runs_nothing() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::new(BINARY);
    sandbox.line("run ledger").exits(0);
    fs::remove_file(sandbox.path("calls")).unwrap();
    let root = sandbox.path("..");
    let chmod = |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    let locks = sandbox.home().join("runs.db-locks");
    let folders =
        [(root.clone(), 0o755), (sandbox.dir(), 0o777), (sandbox.home(), 0o555), (locks, 0o555)];
    folders
        .into_iter()
        .chain([(sandbox.store(), 0o444)])
        .for_each(|(path, mode)| chmod(path, mode));

    // Root may write anything, so it hands over to nobody, who needs a binary within reach.
    let binary = root.join("preflow");
    fs::hard_link(BINARY, &binary).or_else(|_| fs::copy(BINARY, &binary).map(drop)).unwrap();
    let line = |line: &str| {
        let mut command = sandbox.command_of(binary.to_str().unwrap());
        if root.metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Ran::of(command.args(line.split(' ')))
    };
    assert_eq!(line("runs --json").exits(0).json()[0]["status"], "done");
    assert_eq!(line("show last --json").exits(0).json()["values"]["left"], 10);
    for writes in ["run ledger", "resume last --from open", "runs --prune"] {
        line(writes).exits(1).says("runs.db is read-only");
    }
    assert!(!sandbox.path("calls").exists());
    chmod(sandbox.home(), 0o700);
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.line("run ledger").exits(0);
    let whole = fs::read(sandbox.store()).unwrap();
    let scrambled = [&whole[..4096], &vec![0x5a; whole.len() - 4096]].concat();
    for damaged in [b"not a database".repeat(50), whole[..whole.len() / 2].to_vec(), scrambled] {
        fs::write(sandbox.store(), &damaged).unwrap();
        for line in ["runs", "show last", "resume last", "run ledger"] {
            sandbox.line(line).exits(1).says("runs.db is damaged");
        }
        assert!(fs::read(sandbox.store()).unwrap() == damaged);
    }
}

#[test]
fn a_value_that_was_changed_on_disk_is_not_believed() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.line("run ledger").exits(0);
    let mut bytes = fs::read(sandbox.store()).unwrap();
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(b"[1,2,3,4]") {
            bytes[at + 1] = b'7';
        }
    }
    fs::write(sandbox.store(), bytes).unwrap();
    sandbox.line("resume last").exits(1).says("is not as it was written");
    sandbox.line("run ledger").exits(0);
    sandbox.line("runs --prune").exits(0).says("removed 2 runs");
}

#[test]
fn a_store_from_a_newer_release_is_refused() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.line("run ledger").exits(0);
    Connection::open(sandbox.store()).unwrap().pragma_update(None, "user_version", 99).unwrap();
    for line in ["runs", "show last", "resume last", "run ledger", "runs --prune"] {
        sandbox.line(line).exits(1).says("from a newer release of preflow: it has format 99");
    }
}

#[test]
fn many_processes_share_a_new_store() {
    let sandbox = Sandbox::new(BINARY);
    let mut processes =
        Vec::from_iter((0..12).map(|_| sandbox.start("run ledger --input entries=10")));
    while processes.iter_mut().any(|process| process.0.try_wait().unwrap().is_none()) {
        let runs = sandbox.line("runs --json").exits(0).json();
        assert!(list(&runs).iter().all(|run| run["status"] != "interrupted"), "{runs:#}");
    }
    assert!(processes.iter_mut().all(|process| process.0.wait().unwrap().success()));
    let runs = sandbox.line("runs --json --status done").json();
    assert_eq!(list(&runs).len(), 12);
    for run in list(&runs) {
        let shown = sandbox.run(&["show", run["run"].as_str().unwrap(), "--json"]).json();
        assert_eq!(shown["values"]["total"], 55 + 55 + 605);
    }
}
