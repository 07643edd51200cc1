//! Follows docs/tutorial.md to the letter, with the real cargo.

use std::path::{Path, PathBuf};

use preflow_test_support::{Ran, Sandbox};

const BINARY: &str = env!("CARGO_BIN_EXE_preflow");

/// With the workspace's versions, cargo needs no network.
const COMMANDS: &str = r#"preflow() { "$PREFLOW" "$@"; }
    cargo() { [ -e Cargo.lock ] || cp "$ROOT/Cargo.lock" .; "$CARGO" --offline "$@"; }"#;

/// The same as Windows programs under Wine. cargo itself runs here, so it needs the paths that `new` wrote mended.
const WINDOWS_COMMANDS: &str = r#"preflow() {
        "$ROOT/.ci/cross/wine" "$ROOT/target/cross/x86_64-pc-windows-gnu/debug/preflow.exe" "$@"
    }
    cargo() {
        [ -e Cargo.lock ] || { cp "$ROOT/Cargo.lock" .; sed -i 's|\\\\|/|g' Cargo.toml; }
        "$ROOT/.ci/cross/cargo-windows" --offline "$@"
    }"#;

/// `.ci/cross/windows` sets this.
fn is_under_wine() -> bool {
    std::env::var_os("PREFLOW_TEST_WINE").is_some()
}

/// Runs lines in a shell where `preflow` is the one just built, and gives all that they print.
fn shell(sandbox: &Sandbox, folder: &Path, lines: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let script = format!("{}\n{lines}", if is_under_wine() { WINDOWS_COMMANDS } else { COMMANDS });
    let mut shell = sandbox.command_of("sh");
    shell.args(["-c", &script]).current_dir(sandbox.path(folder));
    shell.env("PREFLOW", BINARY).env("ROOT", root).env("CARGO", env!("CARGO"));
    for kept in
        ["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_INCREMENTAL", "PREFLOW_CI_CACHE"]
    {
        shell.envs(std::env::var_os(kept).map(|value| (kept, value)));
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    shell.env("CARGO_TARGET_DIR", target).env("CARGO_PROFILE_DEV_DEBUG", "false");
    let ran = Ran::of(&mut shell);
    ran.stdout + &ran.stderr
}

/// The lines of a diff that start with this sign, without it.
fn side(diff: &str, sign: char) -> String {
    diff.split_inclusive('\n').filter_map(|line| line.strip_prefix(sign)).collect()
}

#[test]
#[ignore = "builds a crate with all of preflow's default features; see .ci/tier2/tutorial"]
fn each_step_prints_what_the_page_says() {
    let sandbox = Sandbox::new(BINARY);
    let parts: Vec<_> = include_str!("../../docs/tutorial.md").split("```").collect();
    let (mut folder, mut printed) = (PathBuf::new(), String::new());
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        let file = || {
            folder.join(pair[0].trim_end().strip_suffix("`:").unwrap().rsplit('`').next().unwrap())
        };
        match language {
            "sh" => {
                printed = shell(&sandbox, &folder, block);
                assert!(!printed.replace("no warnings", "").contains("warning"), "{printed}");
                folder.extend(block.lines().filter_map(|line| line.strip_prefix("cd ")));
            }
            "text" => assert!(printed.contains(block.trim_end()), "no\n{block}in\n{printed}"),
            "diff" => {
                let (text, old) = (sandbox.read(file()), side(block, '-'));
                assert!(text.contains(&old), "no\n{old}in\n{text}");
                sandbox.write(file(), text.replace(&old, &side(block, '+')));
            }
            _ => drop(sandbox.write(file(), block)),
        }
    }

    // The page never gives the starter's agent task a turn.
    let cat = if is_under_wine() { "cmd /c type" } else { "cat" };
    let reply = r#"{"status": "done", "summary": "Polished.", "value": "Good day!"}"#;
    sandbox.write(folder.join("reply"), reply);
    let polish = format!(
        "cargo run -- run standup --flag polish=true --agent 'cmd:{cat} reply' 2> /dev/null"
    );
    assert_eq!(shell(&sandbox, &folder, &polish), "Good day!\n");
}
