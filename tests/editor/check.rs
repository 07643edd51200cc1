//! `preflow check`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use preflow_test_support::{Process, Ran, Sandbox};
use serde_json::{Value, json};

use crate::project::{BUILD, FLOW, MANIFEST, OVERRIDE, REPLY, TRIAGE, desk, empty, manual};

fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    sandbox.write(file, sandbox.read(file).replacen(old, new, 1));
}

fn brief(entries: &Value) -> Vec<String> {
    let brief = |it: &Value| {
        format!("{} {}:{}:{}", it["code"], it["file"], it["line"], it["column"]).replace('"', "")
    };
    entries.as_array().unwrap().iter().map(brief).collect()
}

fn found(sandbox: &Sandbox, exit: i32) -> Vec<String> {
    brief(&sandbox.line("check --json").exits(exit).json())
}

#[test]
fn the_shipped_programs_pass() {
    let programs = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");
    empty().run(&["check", programs]).exits(0).says("checked 9 programs: no errors, no warnings");
}

#[test]
fn errors_are_printed_as_the_build_words_them() {
    let desk = desk();
    desk.line("check").exits(0).says("checked 2 programs: no errors, no warnings");
    edit(&desk, FLOW, "hint?", "hint");
    edit(&desk, TRIAGE, "{{message}}", "\u{1f44b}\x1b[2J {{mesage}}");
    desk.write("src/support/agent/partials/spare.md", "Unused.\n");
    fs::remove_file(desk.path("src/review/agent/judge.md")).unwrap();
    let ran = desk.line("check").exits(1);
    assert_eq!(ran.stdout, "");
    insta::assert_snapshot!("errors", ran.stderr);
    insta::assert_snapshot!("errors_as_json", desk.line("check --json").exits(1).stdout);
}

#[test]
fn a_warning_is_no_failure() {
    let desk = desk().with_files(&[("src/support/agent/partials/spare.md", "Unused.\n")]);
    assert_eq!(found(&desk, 0), ["P012 src/support/agent/partials/spare.md:1:1"]);
}

#[test]
fn it_takes_a_workspace_a_crate_or_a_folder_in_one() {
    let flow = "preflow::flow! { program greet; task hello; }";
    let sandbox = empty().with_files(&[
        ("Cargo.toml", "[workspace]\n"),
        (".gitignore", "old\n"),
        (".git/HEAD", ""),
    ]);
    for name in ["a", "crates/b", "old", "target/package/a"] {
        for (file, text) in [("Cargo.toml", MANIFEST), ("build.rs", BUILD), ("src/lib.rs", flow)] {
            sandbox.write(format!("{name}/{file}"), text);
        }
    }
    sandbox.write("target/CACHEDIR.TAG", "");
    assert_eq!(found(&sandbox, 1), ["P020 a/src/lib.rs:1:38", "P020 crates/b/src/lib.rs:1:38"]);
    for dir in ["a", "a/src", "crates/../a/"] {
        assert_eq!(
            brief(&sandbox.run(&["check", dir, "--json"]).exits(1).json()),
            ["P020 a/src/lib.rs:1:38"]
        );
    }
}

#[test]
fn a_flow_outside_the_embedded_folder_counts_if_it_is_built() {
    let broken = "preflow::flow! { program p; task a(nothing) { run: a } }";
    let sandbox = empty().with_files(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "mod greet;\nmacro_rules! made { ($t:ident) => { preflow::flow! { program m; task $t; } } }"),
        ("src/greet.rs", "preflow::flow! { program greet; task hello; }"),
        ("tests/it/main.rs", "mod inner;"),
        ("tests/it/inner.rs", broken),
        ("tests/ui/fixture.rs", broken),
    ]);
    assert_eq!(found(&sandbox, 1), ["F031 src/greet.rs:1:26", "F005 tests/it/inner.rs:1:36"]);
}

#[test]
fn faults_of_the_crate_itself_are_reported() {
    let desk = desk();
    desk.write(
        "Cargo.toml",
        format!("{MANIFEST}[package.metadata.preflow]\npartials = [\"gone\"]\n"),
    );
    desk.write("src/again/mod.rs", "preflow::flow! { program review; task judge; }");
    desk.write("src/half.rs", "preflow::flow! {\n    program half; task a(\n}");
    assert_eq!(
        found(&desk, 1),
        [
            "null Cargo.toml:7:1",
            "P020 src/again/mod.rs:1:39",
            "F001 src/half.rs:3:1",
            "F030 src/review/mod.rs:2:13"
        ]
    );
    fs::remove_dir_all(desk.path("src")).unwrap();
    desk.line("check").exits(1).says("is no folder");
}

