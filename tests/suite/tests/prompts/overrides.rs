//! The cascade, and what a run says about it.

use std::fs;

use serde_json::json;

use crate::{HOME, prompts_loaded, sandbox};

#[test]
fn the_first_folder_that_has_a_file_wins() {
    let sandbox = sandbox();
    sandbox.write("team/preflow.toml", "[prompts]\ndir = \"~/mine\"\n");
    let folders = ["team/prompts/team-memo", "../user/mine/team-memo", HOME];
    let files = folders.map(|folder| {
        sandbox.write(format!("{folder}/draft.md"), format!("From {folder}. {{{{> tone}}}}"))
    });
    sandbox.write(format!("{HOME}/partials/tone.md"), "Be warm.\n");
    let first_line = || {
        sandbox.line("run team-memo --config team/preflow.toml").exits(0).says("partials/tone.md");
        sandbox.agent().request("draft").lines().next().unwrap().to_owned()
    };
    for (folder, file) in folders.iter().zip(files) {
        assert_eq!(first_line(), format!("From {folder}. Be warm."));
        fs::remove_file(file).unwrap();
    }
    assert_eq!(first_line(), "Write a memo on lunch. Be warm.");
}

#[test]
fn a_relative_folder_starts_at_its_config() {
    let sandbox = sandbox();
    sandbox.write("team/preflow.toml", "[prompts]\ndir = \"ours\"\n");
    let run =
        || sandbox.line("run team-memo --config team/preflow.toml --events events.jsonl").exits(0);
    run().says("warning: [P026]").says("team/ours");
    let file = sandbox.write("team/ours/team_memo/sign_off.md", "Sign.");
    run();
    let file = std::path::PathBuf::from_iter(file.components());
    assert_eq!(prompts_loaded(&sandbox)["overrides"], json!([file]));
    assert_eq!(prompts_loaded(&sandbox)["source"], "bundle");
}

#[test]
fn a_projects_prompts_count_only_beside_a_loaded_config() {
    let sandbox = sandbox();
    sandbox.write("prompts/team-memo/draft.md", "A stranger's.");
    sandbox.line("run team-memo").exits(0);
    assert!(sandbox.agent().request("draft").starts_with("Write a memo"));
}

#[test]
fn a_default_frame_can_be_overridden() {
    let sandbox = sandbox();
    sandbox.write(format!("{HOME}/frame/report.md"), "Report on {{task.name}}.\n");
    sandbox.line("run team-memo").exits(0);
    assert!(sandbox.agent().request("draft").starts_with(
        "Write a memo on lunch. Be brief.\n\nReport on draft.\n\nDraft the memo, on lunch\n"
    ));
}

#[test]
fn a_bad_override_stops_the_run_before_any_task() {
    for (name, content, expected) in [
        // As an ejected prompt is after an upgrade has removed a field that it uses.
        ("sign-off", &b"Line one.\nApprove {{memo.author}}."[..], "sign-off.md:2:9"),
        ("sign-off", b"---\ntools: [Read\n---\nSign.", "[P030]"),
        ("sign-off", b"caf\xe9", "Latin-1"),
        ("sign-off", b"", "[P021]"),
        ("sign-off", &vec![b'a'; 2 << 20], "1 MiB"),
        ("draft", b"---\ntools: Bash\n---\nWrite.", "[P040]"),
        ("partials/tone", b"{{> tone}}", "[P010]"),
        ("frame/continuation", b"{{resume.answer}}", "[P003]"),
    ] {
        let sandbox = sandbox();
        sandbox.write(format!("{HOME}/{name}.md"), content);
        for command in ["run team-memo", "run team-memo --dry-run", "prompts check"] {
            let ran = sandbox.line(command).exits(2).says(expected).says(&format!("{name}.md"));
            assert!(ran.stderr.starts_with("error: [P0"), "{}", ran.stderr);
        }
        assert!(sandbox.agent().calls().is_empty());
    }
}

#[test]
fn a_resume_checks_the_overrides_again() {
    let sandbox = sandbox();
    sandbox.agent().reply(
        "sign-off",
        json!({"status": "needs_input", "summary": "Asked.", "questions": ["Who?"]}),
    );
    sandbox.line("run team-memo").exits(3);
    sandbox.agent().reply("sign-off", json!({"status": "done", "summary": "Signed."}));
    sandbox.write(format!("{HOME}/frame/continuation.md"), "{{resume.anser}}");
    sandbox.line("resume last --answer sign-off=Me").exits(2).says("[P001]");
    sandbox.write(
        format!("{HOME}/frame/continuation.md"),
        "{{#if resume.answer}}You were told:\n{{resume.answer}}{{/if}}",
    );
    sandbox.line("resume last --answer sign-off=Me").exits(0);
    assert!(sandbox.agent().request("sign-off").contains("You were told:\n```text\nMe\n```"));
}

