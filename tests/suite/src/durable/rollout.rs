//! A deployment that a person can roll back. The tests begin its runs with earlier versions of the flow too.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Result, ensure};
use preflow::Signature;

preflow::flow! {
    /// Deploys to a few hosts or to all, and offers to roll back.
    program rollout;

    flags { canary: bool = false }

    struct Memo { text: String, note: Option<String> }

    task legal -> memo: Memo { run: blocking legal }
    task sample -> hosts: String { when: flags.canary, run: blocking hosts }
    task fleet -> hosts: String { when: !flags.canary, run: blocking hosts }
    task deploy(memo, hosts) { confirm: "Deploy?", run: blocking deploy }
    task undo { after: [deploy], always, confirm: "Roll back?", run: blocking work }
}

/// Notes the call in the file `calls`, and fails if there is a file such as `deploy.fails`.
pub fn work<S: Signature>(cx: &preflow::Context<S>) -> Result<()> {
    let mut calls = OpenOptions::new().create(true).append(true).open(cx.dir().join("calls"))?;
    calls.write_all(format!("{} ", cx.task()).as_bytes())?;
    ensure!(!cx.dir().join(format!("{}.fails", cx.task())).exists(), "no route");
    Ok(())
}

fn legal(cx: &Context) -> Result<Memo> {
    work(cx).map(|()| Memo { text: "Cleared.".to_owned(), note: None })
}

/// Names the task that chose the hosts.
pub fn hosts<S: Signature>(cx: &preflow::Context<S>) -> Result<String> {
    work(cx).map(|()| cx.task().to_string())
}

fn deploy(cx: &Context, _: &Memo, _: &str) -> Result<()> {
    work(cx)
}
