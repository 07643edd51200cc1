//! `show`: what happened in a run, as text, JSON or a page. It needs the journal, and not the program.

mod account;
mod overview;
mod page;
mod step;
mod story;
mod transcript;
mod walk;

use std::io;
use std::path::PathBuf;

use self::account::{Account, Task};
use super::{Exit, Failure, Home, Outcome, inert, output};
use crate::store::Record;
use crate::{Error, TaskId, wording};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's id, the start of it, or `last`
    pub(super) run: String,
    /// Print this task's attempts, requests and replies. In a block, write-job[2] or implement#1 picks one
    #[arg(conflicts_with = "html")]
    task: Option<TaskId>,
    /// Print every task's attempts, requests and replies
    #[arg(long, conflicts_with_all = ["task", "json", "html"])]
    full: bool,
    /// Print everything as JSON
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Write a page with the graph, a timeline and every task, as one file that loads nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let store = Home::find()?.existing_store()?;
    let store = store.ok_or_else(|| Error::UnknownRun { run: args.run.clone() })?;
    present(args, store.record(&args.run)?)
}

pub(super) fn present(args: &Args, record: Record) -> Outcome {
    let mut account = Account::new(record)?;
    if let Some(typed) = &args.task {
        keep_only(&mut account, typed)?;
    }
    if let Some(file) = &args.html {
        page::write(&account, file)?;
    } else if args.json {
        print_json(&account)?;
    } else {
        print_text(&account, args)?;
    }
    Ok(Exit::Done)
}

/// A bare name keeps every item and round of its task.
fn keep_only(account: &mut Account, typed: &TaskId) -> Result<(), Failure> {
    let name = typed.name().replace('_', "-");
    let meant = |task: &Task| match typed.passes() {
        [] => task.summary.task.name() == name,
        _ => task.summary.task.answers_to(typed),
    };
    if !account.tasks.iter().chain(&account.forgotten).any(meant) {
        let ids = account.tasks.iter().map(|task| &task.summary.task);
        let namesakes: Vec<_> = ids.filter(|id| id.name() == name).collect();
        let names = account.outline.tasks.iter().map(|task| task.name.as_str());
        return Err(Failure::usage(match namesakes[..] {
            [] => wording::unknown("task", typed.name(), names),
            _ => format!("the run has no `{typed}`; it has {}", wording::list(namesakes)),
        }));
    }
    account.tasks.retain(meant);
    account.forgotten.retain(meant);
    Ok(())
}

fn print_text(account: &Account, args: &Args) -> Result<(), Failure> {
    if args.task.is_none() {
        output::print(&overview::text(account))?;
    }
    if args.task.is_none() && !args.full {
        let command = output::command_on("show", &account.overview.run.id);
        output::note(&format!("\nfor requests, replies and values: {command} TASK, or --full"));
        return Ok(());
    }
    let mut tasks = account.tasks.iter().chain(&account.forgotten).enumerate();
    tasks.try_for_each(|(at, task)| {
        let gap = if at > 0 || args.full { "\n" } else { "" };
        output::print(&format!("{gap}{}", transcript::text(&account.in_full(task))))
    })
}

/// Prints as it goes, since the whole may be far larger than the store.
fn print_json(account: &Account) -> Result<(), Failure> {
    /// serde_json writes whole characters, and a buffer never splits a write.
    struct Inert;

    impl io::Write for Inert {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let json = inert::json(&String::from_utf8_lossy(bytes));
            io::stdout().write_all(json.as_bytes()).map(|()| bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            io::stdout().flush()
        }
    }

    let mut stdout = io::BufWriter::with_capacity(1 << 16, Inert);
    let printed = serde_json::to_writer_pretty(&mut stdout, account).map_err(io::Error::from);
    output::printed(printed.and_then(|()| io::Write::flush(&mut stdout)))?;
    output::print_bytes(b"\n")
}
