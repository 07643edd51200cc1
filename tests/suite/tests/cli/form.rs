//! The form of an `ask`, on a real terminal.

use preflow_test_support::{Sandbox, Terminal, wait_until};
use serde_json::json;

use crate::BINARY;
use crate::ask::essay;

/// An editor that takes the terminal out of its usual mode, and stays until the file `saved` exists.
const EDITOR: &str = r#"cp "$1" opened; stty raw -echo isig; echo 'half done' > "$1"; printf 'EDITING'
until [ -f saved ]; do sleep 0.02; done; cp saved "$1""#;

const IS_SANE: &str = "stty -a | grep ' icanon' | grep -q ' echo '";

#[test]
#[ignore = "needs tmux"]
fn it_goes_through_every_shape_in_the_order_declared() {
    let sandbox = Sandbox::new(BINARY);
    let terminal = Terminal::start(&sandbox, "", "run trip > plan.json", "30");
    for (prompt, line) in [
        ("plan.title [", "Round the lakes"),
        ("plan.title [", "Lakes"),
        ("plan.pace [", "2"),
        ("plan.insured [", "maybe"),
        ("plan.insured [", "y"),
        ("plan.travel [", "Train"),
        ("plan.travel.seat [", ""),
        ("plan.travel.class [", "-1"),
        ("plan.travel.class [", "2"),
        ("add plan.contact?", "y"),
        ("plan.contact.phone [", "0113"),
        ("a key of plan.budget", "food"),
        ("plan.budget.food [", "12.5"),
        ("a key of plan.budget", ""),
        ("add plan.stops[0]?", "y"),
        ("plan.stops[0].town [", "Kendal"),
        ("add plan.stops[0].detours[0]?", "y"),
        ("plan.stops[0].detours[0].town [", "Ings"),
        ("add plan.stops[0].detours[0].detours[0]?", ""),
        ("add plan.stops[0].detours[1]?", ""),
        ("add plan.stops[1]?", "n"),
    ] {
        terminal.answer(prompt, line);
    }
    let screen = terminal.shows("exit 0");
    let form = &screen[screen.find("? plan: ").unwrap()..screen.find("  ✓ plan").unwrap()];
    insta::assert_snapshot!(Vec::from_iter(form.lines().map(str::trim_end)).join("\n"));
    let plan = json!({
        "title": "Lakes",
        "pace": "brisk",
        "insured": true,
        "travel": {"kind": "train", "seat": null, "class": 2},
        "contact": {"phone": "0113"},
        "budget": {"food": 12.5},
        "stops": [{"town": "Kendal", "detours": [{"town": "Ings", "detours": []}]}],
    });
    assert_eq!(sandbox.read("plan.json").parse::<serde_json::Value>().unwrap(), plan);
}

