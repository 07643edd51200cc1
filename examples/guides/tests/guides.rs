//! The guides quote the examples as they are, and their commands print what they show.

use std::fs;
use std::path::{Path, PathBuf};

use preflow_test_support::manual::{blocks, flows, page};
use preflow_test_support::{Ran, Sandbox};

const BINARY: &str = env!("CARGO_BIN_EXE_guides");

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The file name and text of each guide, and of the pages that open with an example from one.
fn guides() -> Vec<(String, String)> {
    let read = |path: PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        (name.to_owned(), fs::read_to_string(&path).unwrap())
    };
    let docs = here().join("../../docs");
    let others = ["calls.md", "requests.md", "runs.md", "tools.md"].map(|name| docs.join(name));
    files_in(&docs.join("guides")).into_iter().chain(others).map(read).collect()
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn each_excerpt_is_from_an_example_and_other_code_is_a_doctest() {
    let mut files = files_in(&here().join(".."));
    files.push(here().join("../../tests/suite/src/tools/contact/mod.rs"));
    let source = files.iter().filter_map(|path| fs::read_to_string(path).ok());
    let source = words(&String::from_iter(source));
    let doctests = include_str!("../../../tests/suite/src/lib.rs");
    for (name, text) in guides() {
        for (language, code) in blocks(&text) {
            if language == "rust" {
                assert!(doctests.contains(&format!("docs/guides/{name}")), "{name}");
            } else if ["rust,ignore", "markdown", "bash"].contains(&language) {
                assert!(source.contains(&words(code)), "{name}:\n{code}");
            }
        }
    }
}

/// Whether the output has what is shown, in that order, with anything in place of a `…`.
fn shows(output: &str, shown: &str) -> bool {
    let output = words(output);
    let mut parts = shown.lines().flat_map(|line| line.split('…')).map(words);
    parts.try_fold(&*output, |rest, part| Some(rest.split_once(&part)?.1)).is_some()
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn each_session_prints_what_its_guide_shows() {
    let mut commands = 0;
    for (name, text) in guides() {
        let mut sandbox = Sandbox::new(BINARY);
        sandbox.set_env("GUIDES", BINARY);
        for file in ["replies.toml", "my-agent.sh"] {
            fs::copy(here().join(file), sandbox.path(file)).unwrap();
        }
        let sessions = blocks(&text).into_iter().filter(|(language, _)| *language == "console");
        let session = format!("\n{}", String::from_iter(sessions.map(|(_, session)| session)));
        for step in session.split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("exec 2>&1; {}", command.replace("cargo run --", "\"$GUIDES\""));
            let ran = Ran::of(sandbox.command_of("sh").args(["-c", &script]));
            let output = &ran.stdout;
            assert!(shows(output, shown), "{name}: {command}\n{shown}\n----\n{output}");
            assert!(!shown.is_empty() || ran.code == 0, "{name}: {command}\n{output}");
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_readme_s_picture_is_what_preflow_draws_of_its_flow() {
    let fixed = flows(&page("../README.md"))[0].source().replace("guide)", "guide?)");
    assert!(include_str!("../src/release_notes/mod.rs").contains(&fixed));
    let command = "graph release-notes --all --format svg";
    assert!(
        Sandbox::new(BINARY).line(command).exits(0).stdout == page("release-notes.svg"),
        "in examples/guides: cargo run -- {command} > ../../docs/release-notes.svg"
    );
}
