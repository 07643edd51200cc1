//! The examples in docs/programs/posthog.md.

use std::path::Path;

use preflow_test_support::{Ran, Sandbox};

fn example(language: &str) -> &'static str {
    let page = include_str!("../../docs/programs/posthog.md");
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("\n```").unwrap().0
}

#[test]
fn the_command_is_accepted_with_the_config() {
    let binary = Path::new(env!("CARGO_BIN_EXE_preflow"));
    let mut sandbox = Sandbox::new(binary);
    sandbox.sh("mkdir my-app");
    sandbox.write("../home/config.toml", example("toml"));
    sandbox.set_env("PATH", binary.parent().unwrap());

    let script = format!("{} --dry-run", example("sh"));
    let ran = Ran::of(sandbox.command_of("/bin/sh").args(["-c", &script])).exits(0);
    assert!(ran.stdout.contains("phc_yourtoken"));
}
