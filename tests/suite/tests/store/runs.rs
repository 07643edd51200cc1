//! `runs`, and `runs --prune`.

use preflow_test_support::Sandbox;

use crate::BINARY;
use crate::setup::{digest, list};

/// A done `ledger`, a waiting `digest` and a done `digest`, in that order.
fn three_runs() -> (Sandbox, [String; 3]) {
    let sandbox = digest();
    let ids = ["run ledger", "run digest --agent manual", "run digest --yes"].map(|line| {
        sandbox.line(&format!("{line} --json")).json()["run"].as_str().unwrap().to_owned()
    });
    (sandbox, ids)
}

fn listed(sandbox: &Sandbox, options: &str) -> Vec<String> {
    let runs = sandbox.line(format!("runs --json {options}").trim()).exits(0).json();
    list(&runs).iter().map(|run| run["run"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn with_no_store_there_is_nothing_to_list_and_nothing_is_made() {
    let sandbox = Sandbox::new(BINARY);
    assert_eq!(sandbox.line("runs").exits(0).says("there are no runs").stdout, "");
    assert_eq!(sandbox.line("runs --prune --json").exits(0).stdout, "[]\n");
    sandbox.line("show last").exits(2).says("no run `last`");
    assert!(!sandbox.home().exists());
}

#[test]
fn runs_are_listed_from_the_last_and_can_be_picked() {
    let (sandbox, ids) = three_runs();
    let [ledger, waiting, done] = ids.each_ref().map(String::as_str);
    assert_eq!(listed(&sandbox, ""), [done, waiting, ledger]);
    assert_eq!(listed(&sandbox, "--program digest --status done,failed"), [done]);
    assert_eq!(listed(&sandbox, "--limit 2"), [done, waiting]);
    assert_eq!(listed(&sandbox, "--older-than 1h").len(), 0);

    sandbox.line(&format!("resume {}", &waiting[..8])).exits(3);
    let table = sandbox.line("runs --limit 2").exits(0).says("1 more").stdout;
    let rows =
        Vec::from_iter(table.lines().map(|row| Vec::from_iter(row.split_whitespace().take(3))));
    assert_eq!(
        rows,
        [["RUN", "PROGRAM", "STATUS"], [waiting, "digest", "waiting"], [done, "digest", "done"]]
    );
}

#[test]
fn a_prune_keeps_what_can_be_resumed_unless_it_is_told_otherwise() {
    let (sandbox, ids) = three_runs();
    let [ledger, waiting, done] = ids.each_ref().map(String::as_str);
    assert_eq!(listed(&sandbox, "--prune --older-than 30d").len(), 0);
    assert_eq!(listed(&sandbox, "--prune"), [done, ledger]);
    assert_eq!(listed(&sandbox, ""), [waiting]);
    sandbox.line(&format!("show {done}")).exits(2).says("no run");

    let requests = sandbox.home().join("requests").join(waiting);
    assert!(requests.exists());
    sandbox.line("runs --prune --status waiting").exits(0).says("removed 1 run; 0 left");
    assert!(!requests.exists());
    let bytes = std::fs::read(sandbox.store()).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("High water"));
}
