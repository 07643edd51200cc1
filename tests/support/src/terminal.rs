//! A real terminal, in a tmux server of the test's own.

use crate::process::Ran;
use crate::sandbox::Sandbox;
use crate::wait::{eventually, wait_until};

/// The sandbox's binary on a terminal, which shows `exit N` once it has ended.
#[derive(Debug)]
pub struct Terminal<'a>(&'a Sandbox);

impl<'a> Terminal<'a> {
    /// Has a shell run the binary, with `variables` before it and `line` after it.
    pub fn start(sandbox: &'a Sandbox, variables: &str, line: &str, rows: &str) -> Self {
        let binary = sandbox.command().get_program().display().to_string();
        let script = format!("trap : INT; {variables} '{binary}' {line}; echo \"exit $?\"; cat");
        let terminal = Self(sandbox);
        terminal
            .tmux(&["new-session", "-d", "-x", "100", "-y", rows, "sh", "-c", &script])
            .exits(0);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> Ran {
        Ran::of(
            self.0.command_of("tmux").args(["-u", "-f", "/dev/null", "-S", "../tmux"]).args(args),
        )
    }

    /// The screen, with all that has scrolled off it.
    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]).stdout
    }

    /// Waits for a text, and gives the screen.
    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        eventually(text, || Some(self.screen()).filter(|screen| screen.contains(text)))
    }

    /// Waits until the last line is an unanswered prompt of a form that starts with this text.
    #[track_caller]
    pub fn prompts(&self, start: &str) -> String {
        let is_asked = |screen: &String| {
            let last = screen.trim_end().lines().last().unwrap_or_default().trim();
            last.starts_with(start) && last.ends_with("]>")
        };
        eventually(start, || Some(self.screen()).filter(is_asked))
    }

    /// Types a line at that prompt, and waits until the terminal has shown it.
    #[track_caller]
    pub fn answer(&self, start: &str, line: &str) {
        let before = self.prompts(start);
        self.press(&["-l", "--", &format!("{line}\r")]);
        wait_until(line, || self.screen().trim_end() != before.trim_end());
    }

    /// Waits until a shell command succeeds with the terminal as its stdin.
    #[track_caller]
    pub fn waits_until(&self, what: &str, check: &str) {
        let device = self.tmux(&["display-message", "-p", "#{pane_tty}"]).exits(0).stdout;
        let script = format!("{{ {check}; }} < {device}");
        let passes = || Ran::of(self.0.command_of("sh").args(["-c", &script])).code == 0;
        wait_until(what, passes);
    }

    /// Sends keys, by the names that tmux gives them.
    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat()).exits(0);
    }

    /// Whether anything on the screen has a colour or a style.
    pub fn has_colour(&self) -> bool {
        self.tmux(&["capture-pane", "-p", "-e"]).stdout.contains('\x1b')
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
