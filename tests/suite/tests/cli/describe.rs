//! `list`, `detect`, `completions` and the help.

use preflow_test_support::{Ran, Sandbox};
use serde_json::json;

use crate::BINARY;

#[test]
fn list_names_each_program_and_touches_nothing() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("preflow.toml", "not a config");
    let listed = sandbox.line("list --json").exits(0).json();
    let changelog = json!({"program": "changelog", "description": "Writes release notes for a range of commits."});
    assert!(listed.as_array().unwrap().contains(&changelog), "{listed}");
    let text = sandbox.line("list").exits(0).stdout;
    assert!(
        text.lines().any(
            |line| line.starts_with("echo-back ") && line.ends_with(" Says what it was given.")
        )
    );
    assert!(!sandbox.home().exists());
}

#[test]
fn list_shows_what_one_program_takes() {
    let sandbox = Sandbox::new(BINARY);
    insta::assert_snapshot!(sandbox.line("list echo_back").exits(0).stdout);
    let inputs = sandbox.line("list changelog --json").exits(0).json()["inputs"].take();
    assert_eq!(
        json!([inputs[0]["name"], inputs[0]["required"], inputs[1]["default"]]),
        json!(["range", true, "users"])
    );
}

#[test]
fn detect_prints_the_traits() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("project/README.md", "");
    assert_eq!(
        sandbox.line("detect echo-back --dir project --json").exits(0).json(),
        json!({"has_readme": true})
    );
    assert_eq!(sandbox.line("detect echo-back").exits(0).stdout, "has_readme  false\n");
    assert_eq!(
        sandbox.line("detect changelog --json").exits(0).json(),
        json!({"has_changelog": false})
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn completions_offer_the_programs() {
    let sandbox = Sandbox::new(BINARY);
    let script = sandbox.line("completions bash").exits(0).stdout;
    sandbox.write("completions.bash", script);
    let complete = r#". ./completions.bash
        COMP_WORDS=(preflow-suite run chang) COMP_CWORD=2
        $(complete -p preflow-suite | sed 's/.*-F \([^ ]*\).*/\1/') preflow-suite chang run
        echo "${COMPREPLY[@]}""#;
    let offered = Ran::of(sandbox.command_of("bash").args(["-c", complete]));
    assert_eq!(offered.stdout, "changelog\n", "{offered:?}");
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(sandbox.run(&["completions", shell]).exits(0).stdout.contains("dry-run"));
    }
}

/// The help of a command, and of each one under it.
fn help_of(sandbox: &Sandbox, command: &str) -> String {
    let help = sandbox.line(&format!("{command}-h")).exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let inner = names.map(|name| {
        format!("\n==== {command}{name}\n{}", help_of(sandbox, &format!("{command}{name} ")))
    });
    help.clone() + &inner.collect::<String>()
}

/// The commands and their options are an interface, so a change to them must be seen.
#[test]
fn help() {
    insta::assert_snapshot!(help_of(&Sandbox::new(BINARY), "").replace(".exe", ""));
}
