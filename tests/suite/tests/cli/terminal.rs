//! What a person at a terminal sees and types.

use preflow_test_support::Terminal;
use serde_json::json;

use crate::resume::survey;
use crate::run::{CHANGELOG, changelog};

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
