//! Opens the person's editor on a text, and ends it if the run stops first.

use std::path::Path;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use preflow_engine::sys::platform::terminal::Foreground;
use preflow_engine::sys::process::{CommandLine, Env};
use preflow_engine::sys::text::read_text;
use tempfile::TempPath;

use crate::terminal::output;

const FALLBACK: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Clones share it: the form's thread waits for the editor, and the run's may end it.
#[derive(Clone, Default)]
pub(super) struct Editor(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    open: Option<(Foreground, TempPath)>,
    is_closed: bool,
}

impl Editor {
    /// The text as it is saved, less its last line end.
    pub(super) fn edit(&self, text: &str, extension: &str) -> Result<String, String> {
        self.start(text, extension)?;
        let (status, file) = self.wait()?;
        if !status.success() {
            // An exit code is how one backs out of an editor. A signal, as from Ctrl-C, is not.
            if status.code().is_none() {
                keep(file);
            }
            return Err(format!("the editor failed ({status}), so nothing has changed"));
        }
        let text = read_text(&file).map_err(|why| why.to_string())?;
        Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
    }

    /// Ends an editor that is open, keeps what it has saved, and opens no other.
    pub(super) fn close(&self) {
        let mut state = self.lock();
        state.is_closed = true;
        let Some((editor, file)) = state.open.take() else { return };
        drop(editor);
        keep(file);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.lock().is_closed
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, text: &str, extension: &str) -> Result<(), String> {
        let env = Env::inherited();
        let line = env.get("VISUAL").or_else(|| env.get("EDITOR")).unwrap_or(FALLBACK);
        let editor = CommandLine::parse(line, Path::new("."), &env)
            .map_err(|why| format!("{why}; VISUAL or EDITOR names the editor"))?;
        let file = scratch_file(text, extension)
            .map_err(|why| format!("cannot make a file for the editor: {why}"))?;
        let mut command = editor.command();
        command.arg(&file);
        let mut state = self.lock();
        if !state.is_closed {
            let error = |why| format!("cannot start {}: {why}", editor.name());
            state.open = Some((Foreground::spawn(command).map_err(error)?, file));
        }
        Ok(())
    }

    /// It polls, since to block on the process would keep `close` from it.
    fn wait(&self) -> Result<(ExitStatus, TempPath), String> {
        loop {
            std::thread::sleep(Foreground::POLL_INTERVAL);
            let mut state = self.lock();
            let (mut editor, file) = state.open.take().ok_or("the run has stopped")?;
            match editor.try_wait().map_err(|why| format!("cannot wait for the editor: {why}"))? {
                Some(status) => return Ok((status, file)),
                None => state.open = Some((editor, file)),
            }
        }
    }
}

/// Leaves a file that has anything in it, and says where.
fn keep(file: TempPath) {
    if file.metadata().is_ok_and(|file| file.len() > 0)
        && let Ok(kept) = file.keep()
    {
        output::note(&format!("what the editor had saved is in {}", kept.display()));
    }
}

/// Only its owner can read it.
fn scratch_file(text: &str, extension: &str) -> std::io::Result<TempPath> {
    let suffix = format!(".{extension}");
    let file = tempfile::Builder::new().prefix("answer-").suffix(&suffix).tempfile()?;
    std::fs::write(&file, if text.is_empty() { String::new() } else { format!("{text}\n") })?;
    Ok(file.into_temp_path())
}
