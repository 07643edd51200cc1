//! `show`: what happened in a run, as text, JSON or a page. It needs the journal, and only for `--case` the program.

mod case;
mod crowds;
mod overview;
mod page;
mod select;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use preflow_core::inspect::{Record, RunReport};
use preflow_core::types::{TaskId, error};

use crate::failure::{CommandResult, Exit, Failure};
use crate::home::Home;
use crate::programs::Programs;
use crate::terminal::{output, sanitize};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's id, the start of it, or `last`
    pub(crate) run: String,
    /// Print this task's attempts, requests and replies. In a block, write-job[2] or implement#1 picks one
    #[arg(conflicts_with = "html")]
    task: Option<TaskId>,
    /// Print every task's attempts, requests and replies
    #[arg(long, conflicts_with_all = ["task", "json", "html"])]
    full: bool,
    /// Print everything as JSON
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Print the task as a case for `eval`
    #[arg(long, requires = "task", conflicts_with_all = ["full", "json", "html"])]
    case: bool,
    /// Write a page with the graph, a timeline and every task, as one file that loads nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Save the run's attachments in this folder, and print their paths
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    #[arg(conflicts_with_all = ["task", "full", "json", "html"])]
    attachments: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, programs: Programs<'_>) -> CommandResult {
    let store = Home::find()?.existing_store()?;
    let store = store.ok_or_else(|| error::unknown_run(&args.run))?;
    present(args, store.record(&args.run)?, programs)
}

pub(crate) fn present(args: &Args, record: Record, programs: Programs<'_>) -> CommandResult {
    if let Some(task) = args.task.as_ref().filter(|_| args.case) {
        return case::print(record, task, programs);
    }
    let mut report = RunReport::new(record, SystemTime::now())?;
    if let Some(wanted) = &args.task {
        select::keep_only(&mut report, wanted)?;
    }
    if let Some(file) = &args.html {
        page::write(&report, file)?;
    } else if let Some(folder) = &args.attachments {
        save_attachments(&report, folder)?;
    } else if args.json {
        print_json(&report)?;
    } else {
        print_text(&report, args)?;
    }
    Ok(Exit::Done)
}

fn save_attachments(report: &RunReport, folder: &Path) -> Result<(), Failure> {
    if report.attachments.is_empty() {
        output::note("the run has no attachments");
    }
    report.attachments.iter().try_for_each(|attachment| {
        let file = preflow_agents::save_attachment(attachment, folder).map_err(|why| {
            Failure::failed(format!("cannot write in {}: {why}", folder.display()))
        })?;
        output::print(&sanitize::line(&file.to_string_lossy()))
    })
}

fn print_text(report: &RunReport, args: &Args) -> Result<(), Failure> {
    if args.task.is_none() {
        output::print(&overview::text(report))?;
    }
    if args.task.is_none() && !args.full {
        let command = output::command_for_run("show", &report.overview.run.id);
        output::note(&format!("\nfor requests, replies and values: {command} TASK, or --full"));
        return Ok(());
    }
    let mut tasks = report.tasks.iter().chain(&report.forgotten).enumerate();
    tasks.try_for_each(|(at, task)| {
        let gap = if at > 0 || args.full { "\n" } else { "" };
        output::print(&format!("{gap}{}", transcript::text(&report.in_full(task))))
    })
}

/// Prints as it goes, since the whole may be far larger than the store.
fn print_json(report: &RunReport) -> Result<(), Failure> {
    /// serde_json writes whole characters, and a buffer never splits a write.
    struct SanitizedStdout;

    impl io::Write for SanitizedStdout {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let json = sanitize::json(&String::from_utf8_lossy(bytes));
            io::stdout().write_all(json.as_bytes()).map(|()| bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            io::stdout().flush()
        }
    }

    let mut stdout = io::BufWriter::with_capacity(1 << 16, SanitizedStdout);
    let printed = serde_json::to_writer_pretty(&mut stdout, report).map_err(io::Error::from);
    output::check_write(printed.and_then(|()| io::Write::flush(&mut stdout)))?;
    output::print_bytes(b"\n")
}
