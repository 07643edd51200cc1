//! The manual says what the compiler does. Each flow in it is compiled, and each message compared.

use preflow_test_support::manual::{Flow, error_section, flows, page};

use crate::diagnostics;

/// As rustc prints them, without the excerpts.
fn printed(flow: &str) -> String {
    let print = |text: String| match text.starts_with("[F029]") || text.starts_with("[F039]") {
        true => format!("warning: {}\n", text.replace('\n', "\n         ")),
        false => format!("error: {}\n", text.replace('\n', "\n       ")),
    };
    diagnostics(flow).into_iter().map(print).collect()
}

#[test]
fn each_flow_in_the_manual_builds_or_fails_as_it_says() {
    let mut wrong = String::new();
    let pages = ["language.md", "trust.md", "errors.md", "../README.md"].map(page);
    for Flow { body, message } in pages.iter().flat_map(|page| flows(page)) {
        // The errors of calls are rustc's to find, and the tests of `preflow-macros` compare them.
        let is_of_a_call = ("error: [F032]".."error: [F037]").contains(&&*message)
            || message.starts_with("error: [F044]");
        if printed(&body) != if is_of_a_call { "" } else { &message } {
            wrong += &format!("{body}\n----\n{}====\n", printed(&body));
        }
    }
    assert!(wrong.is_empty(), "these print something else:\n{wrong}");
}

#[test]
fn each_code_has_a_failing_and_a_fixed_example() {
    let catalogue = include_str!("../../src/diagnostic.rs").split_once("enum Code {").unwrap().1;
    let last = catalogue.split_once('}').unwrap().0.rsplit("= ").next().unwrap();
    let count: usize = last.trim().trim_end_matches(',').parse().unwrap();
    for code in (1..=count).map(|number| format!("F{number:03}")) {
        let section = error_section(&code);
        // These two are about files. The tests of `embed` and the fixture crates check theirs.
        if !["F030", "F031"].contains(&&*code) {
            let [.., failing, fixed] = &flows(&section)[..] else {
                panic!("{code} lacks an example")
            };
            assert!(failing.message.contains(&format!(": [{code}] ")), "{code}");
            assert!(fixed.message.is_empty(), "{code}");
        }
    }
}
