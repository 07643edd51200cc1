//! Rust tasks in every shape of graph. Each notes its call in the file `calls`, and takes a moment.

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

preflow::flow! {
    /// Posts entries in rounds, and adds them up.
    program ledger;

    inputs { entries: u32 = 4, millis: u64 = 0, padding: u32 = 0 }

    struct Book { entries: Vec<u64> }
    struct Audit { round: u32, total: u64, balanced: bool }

    task open -> book: Book { run: blocking open }
    task left(book) -> left: u64 { run: blocking sum }
    task right(book) -> right: u64 { run: blocking sum }

    repeat 3 until audit.balanced {
        for entry in book.entries {
            task post(entry, prev audit) -> posted: u64 { run: blocking post }
        }
        for entry in book.entries {
            task file(entry, posted) -> filed: String { run: blocking file }
        }
        task audit(posted, prev audit) -> audit: Audit { run: blocking audit }
    }

    task close(left, right, audit) -> total: u64 { run: blocking close }
}

fn work(cx: &Context) -> Result<()> {
    let mut calls = OpenOptions::new().create(true).append(true).open(cx.dir().join("calls"))?;
    // Under Wine, two appends at once may overwrite each other.
    static APPENDING: Mutex<()> = Mutex::new(());
    let turn = APPENDING.lock();
    calls.write_all(format!("{}\n", cx.task()).as_bytes())?;
    drop(turn);
    std::thread::sleep(Duration::from_millis(cx.inputs().millis));
    Ok(())
}

fn open(cx: &Context) -> Result<Book> {
    work(cx).map(|()| Book { entries: (1..=cx.inputs().entries.into()).collect() })
}

fn sum(cx: &Context, book: &Book) -> Result<u64> {
    work(cx).map(|()| book.entries.iter().sum())
}

fn post(cx: &Context, entry: &u64, before: Option<&Audit>) -> Result<u64> {
    work(cx).map(|()| entry + before.map_or(0, |before| before.total))
}

/// Its padding differs from task to task, so the store has to find room for all of it.
fn file(cx: &Context, entry: &u64, posted: &[u64]) -> Result<String> {
    let seed = entry * 1_000 + posted[0];
    let padding = (0..cx.inputs().padding.into()).map(|at: u64| format!(" {}", at * seed));
    work(cx).map(|()| format!("entry {entry}{}", padding.collect::<String>()))
}

fn audit(cx: &Context, posted: &[u64], before: Option<&Audit>) -> Result<Audit> {
    let round = before.map_or(1, |before| before.round + 1);
    work(cx).map(|()| Audit { round, total: posted.iter().sum(), balanced: round == 2 })
}

fn close(cx: &Context, left: &u64, right: &u64, audit: &Audit) -> Result<u64> {
    work(cx).map(|()| left + right + audit.total)
}