#[test]
fn a_projects_overrides_are_checked_as_a_run_would() {
    let desk = desk();
    edit(&desk, OVERRIDE, "shortTitle", "title");
    desk.write("preflow.toml", "[prompts]\ndir = \"team\"\n");
    desk.write("team/support/triag.md", "Misnamed.\n");
    desk.write("team/project-brief/write-overview.md", "{{nothing}}\n");
    let expected = [
        "P001 prompts/support/reply.md:1:19",
        "P001 team/project-brief/write-overview.md:1:1",
        "P042 team/support/triag.md:1:1",
    ];
    assert_eq!(found(&desk, 1), expected);
}

#[test]
fn an_override_outside_its_programs_folder_is_a_warning() {
    let desk = desk().with_files(&[("prompts/judge.md", "Judge.\n")]);
    assert_eq!(found(&desk, 0), ["P042 prompts/judge.md:1:1"]);
}

#[test]
fn a_config_that_hides_its_overrides_is_a_warning() {
    for (config, why) in [("[prompts\n", "preflow.toml:1"), ("prompts.dir = \"gone\"", "no folder")]
    {
        let desk = desk().with_files(&[("preflow.toml", config)]);
        desk.line("check").exits(0).says("warning: not all overrides were checked").says(why);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_manuals_hook_refuses_what_is_staged_with_the_manuals_error() {
    let (mut desk, binary) = (desk(), Path::new(env!("CARGO_BIN_EXE_preflow")));
    desk.set_env("PATH", format!("{}:{}", binary.parent().unwrap().display(), env!("PATH")));
    desk.sh("git init -q; git config user.name Test; git config user.email test@example.com");
    desk.write(".git/hooks/pre-commit", manual("sh"));
    desk.sh("chmod +x .git/hooks/pre-commit; git add .; git commit -qm Start");
    edit(&desk, TRIAGE, "{{message}}", "{{mesage}}");
    desk.sh("git add .");
    edit(&desk, TRIAGE, "{{mesage}}", "{{message}}");
    let refused = Ran::of(desk.command_of("git").args(["commit", "-m", "Misspell"])).exits(1);
    assert_eq!(format!("$ preflow check\n{}", refused.stderr), manual("console"));
}

#[test]
fn how_a_file_is_saved_makes_no_difference() {
    let desk = desk();
    edit(&desk, FLOW, "hint?", "/* \u{1f44b} */ hint");
    edit(&desk, REPLY, "Reply to {{ticket", "\u{1f44b} {{tiket");
    let plain = desk.line("check").exits(1).stderr;
    for file in [FLOW, REPLY, "Cargo.toml", "build.rs", "preflow.toml"] {
        desk.write(file, format!("\u{feff}{}", desk.read(file).replace('\n', "\r\n")));
    }
    assert_eq!(desk.line("check").exits(1).stderr, plain);
    desk.write(REPLY, Vec::from_iter(desk.read(REPLY).encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(desk.line("check").exits(1).stderr, plain);
}

#[test]
fn nothing_to_check_is_bad_usage() {
    let sandbox = empty().with_files(&[("notes.md", "")]);
    sandbox.line("check").exits(2).says("there is no flow in .");
    sandbox.line("check gone").exits(2).says("gone: ").says("(os error 2)");
    sandbox.line("check notes.md").exits(2).says("notes.md is not a folder");
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, it misses a change deep in the folder that came back")]
fn watch_follows_edits_and_a_folder_that_goes_and_comes_back() {
    let desk = desk();
    let mut command = desk.command();
    let mut watch = Process(
        command.args(["check", "--watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap(),
    );
    let (stdout, (sender, lines)) =
        (BufReader::new(watch.0.stdout.take().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        stdout.lines().map_while(Result::ok).all(|line| sender.send(line).is_ok())
    });
    let wait_for = |code: Value| {
        let next = || lines.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        while serde_json::from_str::<Value>(&next())
            .unwrap()
            .get(0)
            .map_or(&json!("none"), |it| &it["code"])
            != &code
        {}
    };
    wait_for(json!("none"));
    edit(&desk, TRIAGE, "{{message}}", "{{mesage}}");
    wait_for(json!("P001"));
    fs::rename(desk.path("src"), desk.home()).unwrap();
    wait_for(Value::Null);
    fs::rename(desk.home(), desk.path("src")).unwrap();
    wait_for(json!("P001"));
    edit(&desk, TRIAGE, "{{mesage}}", "{{message}}");
    wait_for(json!("none"));
}

#[test]
fn both_commands_are_in_the_help_and_the_completions() {
    let sandbox = empty();
    let help = sandbox.line("--help").exits(0).stdout;
    assert!(help.contains("\n  check ") && help.contains("\n  lsp "), "{help}");
    let script = sandbox.line("completions fish").exits(0).stdout;
    assert!(
        ["-a \"check\" -d 'Check the flows", "-a \"lsp\"", "-l watch"]
            .iter()
            .all(|it| script.contains(it))
    );
    insta::assert_snapshot!(
        "help",
        (sandbox.line("check --help").stdout + &sandbox.line("lsp --help").stdout)
            .replace(".exe", "")
    );
}
