//! The examples in docs/programs/posthog.md.

use std::path::Path;

use preflow_test_support::{Ran, Sandbox};

use crate::stand_in::StandIn;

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

#[test]
fn the_listener_answers_as_shown() {
    let stand_in = StandIn::start();
    let click = r#"{"event": "$autocapture", "distinct_id": "7", "properties": {"$el_text": "Log out (ann)"}}"#;
    stand_in.send("POST /e/", &[], click.as_bytes());

    let session = example("console").replace("http://127.0.0.1:41237", &stand_in.host);
    let (command, shown) = session.split_once('\n').unwrap();
    let query = serde_json::from_str(command.split('\'').nth(1).unwrap()).unwrap();
    assert_eq!(stand_in.query(query).trim_end(), shown);
}
