//! Frontmatter below a comment.

use preflow_prompt::{Checked, PromptSet, Tools};

use crate::fixture::{DRAFT, file, files, interface};
use crate::trial::{accepted, check, codes, render};

fn tools(checked: Checked) -> Tools {
    accepted(checked).task(DRAFT).unwrap().frontmatter.tools().clone()
}

fn late(yaml: &str) -> String {
    format!("<!-- licence -->\n---\n{yaml}\n---\nText.")
}

#[test]
fn its_tool_limits_hold_below_any_kind_of_comment() {
    for above in [
        "<!-- licence -->",
        "<!--\n---\nlicence\n-->\n",
        "# SPDX-License-Identifier: MIT\n# Copyright",
        "{{! note }}",
        "{{!-- a }} b --}}\n<!-- c -->",
        "\u{feff}\n// licence",
        "/* licence\n */",
        "[//]: # (licence)",
    ] {
        let text = format!("{above}\n---\ntools: Read\ndisallowedTools: Bash\n---\nText.");
        for text in [text.replace('\n', "\r\n"), text] {
            let checked = check(&[("draft", &text)]);
            assert_eq!(codes(&checked), ["P038"], "{above}");
            assert_eq!(tools(checked), Tools::new(Some(vec!["Read".into()]), vec!["Bash".into()]));
        }
    }
}

#[test]
fn nothing_in_it_is_an_error_and_no_mistake_lifts_the_limits() {
    for rest in
        ["modle: x", "report: maybe", "type: other", "label: a\nlabel: b", "a: [", "x: \"open"]
    {
        let checked = check(&[("draft", &late(&format!("{rest}\ntools: Read, Write")))]);
        assert_eq!(codes(&checked), ["P038"], "{rest}");
        assert_eq!(tools(checked).allowed().unwrap(), ["Read", "Write"], "{rest}");
    }
    assert_eq!(codes(&check(&[("draft", &late("tools: [[a]]"))])), ["P038"]);
}

#[test]
fn it_sets_nothing_else_and_stays_in_the_text() {
    let text = late("report: false\nliteral: all");
    assert!(accepted(check(&[("draft", &text)])).task(DRAFT).unwrap().frontmatter.report());
    assert_eq!(render(&text), text);
}

#[test]
fn prose_between_rules_is_none() {
    for text in [
        "# Title\n---\nBring these.\ntools: Read\n---\n",
        "# Title\n---\nNote: be brief\n---\n",
        "Write a file like this:\n---\ntools: Read\n---\n",
        "<!-- never closed\n---\ntools: Read\n---\n",
    ] {
        let checked = check(&[("draft", text)]);
        assert_eq!(codes(&checked), [""; 0], "{text}");
        assert_eq!(tools(checked), Tools::default());
    }
}

#[test]
fn an_override_neither_fails_by_it_nor_widens_the_tools() {
    let early = |yaml: &str| format!("---\n{yaml}\n---\nText.");
    let (narrow, wide) = ("tools: Read, Grep, Bash(git:*)", "tools: Read, Bash, WebFetch");
    for (built_in, replacement) in [(early(narrow), late(wide)), (late(narrow), early(wide))] {
        let (built_in, overrides) = (files(&[("draft", &built_in)]), [file("draft", &replacement)]);
        let checked = PromptSet::check_overrides(&interface(), &built_in, &overrides);
        assert!(!checked.diagnostics.is_empty());
        assert_eq!(tools(checked).allowed().unwrap(), ["Read", "Bash(git:*)"]);
    }
}
