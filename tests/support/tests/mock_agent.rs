//! The mock agent's program. Since its package has this test, `cargo test` builds it for the others.

use std::fs;
use std::process::{Command, Stdio};

#[test]
fn it_logs_the_call_and_prints_the_reply_that_was_set() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("review%fix.reply"), "Fixed.").unwrap();
    let mut agent = Command::new(env!("CARGO_BIN_EXE_mock-agent"));
    agent.arg(folder.path()).env("PREFLOW_TASK", "review/fix").stdin(Stdio::null());
    assert_eq!(agent.output().unwrap().stdout, b"Fixed.");
    assert_eq!(fs::read_to_string(folder.path().join("calls")).unwrap(), "review/fix\n");
}
