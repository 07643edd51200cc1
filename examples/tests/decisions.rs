//! Runs the examples whose flows decide things, with a mock agent.

use preflow_test_support::{Sandbox, Terminal};
use serde_json::json;

const RESEARCH: &str = "run research --input question=Tides?";
const REVISE: &str = "run revise --input brief=Leeds";

/// Two rounds of searching, and a grade of 0.9 with one gap.
fn research() -> Sandbox {
    let sandbox = Sandbox::with_agent(env!("CARGO_BIN_EXE_research"));
    let search = |reason, topics| json!({"kind": "search", "reason": reason, "topics": topics});
    let finding = |answer| json!({"answer": answer, "sources": ["An almanac"]});
    for (task, value) in [
        ("supervise#1", search("Nothing is known.", json!(["The moon?", "The sun?"]))),
        ("investigate#1[0]", finding("The moon pulls.")),
        ("investigate#1[1]", finding("The sun pulls less.")),
        ("supervise#2", search("Coasts differ.", json!(["Bays?"]))),
        ("investigate#2[0]", finding("Bays resonate.")),
        ("supervise#3", json!({"kind": "finish"})),
        ("write", json!("A draft.")),
        ("grade", json!({"gaps": ["No figures."], "score": 0.9})),
        ("qualify", json!("A careful draft.")),
        ("publish", json!("The report.")),
    ] {
        sandbox.agent().value(task, value);
    }
    sandbox
}

#[test]
fn research_searches_until_the_supervisor_finishes() {
    let sandbox = research();
    assert_eq!(sandbox.line(RESEARCH).exits(0).stdout, "The report.\n");
    let agent = sandbox.agent();
    assert!(agent.request("investigate#2[0]").contains("this round because: Coasts differ."));
    assert!(agent.request("supervise#1").contains("Nothing has been looked up yet"));
    assert!(agent.request("supervise#2").contains("The sun pulls less."));
    let write = agent.request("write");
    assert!(write.contains("The moon pulls.") && write.contains("Bays resonate."), "{write}");
    assert_eq!((agent.calls_of("supervise#3"), agent.calls_of("qualify")), (1, 0));
}

#[test]
fn research_keeps_to_the_users_bounds() {
    let sandbox = research();
    sandbox.line(&format!("{RESEARCH} --input max_rounds=11")).exits(2).says("at most 10");
    sandbox.line(&format!("{RESEARCH} --input max_rounds=1 --input bar=0.95")).exits(0);
    let agent = sandbox.agent();
    assert_eq!(agent.calls_of("supervise#2"), 0);
    assert!(agent.request("qualify").contains("scored it 0.9 out of 1.\n- No figures."));
    assert!(agent.request("publish").contains("Prepare the qualified report"));
}

/// The critic sends the first draft back, and passes the next two.
fn revise() -> Sandbox {
    let sandbox = Sandbox::with_agent(env!("CARGO_BIN_EXE_revise"));
    for (round, score) in [(1, 0.4), (2, 0.8), (3, 0.9)] {
        let critique = json!({"problems": [format!("Problem {round}.")], "score": score});
        sandbox.agent().value(&format!("write#{round}"), json!(format!("Draft {round}.")));
        sandbox.agent().value(&format!("criticize#{round}"), critique);
    }
    sandbox
}

#[track_caller]
fn assert_revised(sandbox: &Sandbox) {
    assert!(sandbox.agent().request("write#2").contains("- Problem 1."));
    assert!(sandbox.agent().request("write#3").contains("- Give the date."));
    assert_eq!(sandbox.sh("cat draft-*.md"), "Draft 3.");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn revise_asks_only_about_drafts_that_pass_the_critic() {
    let sandbox = revise();
    sandbox.line(REVISE).exits(3).says("sign#2: The critic gives it 0.8.");
    let answer = r#"sign={"kind": "revise", "comment": "Give the date."}"#;
    sandbox.run(&["resume", "last", "--answer", answer]).exits(3).says("sign#3: ");
    let done = sandbox.line("resume last --answer sign=accept").exits(0);
    assert!(done.stdout.starts_with("The accepted text is in "), "{done:?}");
    assert_revised(&sandbox);
}

#[test]
#[ignore = "needs tmux"]
fn revise_asks_on_a_terminal() {
    let sandbox = revise();
    let terminal = Terminal::start(&sandbox, "", REVISE, "30");
    let screen = terminal.prompts("verdict [");
    assert!(screen.contains("| Draft 2.") && screen.contains("- Problem 2."), "{screen}");
    terminal.answer("verdict [", "revise");
    terminal.answer("verdict.comment [", "Give the date.");
    terminal.shows("The critic gives it 0.9.");
    terminal.answer("verdict [", "1");
    terminal.shows("exit 0");
    assert_revised(&sandbox);
}

#[test]
fn a_dry_run_of_each_shows_every_task() {
    let research = research().line(&format!("{RESEARCH} --dry-run")).exits(0).stdout;
    assert!(research.contains("Your topic: <step.topics[0]>") && research.contains("══ qualify "));
    let revise = revise().line(&format!("{REVISE} --dry-run")).exits(0).stdout;
    assert!(revise.contains("sign#1 (asks a person)") && revise.contains("save (Rust)"));
}
