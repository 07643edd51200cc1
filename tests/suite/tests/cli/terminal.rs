//! What a person at a terminal sees and types, in a tmux server of the test's own.

use preflow_test_support::{Ran, Sandbox, eventually, wait_until};
use serde_json::json;

use crate::BINARY;
use crate::resume::survey;
use crate::run::{CHANGELOG, changelog};

struct Terminal<'a>(&'a Sandbox);

impl<'a> Terminal<'a> {
    fn start(sandbox: &'a Sandbox, variables: &str, line: &str, rows: &str) -> Self {
        let script = format!("trap : INT; {variables} '{BINARY}' {line}; echo \"exit $?\"; cat");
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

    /// Waits for a text, and gives the screen with all that has scrolled off it.
    #[track_caller]
    fn shows(&self, text: &str) -> String {
        let screen = || self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]).stdout;
        eventually(text, || Some(screen()).filter(|screen| screen.contains(text)))
    }

    /// Waits until a shell command succeeds with the terminal as its stdin.
    #[track_caller]
    fn waits_until(&self, what: &str, check: &str) {
        let device = self.tmux(&["display-message", "-p", "#{pane_tty}"]).exits(0).stdout;
        let script = format!("{{ {check}; }} < {device}");
        let passes = || Ran::of(self.0.command_of("sh").args(["-c", &script])).code == 0;
        wait_until(what, passes);
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat()).exits(0);
    }

    fn has_colour(&self) -> bool {
        self.tmux(&["capture-pane", "-p", "-e"]).stdout.contains('\x1b')
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

const WAIT_FOR_GO: &str = "echo 'reading the log' >&2; until [ -f go ]; do sleep 0.05; done";

#[test]
#[ignore = "needs tmux"]
fn the_tree_is_live_and_leaves_one_copy_even_on_a_short_terminal() {
    for rows in ["30", "7"] {
        let sandbox = changelog();
        sandbox.agent().before_reply("draft", WAIT_FOR_GO);
        let terminal = Terminal::start(&sandbox, "", CHANGELOG, rows);
        assert!(terminal.shows("reading the log").contains("· proofread"));
        sandbox.write("go", "");
        let screen = terminal.shows("exit 0");
        for row in ["✓ collect", "– extend", "✓ draft", "proofread ", "✓ report"] {
            assert_eq!(screen.matches(row).count(), 1, "{row} in\n{screen}");
        }
        assert!(terminal.has_colour());
    }
}

#[test]
#[ignore = "needs tmux"]
fn no_color_holds_and_ctrl_c_interrupts() {
    let sandbox = changelog();
    sandbox.agent().before_reply("draft", WAIT_FOR_GO);
    let terminal = Terminal::start(&sandbox, "NO_COLOR=1 CLICOLOR_FORCE=1", CHANGELOG, "30");
    terminal.shows("reading the log");
    terminal.press(&["C-c"]);
    let screen = terminal.shows("exit 130");
    assert!(screen.contains("to go on: ") && screen.matches("✓ collect").count() == 1, "{screen}");
    assert!(!terminal.has_colour());
}

#[test]
#[ignore = "needs tmux"]
fn secrets_questions_and_approvals_are_asked_in_place() {
    let sandbox = survey();
    let asking =
        json!({"status": "needs_input", "summary": "", "questions": ["Which cake?", "How big?"]});
    sandbox.agent().reply("ask[1]", asking);
    let terminal = Terminal::start(&sandbox, "", "run survey", "30");
    terminal.shows("key (hidden):");
    terminal.waits_until("typing is hidden", "stty -a | grep -q -- '-echo '");
    terminal.press(&["open-sesame", "Enter"]);
    terminal.shows("ask[1] asks (1 of 2): Which cake?");
    sandbox.agent().value("ask[1]", json!("lemon"));
    sandbox.agent().before_reply("ask[1]", WAIT_FOR_GO);
    terminal.press(&["a sour one", "Enter"]);
    terminal.shows("How big?");
    terminal.press(&["huge", "Enter"]);

    terminal.shows("reading the log");
    terminal.press(&["no", "Enter"]);
    terminal.waits_until("a line has been typed", "bash -c 'read -t 0'");
    sandbox.write("go", "");
    terminal.shows("Send the answers? [yes/no/later]");
    terminal.press(&["y", "Enter"]);
    let screen = terminal.shows("exit ");
    assert!(
        screen.contains("green and lemon") && screen.contains("exit 0"),
        "typing ahead is no answer:\n{screen}"
    );
    assert!(!screen.contains("sesame"), "{screen}");
    assert!(
        sandbox.agent().request("ask[1]").contains("Which cake?\na sour one\n\nHow big?\nhuge")
    );
}

#[test]
#[ignore = "needs tmux"]
fn a_question_can_be_left_for_later_or_interrupted() {
    for (keys, exit) in
        [(&["later", "Enter"][..], "exit 3"), (&["C-d"], "exit 3"), (&["C-c"], "exit 130")]
    {
        let sandbox = survey();
        let terminal = Terminal::start(&sandbox, "PREFLOW_SECRET_KEY=made-up", "run survey", "30");
        terminal.shows("Send the answers?");
        terminal.press(keys);
        assert!(terminal.shows(exit).contains(" resume "));
    }
}
