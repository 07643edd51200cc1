//! An override laid over a built-in prompt.

use preflow_prompt::{Capability, Checked, Choice, PromptSet};
use serde_json::json;

use crate::fixture::{DRAFT, arguments, file, files, interface};
use crate::trial::{accepted, codes, fill};

fn lay(base: &str, over: &str) -> Checked {
    let [base, over] = [base, over].map(|yaml| format!("---\n{yaml}\n---\nText."));
    PromptSet::check_overrides(&interface(), &files(&[("draft", &base)]), &[file("draft", &over)])
}

#[test]
fn frontmatter_is_laid_key_by_key() {
    let set = accepted(lay(
        "label: A\nmodel: a\ntools: Read\nreport: false\nx: 1\ny: 1",
        "model: b\ny: 2",
    ));
    let merged = &set.task(DRAFT).unwrap().frontmatter;
    assert_eq!(
        (merged.label(), merged.model("any"), merged.report()),
        (Some("A"), Choice::Hints(&["b".to_owned()]), false)
    );
    assert_eq!(json!(merged.other()), json!({"x": 1, "y": 2}));
    assert!(!merged.tools().permits(Capability::Run));
}

#[test]
fn an_override_can_narrow_tools() {
    for (base, over) in [
        ("", "tools: Read"),
        ("tools: Read, Bash", "tools: read_file, Bash(git:*)"),
        ("tools: Bash(git:*)", "tools: Bash(git log:*)"),
        ("tools: Read(src/**)", "tools: Read(src/a/*.rs)"),
        ("tools: mcp__a", "tools: mcp__a__query"),
        ("disallowedTools: Bash", "disallowedTools: Bash, WebFetch"),
        ("disallowedTools: Bash", "tools: Read\ndisallowedTools: []"),
    ] {
        assert_eq!(codes(&lay(base, over)), [""; 0], "{base} / {over}");
    }
}

#[test]
fn an_override_cannot_widen_them() {
    for (base, over) in [
        ("tools: Read", "tools: Read, Bash"),
        ("tools: Read", "tools: *"),
        ("tools: Bash(git log:*)", "tools: Bash(git:*)"),
        ("tools: Bash(git:*)", "tools: Bash"),
        ("tools: mcp__a__query", "tools: mcp__a"),
        ("disallowedTools: Bash", "tools: shell"),
        ("disallowedTools: Bash", "disallowedTools: []"),
    ] {
        assert_eq!(codes(&lay(base, over)), ["P040"], "{base} / {over}");
    }
    let set = accepted(lay("disallowedTools: Bash", "tools: '*'"));
    assert!(!set.task(DRAFT).unwrap().frontmatter.tools().permits(Capability::Run));
}

#[test]
fn an_override_cannot_change_report() {
    assert_eq!(codes(&lay("", "report: false")), ["P041"]);
    assert_eq!(codes(&lay("report: false", "report: true")), ["P041"]);
}

#[test]
fn a_partial_and_a_frame_can_be_overridden_alone() {
    let built_in = files(&[("draft", "Be {{> tone}}."), ("partials/tone", "kind")]);
    let set = accepted(PromptSet::check_overrides(
        &interface(),
        &built_in,
        &[file("partials/tone", "brief")],
    ));
    assert_eq!(fill(&set.task(DRAFT).unwrap().template, &arguments()), "Be brief.");
    assert_eq!(
        codes(&PromptSet::check_overrides(
            &interface(),
            &built_in,
            &[file("frame/task", "{{nope}}")]
        )),
        ["P001"]
    );
}

#[test]
fn only_a_lenient_template_survives_a_broken_override() {
    let mut interface = interface();
    let broken = [file("receipt", "{{titel}}")];
    let checked = PromptSet::check_overrides(&interface, &files(&[]), &broken);
    assert_eq!(codes(&checked), ["P001"]);
    assert_eq!(fill(accepted(checked).template(0).unwrap(), &[]), "Built in.\n");
    interface.templates[0].lenient = false;
    assert!(PromptSet::check_overrides(&interface, &files(&[]), &broken).set.is_none());
}
