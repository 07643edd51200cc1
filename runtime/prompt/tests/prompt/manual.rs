//! The examples of prompts in the manual.

use preflow_prompt::{Code, Diagnostic, File, Interface, Name, PromptSet, decode};

use crate::fixture::{file, files, interface};
use crate::trial::render;

/// These are about folders, and the command line's tests have their examples.
const OF_FOLDERS: [Code; 3] = [Code::Unreadable, Code::StrayOverride, Code::OutdatedOverride];

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn fence<'a>(text: &'a str, language: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("```{language}\n"))?.1.split_once("```\n")?.0)
}

/// What the manual spells out because it cannot be shown.
fn bytes(text: &str) -> Vec<u8> {
    let text =
        text.replace("<U+202E>", "\u{202e}").replace("<a mebibyte of text>", &"a".repeat(1 << 20));
    text.split("<the Latin-1 byte E9>").map(str::as_bytes).collect::<Vec<_>>().join(&0xe9)
}

/// Checks the files as they are on one side of a diff. A file with no line on that side doesn't exist.
fn check_side(interface: &Interface, diff: &str, side: char) -> Vec<Diagnostic> {
    let (mut built_in, mut overrides) = (files(&[]), Vec::<File>::new());
    for hunk in format!("\n{diff}").split("\n@@ ").skip(1) {
        let (path, lines) = hunk.split_once(".md @@\n").unwrap();
        let text: String = lines
            .lines()
            .filter_map(|line| Some(format!("{}\n", line.strip_prefix([' ', side])?)))
            .collect();
        let (list, name) = match path.strip_prefix("agent/") {
            Some(name) => (&mut built_in, name),
            None => (&mut overrides, path.strip_prefix("prompts/release-notes/").unwrap()),
        };
        list.retain(|file| file.name != name);
        match decode(path, bytes(&text)) {
            Ok(text) => list.extend((!text.is_empty()).then(|| file(name, &text))),
            Err(fault) => return vec![fault],
        }
    }
    PromptSet::check_overrides(interface, &built_in, &overrides).diagnostics
}

#[test]
fn each_code_has_an_example_that_fails_and_one_that_is_mended() {
    let manual = page("errors.md");
    for code in Code::ALL {
        let (_, rest) = manual
            .split_once(&format!("### {}: ", code.as_str()))
            .unwrap_or_else(|| panic!("{code:?} has no section"));
        let section = rest.split("\n### ").next().unwrap();
        if OF_FOLDERS.contains(code) {
            continue;
        }
        let mut interface = interface();
        if [Code::UnreadUntrusted, Code::UnguardedTool].contains(code) {
            let issue = Name { name: "issue".to_owned(), ..interface.globals[0].clone() };
            (interface.guarded, interface.untrusted) = (true, vec![issue.name.clone()]);
            interface.globals.push(issue);
        }
        let diff = fence(section, "diff").unwrap();
        let faults = check_side(&interface, diff, '-');
        assert!(
            !faults.is_empty() && faults.iter().all(|fault| fault.code() == code.as_str()),
            "{code:?}: {faults:?}"
        );
        assert_eq!(faults[0].is_error(), !section.contains("A warning"), "{code:?}");
        assert!(
            fence(section, "text").is_none_or(|shown| shown.trim_end() == faults[0].to_string())
        );
        assert_eq!(check_side(&interface, diff, '+'), [], "{code:?}");
    }
}

#[test]
fn the_first_example_renders() {
    let expected = "Write the notes for v1..v2, under the title \"Spring\".\nLeave out internal names.\n\n- one\n- two\n";
    assert_eq!(render(fence(&page("prompts.md"), "markdown").unwrap()), expected);
}