#[test]
#[ignore = "needs tmux"]
fn what_only_the_type_refuses_is_asked_again_with_all_that_was_typed() {
    let sandbox = Sandbox::new(BINARY);
    let terminal = Terminal::start(&sandbox, "", "run trip", "30");
    let fields = ["title", "pace", "insured", "travel ", "travel.seat", "travel.class"];
    for lines in [["Lakes", "", "no", "2", "12A", "5000000000"], ["", "", "", "", "", "1"]] {
        for (field, line) in fields.iter().zip(lines) {
            terminal.answer(&format!("plan.{field}"), line);
        }
        for prompt in ["add plan.contact?", "a key of", "add plan.stops[0]?"] {
            terminal.answer(prompt, "");
        }
    }
    let screen = terminal.shows("exit 0");
    let (refusal, kept) = (screen.find("expected u32"), screen.find("Enter keeps `Lakes`"));
    assert!(refusal.is_some() && refusal < kept, "{screen}");
    assert!(screen.contains(r#""seat": "12A""#) && screen.contains(r#""class": 1"#), "{screen}");
}

#[test]
#[ignore = "needs tmux"]
fn other_tasks_go_on_and_draw_nothing_over_the_form_or_the_editor() {
    let sandbox = essay().with_files(&[("editor.sh", EDITOR)]);
    sandbox.agent().hold("cite[0]");
    let variables = "VISUAL='sh editor.sh' EDITOR=false";
    let terminal = Terminal::start(&sandbox, variables, "run essay --events events", "30");
    let screen = terminal.prompts("verdict [");
    for shown in ["| First draft.", "| ? sign: fake", "2) revise  It needs another round."] {
        assert!(screen.contains(shown), "{shown} is not in\n{screen}");
    }
    terminal.answer("verdict [", "r");
    let long = "Say far more about the rivers, and less about the hills.";
    terminal.answer("verdict.comment [", long);
    terminal.answer("verdict.comment [", ":edit");
    let editing = terminal.shows("EDITING");
    sandbox.write("go", "");
    wait_until("cite ends", || sandbox.read("events").contains("Did cite[0]."));
    assert_eq!(terminal.screen(), editing);
    assert_eq!(sandbox.read("opened"), format!("{long}\n"));

    sandbox.write("ready", "More rivers.\nFewer hills.\n");
    sandbox.sh("mv ready saved");
    terminal.shows("| Second draft.");
    terminal.answer("verdict [", "accept");
    terminal.shows("exit 0");
    assert!(sandbox.agent().request("write#2").contains("Mind this: More rivers.\nFewer hills.\n"));
}

#[test]
#[ignore = "needs tmux"]
fn ctrl_c_ends_the_editor_and_leaves_the_terminal_sane() {
    let stubborn = format!("trap '' INT; echo $$ > pid; {EDITOR}");
    let sandbox = essay().with_files(&[("editor.sh", &stubborn)]);
    let terminal = Terminal::start(&sandbox, "TMPDIR=. EDITOR='sh editor.sh'", "run essay", "30");
    terminal.answer("verdict [", "2");
    terminal.answer("verdict.comment [", ":e");
    terminal.shows("EDITING");
    terminal.press(&["C-c"]);
    assert!(terminal.shows("exit 130").contains("what the editor had saved is in "));
    terminal.waits_until("the terminal is sane", IS_SANE);
    assert_eq!(sandbox.sh("kill -0 $(cat pid) || cat answer-*.md"), "half done");
    sandbox.line("resume last --answer sign=accept").exits(0);
}

#[test]
#[ignore = "needs tmux"]
fn an_editor_that_is_missing_or_fails_changes_nothing() {
    for (editor, fault) in [("no-such-editor", "VISUAL or EDITOR"), ("false", "the editor failed")]
    {
        let sandbox = essay();
        let terminal = Terminal::start(&sandbox, &format!("EDITOR={editor}"), "run essay", "30");
        terminal.answer("verdict [", "2");
        terminal.answer("verdict.comment [", ":edit");
        terminal.shows(fault);
        terminal.answer("verdict.comment [", "Shorter.");
        terminal.shows("| Second draft.");
        assert!(sandbox.agent().request("write#2").contains("Mind this: Shorter."));
    }
}

#[test]
#[ignore = "needs tmux"]
fn it_can_be_left_for_later_or_interrupted_and_a_resume_asks_again() {
    for (key, exit) in [("C-d", "exit 3"), ("C-c", "exit 130")] {
        let sandbox = essay();
        let terminal = Terminal::start(&sandbox, "", "run essay", "30");
        terminal.answer("verdict [", "revise");
        terminal.prompts("verdict.comment [");
        terminal.press(&[key]);
        assert!(terminal.shows(exit).contains(" resume "));
        let again = Sandbox::new(BINARY);
        let home = format!("PREFLOW_HOME='{}'", sandbox.home().display());
        let terminal = Terminal::start(&again, &home, "resume last", "30");
        terminal.answer("verdict [", "1");
        terminal.shows("exit 0");
        assert_eq!(sandbox.agent().calls_of("write#1"), 1);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_long_read_is_cut_an_optional_ask_is_skipped_and_one_with_no_key_takes_anything() {
    let sandbox = essay();
    let lines = Vec::from_iter((1..=130).map(|number| format!("line {number}.")));
    sandbox.agent().value("write#1", json!(lines.join("\n")));
    let terminal = Terminal::start(&sandbox, "", "run essay --flag extras=true --yes", "30");
    let screen = terminal.prompts("verdict [");
    assert!(screen.contains("… and 30 more") && !screen.contains("line 101."), "{screen}");
    terminal.answer("verdict [", ":show");
    terminal.shows("| line 130.");
    terminal.answer("verdict [", ":skip");
    terminal.shows("it is not optional");
    terminal.answer("verdict [", "1");
    terminal.answer("stars [", ":skip");
    terminal.answer("a note [", "Sent first class.");
    let screen = terminal.shows("exit 0");
    assert!(
        screen.contains("– rate") && screen.matches("Sent first class.").count() == 2,
        "{screen}"
    );
}

#[test]
#[ignore = "needs tmux"]
fn the_tree_shows_when_a_retry_is_due() {
    let sandbox = Sandbox::new(BINARY);
    let terminal = Terminal::start(&sandbox, "", "run patience", "30");
    let screen = terminal.shows(", after: nobody is in");
    assert!(screen.contains("· knock") && screen.contains("retrying in "), "{screen}");
    terminal.press(&["C-c"]);
    assert!(!terminal.shows("exit 130").contains("retrying in "));
}

#[test]
#[ignore = "needs tmux"]
fn pasted_lines_are_one_text_and_a_line_that_the_terminal_cut_is_refused() {
    let sandbox = essay();
    sandbox.line("run essay").exits(3);
    let terminal = Terminal::start(&sandbox, "", "resume last", "30");
    terminal.answer("verdict [", "2");
    terminal.answer("verdict.comment [", &"x".repeat(5000));
    terminal.shows("the terminal has cut that line short");
    terminal.answer("verdict.comment [", "One.\r\rTwo.\rThree.\r");
    // The last line ends the text, unless it came with the others.
    wait_until("the next round", || {
        terminal.press(&["Enter"]);
        // Presses that came faster than a person's would be taken for more of the paste.
        std::thread::sleep(std::time::Duration::from_millis(500));
        sandbox.agent().calls_of("write#2") == 1
    });
    terminal.shows("| Second draft.");
    assert!(sandbox.agent().request("write#2").contains("Mind this: One.\n\nTwo.\nThree.\n"));
}

#[test]
#[ignore = "needs tmux"]
fn what_an_option_answers_is_not_asked() {
    let sandbox = essay();
    sandbox.line("run essay").exits(3);
    let terminal = Terminal::start(&sandbox, "", "resume last --answer sign=accept", "30");
    assert!(!terminal.shows("exit 0").contains("good to go?"));
}