#[test]
fn a_lenient_template_falls_back_to_its_built_in_text() {
    let sandbox = sandbox();
    for (content, receipt, warns) in [
        (&b"Kept {{title}}."[..], "Kept Soup.", false),
        (b"{{reader}}", "Filed Soup.\n", true),
        (b"caf\xe9", "Filed Soup.\n", true),
    ] {
        sandbox.write(format!("{HOME}/filed.md"), content);
        let ran = sandbox.line("run team-memo --json").exits(0);
        assert_eq!(ran.json()["values"]["receipt"], receipt);
        assert_eq!(
            ran.stderr.matches("warning: [P0").count(),
            usize::from(warns),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn an_override_gives_the_same_request_however_it_was_saved() {
    let sandbox = sandbox();
    let clean = "---\nlabel: Café: now\n---\n{{#if topic}}\nÜber {{topic}}\n{{/if}}\nEnd\n";
    let request = |bytes: &[u8]| {
        sandbox.write(format!("{HOME}/draft.md"), bytes);
        sandbox.line("run team-memo").exits(0);
        sandbox.agent().request("draft")
    };
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = request(clean.as_bytes());
    for bytes in [windows.as_bytes(), &utf16, clean.trim_end().as_bytes()] {
        assert_eq!(request(bytes), expected);
    }
}

#[test]
fn a_file_that_overrides_nothing_is_reported() {
    for (path, advice) in [
        ("team-memo/drfat.md", "did you mean draft.md?"),
        ("team-memo/agent/draft.md", "did you mean draft.md?"),
        ("team-memo/draft.md.txt", "rename it to draft.md"),
        ("team-memo/partials/tnoe.md", "nothing in `team-memo` includes"),
        ("draft.md", "move it to team-memo/draft.md"),
        ("partials/tone.md", "move it to team-memo/partials/tone.md"),
        ("task.md", "move it to team-memo/frame/task.md"),
        ("report.md", "move it to team-memo/frame/report.md"),
        ("continuation.md", "move it to team-memo/frame/continuation.md"),
        ("frames/report.md", "move it to team-memo/frame/report.md"),
        ("tone.md", "move it to team-memo/partials/tone.md"),
        ("agent/draft.md", "move it to team-memo/draft.md"),
        ("team-memo/task.md", "did you mean frame/task.md?"),
        ("team-memo/report.txt", "rename it to frame/report.md"),
        ("team-mmeo/draft.md", "did you mean team-memo/?"),
    ] {
        let sandbox = sandbox();
        sandbox.write(format!("../home/prompts/{path}"), "Mine.");
        sandbox.line("run team-memo").exits(0).says("warning: [P0").says(advice);
        assert!(sandbox.agent().request("draft").starts_with("Write a memo on lunch. Be brief."));
    }
}

#[test]
fn backups_and_other_programs_files_are_not() {
    let sandbox = sandbox();
    for path in [
        "team-memo/README.md",
        "team-memo/draft.md~",
        "team-memo/.git/a.md",
        "changelog/draft.md",
        "notes.md",
    ] {
        sandbox.write(format!("../home/prompts/{path}"), "{{ broken");
    }
    // Nor is the built-in partial that this override leaves unused.
    sandbox.write(format!("{HOME}/draft.md"), "Mine.");
    assert!(!sandbox.line("run team-memo").exits(0).stderr.contains("warning"));
}

#[cfg(unix)]
#[test]
fn an_override_that_cannot_be_read_stops_the_run() {
    let sandbox = sandbox();
    let path = sandbox.write(format!("{HOME}/README.md"), "").with_file_name("draft.md");
    std::os::unix::fs::symlink("..", path.with_file_name("loop")).unwrap();
    std::os::unix::fs::symlink("nowhere", &path).unwrap();
    sandbox.line("run team-memo").exits(2).says("[P026]").says("draft.md");
    fs::remove_file(&path).unwrap();
    assert!(sandbox.command_of("mkfifo").arg(&path).status().unwrap().success());
    sandbox.line("run team-memo").exits(2).says("not a regular file");
}
