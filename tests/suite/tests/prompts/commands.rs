//! `prompts list`, `show`, `eject`, `diff` and `check`.

use std::fs;

use serde_json::json;

use crate::{AGENT_FOLDER, HOME, sandbox};

#[test]
fn list_says_where_each_prompt_comes_from() {
    let sandbox = sandbox();
    sandbox.write(format!("{HOME}/draft.md"), "Mine.");
    let file = sandbox.home().join("prompts").join("team-memo").join("draft.md");
    let expected = format!(
        "team-memo
  draft               override  {}
  filed               embedded  src/memo/agent/filed.md
  sign-off            embedded  src/memo/agent/sign-off.md
  frame/continuation  default
  frame/report        default
  frame/task          embedded  src/memo/agent/frame/task.md
  partials/tone       embedded  src/memo/agent/partials/tone.md
",
        file.display()
    );
    assert_eq!(sandbox.line("prompts list team_memo").exits(0).stdout, expected);
    assert!(sandbox.line("prompts list").exits(0).stdout.contains(&expected));
    let row = json!({"program": "team-memo", "name": "draft", "source": "override", "path": file});
    assert_eq!(sandbox.line("prompts list team-memo draft --json").json(), json!([row]));
}

#[test]
fn show_gives_the_text_and_the_names_that_it_may_use() {
    let expected = "team-memo sign-off  embedded  src/memo/agent/sign-off.md

---
label: Sign off
---
Approve \"{{memo.title}}\".

Names that it may use
  topic        String
  memo         Memo
  memo.title   String
  memo.reader  String, may be absent

";
    assert_eq!(sandbox().line("prompts show team-memo sign_off").exits(0).stdout, expected);
    assert!(
        sandbox()
            .line("prompts show team-memo frame/continuation")
            .stdout
            .contains("resume.answer   String, may be absent")
    );
}

#[test]
fn show_raw_gives_the_bytes() {
    let raw = sandbox().line("prompts show team-memo sign-off --raw").exits(0).stdout;
    assert!(raw.starts_with("\u{feff}---\r\n"));
    assert_eq!(raw, fs::read_to_string(format!("{AGENT_FOLDER}/sign-off.md")).unwrap());
}

#[test]
fn an_unknown_name_is_refused_with_the_nearest() {
    for command in ["list", "show", "eject", "diff", "check", "scan"] {
        sandbox()
            .line(&format!("prompts {command} team-memo drfat"))
            .exits(2)
            .says("did you mean `draft`?");
        sandbox()
            .line(&format!("prompts {command} team-mmeo"))
            .exits(2)
            .says("did you mean `team-memo`?");
    }
}

#[test]
fn an_ejected_set_is_in_use_and_changes_nothing() {
    let sandbox = sandbox();
    let dry_run = || sandbox.line("run team-memo --dry-run").exits(0);
    let before = dry_run().stdout;
    assert_eq!(sandbox.line("prompts eject team-memo").exits(0).stdout.lines().count(), 5);
    assert_eq!(
        sandbox.read(format!("{HOME}/sign-off.md")),
        fs::read_to_string(format!("{AGENT_FOLDER}/sign-off.md")).unwrap()
    );
    assert_eq!(dry_run().says("frame/task.md").stdout, before);
    assert_eq!(sandbox.line("prompts diff").exits(0).stdout, "");
    let checked = sandbox.line("prompts check team-memo").exits(0);
    assert_eq!(
        (checked.stdout.as_str(), checked.stderr.as_str()),
        ("team-memo: ok, with 5 overrides\n", "")
    );
}

#[test]
fn eject_goes_where_the_config_looks() {
    let sandbox = sandbox();
    for (config, folder) in [("", "team/prompts"), ("[prompts]\ndir = \"ours\"", "team/ours")] {
        sandbox.write("team/preflow.toml", config);
        sandbox.line("prompts eject team-memo frame/report --config team/preflow.toml").exits(0);
        assert!(
            sandbox.read(format!("{folder}/team-memo/frame/report.md")).contains("flow-report")
        );
    }
    sandbox.line("prompts eject team-memo draft --to elsewhere").exits(0).says("prompts.dir");
    assert!(sandbox.read("elsewhere/team-memo/draft.md").contains("Write a memo"));
}

#[test]
fn eject_loses_no_edit() {
    let sandbox = sandbox();
    let edited = sandbox.write(format!("{HOME}/sign_off.md"), "Mine.");
    sandbox.line("prompts eject team-memo").exits(2).says("--force");
    assert_eq!(fs::read_dir(edited.parent().unwrap()).unwrap().count(), 1);
    sandbox.line("prompts eject team-memo sign-off --force").exits(0);
    assert!(sandbox.read(&edited).contains("Approve"));
}

#[test]
fn the_user_is_told_once_the_built_in_has_changed() {
    let sandbox = sandbox();
    sandbox.line("prompts eject team-memo draft").exits(0);
    sandbox.write(format!("{HOME}/draft.md"), "Mine.");
    let is_told = || {
        sandbox
            .line("run team-memo")
            .exits(0)
            .stderr
            .contains("[P043] the built-in `draft` has changed")
    };
    assert!(!is_told());
    // The record as an earlier release, with another built-in text, would have left it.
    sandbox.write(format!("{HOME}/.ejected.json"), r#"{"draft": "0123456789abcdef"}"#);
    assert!(is_told());
    sandbox.line("prompts eject team-memo draft --reviewed").exits(0);
    assert!(!is_told());
    assert!(sandbox.agent().request("draft").starts_with("Mine."));
}

#[test]
fn diff_shows_changes_of_text_and_not_of_line_ends() {
    let sandbox = sandbox();
    sandbox.write(format!("{HOME}/sign-off.md"), "---\nlabel: Sign off\n---\nReject \x1b[2Jit.");
    let file = sandbox.home().join("prompts").join("team-memo").join("sign-off.md");
    let expected = format!(
        "--- src/memo/agent/sign-off.md\n+++ {}\n@@ -1,4 +1,4 @@\n ---\n label: Sign off\n ---\n-Approve \"{{{{memo.title}}}}\".\n+Reject it.\n",
        file.display()
    );
    assert_eq!(sandbox.line("prompts diff team-memo").exits(0).stdout, expected);
}
