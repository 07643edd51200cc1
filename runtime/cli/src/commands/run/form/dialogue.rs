//! What a form needs of a terminal: to show text, to read a line, and to open an editor.

use std::io::{self, BufRead};
use std::time::Duration;

use console::style;
use preflow_engine::sys::platform::terminal::{
    MAX_LINE_BYTES, discard_typed_input, has_typed_line,
};

use super::editor::Editor;
use crate::terminal::{output, sanitize};

/// The lines of a paste come closer together than this, and nobody types a line so fast.
const PASTE_GAP: Duration = Duration::from_millis(20);

/// Why a form is left before its end.
pub(super) enum Stop {
    /// For `resume`.
    Later,
    /// The task is optional, and the person will not answer.
    Skip,
    /// To go through it again, with all that was typed.
    Restart,
}

pub(super) trait Dialogue {
    /// Shows lines that have been sanitized.
    fn say(&mut self, text: &str);

    /// What is typed after a prompt: one line, or several that were pasted.
    fn ask(&mut self, prompt: &str) -> Result<String, Stop>;

    /// The text as an editor leaves it, or why there is none.
    fn edit(&mut self, text: &str, extension: &str) -> Result<String, String>;

    /// Says what is wrong with what was typed.
    fn refuse(&mut self, fault: &str) {
        self.say(&format!("  {} {}", style("✗").for_stderr().red(), sanitize::line(fault)));
    }
}

/// The terminal on stdin and stderr, while a question is open.
pub(super) struct Console {
    editor: Editor,
}

impl Console {
    pub(super) fn new(editor: Editor) -> Self {
        Self { editor }
    }

    fn read_line(&self) -> Result<Vec<u8>, Stop> {
        let mut line = Vec::new();
        let is_whole = !self.editor.is_closed()
            && io::stdin().lock().read_until(b'\n', &mut line).is_ok()
            && line.ends_with(b"\n");
        if is_whole { Ok(line) } else { Err(Stop::Later) }
    }

    /// Lines that arrive together were pasted, and must not answer the prompts that follow.
    fn read_lines(&self) -> Result<Vec<Vec<u8>>, Stop> {
        let is_pasting = || {
            std::thread::sleep(PASTE_GAP);
            has_typed_line()
        };
        let mut lines = vec![self.read_line()?];
        while is_pasting() {
            while has_typed_line() {
                lines.push(self.read_line()?);
            }
            // A terminal holds the last one back until it has an end.
            lines.push(self.read_line()?);
        }
        Ok(lines)
    }
}

impl Dialogue for Console {
    fn say(&mut self, text: &str) {
        output::extend_question(&format!("{text}\n"));
    }

    fn ask(&mut self, prompt: &str) -> Result<String, Stop> {
        loop {
            discard_typed_input();
            output::extend_question(prompt);
            let lines = self.read_lines()?;
            match String::from_utf8(lines.concat()) {
                _ if lines.iter().any(|line| line.len() > MAX_LINE_BYTES) => {
                    self.refuse("the terminal has cut that line short; type :edit for long text");
                }
                Ok(text) => return Ok(text.replace("\r\n", "\n").trim().to_owned()),
                Err(_) => self.refuse("that is not UTF-8"),
            }
        }
    }

    fn edit(&mut self, text: &str, extension: &str) -> Result<String, String> {
        self.editor.edit(text, extension)
    }
}
