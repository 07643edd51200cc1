//! The examples in docs/programs/posthog.md.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

fn example(language: &str) -> &'static str {
    let page = include_str!("../../docs/programs/posthog.md");
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("\n```").unwrap().0
}

#[test]
fn the_command_is_accepted_with_the_config() {
    let home = TempDir::new().unwrap();
    fs::create_dir(home.path().join("my-app")).unwrap();
    fs::write(home.path().join("config.toml"), example("toml")).unwrap();

    let output = Command::new("/bin/sh")
        .args(["-c", &format!("{} --dry-run", example("sh"))])
        .current_dir(home.path())
        .env_clear()
        .env("PATH", Path::new(env!("CARGO_BIN_EXE_preflow")).parent().unwrap())
        .env("PREFLOW_HOME", home.path())
        .output()
        .unwrap();

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("phc_yourtoken"));
}
