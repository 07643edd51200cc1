//! What the command line asks, completes and warns of before a run.

use preflow_test_support::{Sandbox, Terminal};
use serde_json::Value;

const COMMIT: &str =
    "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start";

fn app() -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_preflow")).with_files(&[("app/app.py", "")]);
    sandbox.sh(COMMIT);
    sandbox
}

/// The warnings of a run that waits for its planner, but for the one about `manual`.
fn warnings(sandbox: &Sandbox, options: &str) -> Vec<String> {
    let ran = sandbox.line(&format!("run {options} --agent manual")).exits(3);
    let warnings = ran.stderr.lines().filter_map(|line| line.strip_prefix("warning: "));
    warnings.filter(|line| !line.contains("`manual`")).map(str::to_owned).collect()
}

fn stored_inputs(sandbox: &Sandbox) -> Value {
    sandbox.line("show last --json").exits(0).json()["inputs"].take()
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_region_stands_for_its_host_in_every_program() {
    let sandbox = app();
    for (program, given, host) in [
        ("posthog-integration", "eu", "https://eu.i.posthog.com"),
        ("error-tracking", "EU", "https://eu.i.posthog.com"),
        ("feature-flags", "us", "https://us.i.posthog.com"),
        ("metrics", "eu", "https://eu.i.posthog.com"),
        ("replay-vision", "eu", "https://eu.i.posthog.com"),
        ("metrics", "https://example.com/ingest", "https://example.com/ingest"),
    ] {
        let options = format!("{program} --input project_token=phc_a1 --input host={given}");
        assert_eq!(warnings(&sandbox, &options), [""; 0]);
        assert_eq!(stored_inputs(&sandbox)["host"], host);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_doubtful_input_is_warned_of_and_kept() {
    let sandbox = app();
    for (inputs, warning) in [
        ("focus=x", "with no project_token"),
        ("project_token=hello", "does not look like one"),
        ("project_token=\"phc_a1\"", "does not look like one"),
        ("project_token=phc_a1 --input host=europe", "the host `europe` is not"),
        ("project_token=phc_a1 --input host=eu.i.posthog.com", "is not `us`, `eu` or an address"),
    ] {
        let warnings = warnings(&sandbox, &format!("metrics --input {inputs}"));
        assert!(matches!(&warnings[..], [only] if only.contains(warning)), "{warnings:?}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_folder_that_is_empty_changed_or_untracked_is_warned_of() {
    let sandbox = app();
    let of = |dir| warnings(&sandbox, &format!("metrics --input project_token=phc_a1 --dir {dir}"));
    sandbox.write("notes.txt", "");
    assert_eq!(of("app"), [""; 0]);
    assert!(of(".")[0].contains("uncommitted changes"));
    sandbox.write("empty/.keep", "");
    assert!(of("empty")[0].contains("is empty"));
    sandbox.sh("rm -rf .git");
    assert!(of("app")[0].contains("git does not track"));
}

#[test]
#[ignore = "needs tmux; run .ci/tier2/posthog"]
fn on_a_terminal_a_missing_token_and_its_host_are_asked_for() {
    let sandbox = app();
    let terminal = Terminal::start(&sandbox, "", "run metrics --agent manual", "40");
    for (question, answer) in [
        ("Enter for none:", "phx_mistaken"),
        ("that is a secret key", "phc_typed"),
        ("Enter for us:", "eu"),
        ("file>", ""),
    ] {
        terminal.shows(question);
        terminal.press(&["-l", &format!("{answer}\r")]);
    }
    terminal.shows("exit 3");
    let inputs = stored_inputs(&sandbox);
    assert_eq!(
        [&inputs["project_token"], &inputs["host"]],
        ["phc_typed", "https://eu.i.posthog.com"]
    );
}
