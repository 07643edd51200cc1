//! Results go to stdout and everything else to stderr, where notes scroll above the live task tree.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use console::{Term, style};
use serde::Serialize;

use super::{Failure, inert};

/// console would let `CLICOLOR_FORCE` win.
pub(super) fn honour_no_color() {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        console::set_colors_enabled(false);
        console::set_colors_enabled_stderr(false);
    }
}

/// Writes a result as it is. A reader that has gone away, as `head` does, is no fault.
pub(super) fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    printed(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// What a write to stdout comes to.
pub(super) fn printed(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::failed(format!("cannot write to stdout: {why}")))
        }
        _ => Ok(()),
    }
}

/// Writes a result, and ends its last line.
pub(super) fn print(text: &str) -> Result<(), Failure> {
    print_bytes(text.as_bytes())?;
    if text.is_empty() || text.ends_with('\n') { Ok(()) } else { print_bytes(b"\n") }
}

pub(super) fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    print(&inert::json(&serde_json::to_string_pretty(value).map_err(Failure::failed)?))
}

/// The command as it was typed, so that a hint can be pasted back.
pub(super) fn command_name() -> String {
    let typed = std::env::args_os().next().unwrap_or_else(|| "preflow".into());
    quoted(&typed.to_string_lossy())
}

/// The options that lead to this process's runs, if they are not in the store.
static WAY: std::sync::OnceLock<String> = std::sync::OnceLock::new();

#[cfg(feature = "remote")]
pub(super) fn lead_to_runs_with(options: &[String]) {
    WAY.get_or_init(|| options.iter().map(|word| format!(" {}", quoted(word))).collect());
}

/// A command on a run, for the user to type.
pub(super) fn command_on(verb: &str, run: &crate::RunId) -> String {
    format!("{} {verb} {run}{}", command_name(), WAY.get().map_or("", String::as_str))
}

/// One word of a shell command.
pub(super) fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}

/// What is at the foot of stderr.
struct Foot {
    /// How many rows the live tree takes.
    rows: usize,
    /// While a question is open, notes wait here.
    held: Option<String>,
}

static FOOT: Mutex<Foot> = Mutex::new(Foot { rows: 0, held: None });

impl Foot {
    fn lock() -> MutexGuard<'static, Self> {
        FOOT.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts text in place of the tree, in one write so that nothing flickers.
    fn replace(&mut self, text: &str) {
        let erase = match std::mem::take(&mut self.rows) {
            0 => String::new(),
            rows => format!("\r\x1b[{rows}A\x1b[J"),
        };
        // With stderr gone, there is nobody to tell.
        let _ = Term::stderr().write_str(&(erase + text));
    }
}

/// Writes a line to stderr, as it is.
pub(super) fn note(text: &str) {
    let mut foot = Foot::lock();
    match &mut foot.held {
        Some(held) => held.extend([text, "\n"]),
        None => foot.replace(&format!("{text}\n")),
    }
}

pub(super) fn warn(text: &str) {
    let text = inert::text(text.trim_end());
    let text = text.strip_prefix("warning: ").unwrap_or(&text);
    note(&format!("{} {text}", style("warning:").for_stderr().yellow().bold()));
}

/// Shows rows that the next write erases. Each must fit the terminal's width.
pub(super) fn show_live(rows: &[String]) {
    let mut foot = Foot::lock();
    if foot.held.is_none() {
        foot.replace(&rows.iter().flat_map(|row| [row, "\n"]).collect::<String>());
        foot.rows = rows.len();
    }
}

/// Shows a question, and keeps all else off the terminal until [`close_question`].
pub(super) fn open_question(text: &str) {
    let mut foot = Foot::lock();
    foot.replace(text);
    foot.held.get_or_insert_default();
}

pub(super) fn close_question() {
    let mut foot = Foot::lock();
    if let Some(held) = foot.held.take() {
        foot.replace(&held);
    }
}
