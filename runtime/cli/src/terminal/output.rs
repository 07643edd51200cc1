//! Results go to stdout and everything else to stderr, where notes scroll above the live task tree.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use console::{Term, style};
use preflow_engine::sys::platform::quote;
use serde::Serialize;

use super::sanitize;
use crate::failure::{Exit, Failure};

/// Makes `NO_COLOR` win over `CLICOLOR_FORCE`, which the `console` crate would prefer.
pub(crate) fn honour_no_color() {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        console::set_colors_enabled(false);
        console::set_colors_enabled_stderr(false);
    }
}

/// Writes a result as it is. A closed pipe, as after `| head`, is not an error.
pub(crate) fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    check_write(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// Turns an error in writing to stdout into a failure, unless the pipe was closed.
pub(crate) fn check_write(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::failed(format!("cannot write to stdout: {why}")))
        }
        _ => Ok(()),
    }
}

/// Writes a result, and ends its last line.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    print_bytes(text.as_bytes())?;
    if text.is_empty() || text.ends_with('\n') { Ok(()) } else { print_bytes(b"\n") }
}

/// Writes a result as JSON.
pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(&sanitize::json(&serde_json::to_string_pretty(value).map_err(Failure::failed)?))
}

/// As one line of a stream.
pub fn print_json_line(value: &impl Serialize) -> Result<(), Failure> {
    print(&sanitize::json(&serde_json::to_string(value).map_err(Failure::failed)?))
}

/// The command as it was typed, so that a hint can be pasted back.
pub(crate) fn command_name() -> String {
    let typed = std::env::args_os().next().unwrap_or_else(|| "preflow".into());
    quote(&typed.to_string_lossy())
}

/// The options that select a cluster, if one is in use. Hints repeat them.
static CLUSTER_OPTIONS: std::sync::OnceLock<String> = std::sync::OnceLock::new();

#[cfg(feature = "remote")]
pub(crate) fn set_cluster_options(options: &[String]) {
    CLUSTER_OPTIONS
        .get_or_init(|| options.iter().map(|word| format!(" {}", quote(word))).collect());
}

/// A command on a run, for the user to type.
pub(crate) fn command_for_run(verb: &str, run: &preflow_core::types::RunId) -> String {
    format!("{} {verb} {run}{}", command_name(), CLUSTER_OPTIONS.get().map_or("", String::as_str))
}

/// The bottom of stderr, where the live tree or a question is shown.
struct StatusArea {
    /// How many rows the live tree takes.
    rows: usize,
    /// While a question is open, notes wait here.
    held: Option<String>,
}

static STATUS_AREA: Mutex<StatusArea> = Mutex::new(StatusArea { rows: 0, held: None });

impl StatusArea {
    fn lock() -> MutexGuard<'static, Self> {
        STATUS_AREA.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts text in place of the tree, in one write so that nothing flickers.
    fn replace(&mut self, text: &str) {
        let erase = match std::mem::take(&mut self.rows) {
            0 => String::new(),
            rows => format!("\r\x1b[{rows}A\x1b[J"),
        };
        // There is nowhere to report a failed write to stderr.
        let _ = Term::stderr().write_str(&(erase + text));
    }
}

/// Writes a line to stderr, as it is.
pub fn note(text: &str) {
    let mut area = StatusArea::lock();
    match &mut area.held {
        Some(held) => held.extend([text, "\n"]),
        None => area.replace(&format!("{text}\n")),
    }
}

/// Prints an error, and returns its exit code. A prompt's diagnostics already start with `error: `.
pub(crate) fn error(failure: Failure) -> Exit {
    let message = sanitize::text(failure.message.trim_end());
    let message = message.strip_prefix("error: ").unwrap_or(&message);
    note(&format!("{} {message}", style("error:").for_stderr().red().bold()));
    failure.exit
}

/// Prints a warning, which may already start with `warning: `.
pub fn warn(text: &str) {
    let text = sanitize::text(text.trim_end());
    let text = text.strip_prefix("warning: ").unwrap_or(&text);
    note(&format!("{} {text}", style("warning:").for_stderr().yellow().bold()));
}

/// Shows rows that the next write erases. Each must fit the terminal's width.
pub(crate) fn show_live(rows: &[String]) {
    let mut area = StatusArea::lock();
    if area.held.is_none() {
        area.replace(&rows.iter().flat_map(|row| [row, "\n"]).collect::<String>());
        area.rows = rows.len();
    }
}

/// Shows a question, and holds back all other output until [`close_question`].
pub(crate) fn open_question(text: &str) {
    let mut area = StatusArea::lock();
    area.replace(text);
    area.held.get_or_insert_default();
}

/// Adds to the question that is open. Once it has been closed, nothing is written.
pub(crate) fn extend_question(text: &str) {
    let mut area = StatusArea::lock();
    if area.held.is_some() {
        area.replace(text);
    }
}

pub(crate) fn close_question() {
    let mut area = StatusArea::lock();
    if let Some(held) = area.held.take() {
        area.replace(&held);
    }
}
