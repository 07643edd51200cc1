//! No descendant of a command survives it, however it ends.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use preflow::RunId;
use preflow::process::{Tree, output, shell};
use preflow_engine::sys::process::end_leftovers;
use tempfile::TempDir;

use crate::mock::children::{SCRIPT, have_started, survivors};
use crate::task::{eventually, request, text_of};

fn new_run() -> RunId {
    request("").run
}

/// Starts the children in `dir`, between two scripts.
async fn start(dir: &Path, run: &RunId, before: &str, after: &str) -> Tree {
    let mut command = shell(&format!("{before}\n{SCRIPT}\n{after}"));
    command.current_dir(dir).stdout(Stdio::null()).stderr(Stdio::null());
    let tree = Tree::spawn(command, run).unwrap();
    eventually(|| have_started(dir)).await;
    tree
}

#[tokio::test]
async fn none_survives_the_commands_own_exit() {
    let dir = TempDir::new().unwrap();
    let mut tree = start(dir.path(), &new_run(), "", "exit 7").await;
    assert_eq!(tree.wait().await.unwrap().code(), Some(7));
    assert_eq!(survivors(dir.path()), 0);
}

#[tokio::test]
async fn none_survives_a_drop_and_no_other_tree_is_touched() {
    let (run, ours, theirs) = (new_run(), TempDir::new().unwrap(), TempDir::new().unwrap());
    let tree = start(ours.path(), &run, "", "wait").await;
    let _other = start(theirs.path(), &run, "", "wait").await;
    drop(tree);
    assert_eq!((survivors(ours.path()), survivors(theirs.path())), (0, 5));
}

#[tokio::test]
async fn a_command_that_is_asked_to_end_may_clean_up() {
    let dir = TempDir::new().unwrap();
    let mut tree =
        start(dir.path(), &new_run(), "trap 'echo tidy > note; exit 3' TERM", "wait").await;
    assert_eq!(tree.end(Duration::from_secs(60)).await.unwrap().code(), Some(3));
    assert_eq!((text_of(dir.path(), "note").as_str(), survivors(dir.path())), ("tidy\n", 0));
}

#[tokio::test]
async fn a_command_that_will_not_end_is_killed() {
    let dir = TempDir::new().unwrap();
    let mut tree = start(dir.path(), &new_run(), "trap '' TERM", "wait").await;
    assert_eq!(tree.end(Duration::from_millis(20)).await.unwrap().code(), None);
    assert_eq!(survivors(dir.path()), 0);
}

#[tokio::test]
async fn leftovers_of_one_run_are_ended_and_no_others() {
    let (run, ours, theirs) = (new_run(), TempDir::new().unwrap(), TempDir::new().unwrap());
    let _trees = [
        start(ours.path(), &run, "", "wait").await,
        start(theirs.path(), &new_run(), "", "wait").await,
    ];
    assert!(end_leftovers(&run) >= 6);
    assert_eq!((survivors(ours.path()), survivors(theirs.path())), (0, 5));
    assert_eq!(end_leftovers(&run), 0);
}

/// It runs a copy of itself as the process to kill.
#[tokio::test]
async fn none_survives_a_kill_of_its_host() {
    if let Some(dir) = std::env::var_os("START_CHILDREN_IN") {
        start(dir.as_ref(), &new_run(), "", "wait").await.wait().await.unwrap();
        return;
    }
    let dir = TempDir::new().unwrap();
    let mut host = Command::new(std::env::current_exe().unwrap());
    host.args(["--exact", "process::none_survives_a_kill_of_its_host"])
        .env("START_CHILDREN_IN", dir.path());
    let mut host = host.stdout(Stdio::null()).spawn().unwrap();
    eventually(|| have_started(dir.path())).await;
    assert_eq!(survivors(dir.path()), 5);
    host.kill().unwrap();
    host.wait().unwrap();
    eventually(|| survivors(dir.path()) == 0).await;
}

#[tokio::test]
async fn output_keeps_the_end_and_does_not_wait_for_children() {
    let script = "setsid sleep 300 & seq 100000; echo oh >&2; cat";
    let printed = output(shell(script), &new_run(), 13).await.unwrap();
    assert_eq!((&printed.stdout[..], &printed.stderr[..]), (&b"99999\n100000\n"[..], &b"oh\n"[..]));
}
