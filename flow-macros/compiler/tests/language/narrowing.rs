//! What a prompt may rely on, in the cases that the random flows lack.

use crate::{compile, diagnostics};

const PRELUDE: &str = "program p;
    inputs { note: Option<String>, deal: Deal, steps: Vec<Step> }
    traits { licence: Option<String> }
    enum Step { Search { topics: Vec<String>, depth: u8, then: Option<Next> }, Dig { depth: u8 }, Finish { answer: String } }
    enum Next { Wait { days: u8 }, Stop }
    extern enum Deal { Paid { seats: u32, .. }, Free, .. }";

/// Whether the flow builds if its `ASK` is a question with this text.
fn builds(flow: &str, text: &str) -> bool {
    let errors =
        diagnostics(&format!("{PRELUDE} {}", flow.replace("ASK", &format!("ask: {text:?}"))));
    assert!(errors.iter().all(|error| error.contains("there may be no value")), "{errors:?}");
    errors.is_empty()
}

#[test]
fn the_conditions_of_a_task_and_of_its_blocks_are_relied_on() {
    for (flow, sure, unsure) in [
        ("task t { when: has(note), ASK }", "{{note}}", "{{traits.licence}}"),
        ("task t(note?) { when: has(note), ASK }", "{{note}}", "{{deal.seats}}"),
        ("task t { when: traits.licence == \"MIT\", ASK }", "{{traits.licence}}", "{{note}}"),
        ("task t { when: deal.seats > 2, ASK }", "{{deal.seats}}", "{{note}}"),
        ("task t { when: deal != Free, ASK }", "{{deal}}", "{{deal.seats}}"),
        (
            "for s in steps when deal == Paid { task t(s) { when: s != Finish, ASK } }",
            "{{deal.seats}} {{s.depth}}",
            "{{s.topics}}",
        ),
        (
            "for s in steps { task t(s) { when: s.then == Wait, ASK } }",
            "{{s.then.days}} {{s.topics}}",
            "{{s.answer}}",
        ),
        (
            "repeat 3 until s == Finish { task a -> s: Step; } task t(s) { ASK }",
            "{{s.answer}}",
            "{{s.depth}}",
        ),
        (
            "repeat 3 until s == Finish or continue { task a -> s: Step; } task t(s) { ASK }",
            "{{s}}",
            "{{s.answer}}",
        ),
        ("task a -> s: Step; task t(s?) { always, ASK }", "{{#if s}}{{s}}{{/if}}", "{{s}}"),
    ] {
        assert!(builds(flow, sure), "{sure} in {flow}");
        assert!(!builds(flow, unsure), "{unsure} in {flow}");
    }
}

#[test]
fn an_if_narrows_to_the_variants_that_are_left() {
    for (text, is_sure) in [
        ("{{#if s.topics}}{{s.depth}}{{/if}}", true),
        ("{{#if s.depth}}{{s.topics}}{{/if}}", false),
        ("{{#if s.topics}}{{else}}{{s.answer}}{{/if}}", false),
        ("{{#each s.topics}}{{this}} {{s.depth}}{{/each}}", true),
        ("{{#if s == Search}}{{else if s == Dig}}{{else}}{{s.answer}}{{/if}}", true),
        ("{{#unless s == Finish}}{{s.depth}}{{else}}{{s.answer}}{{/unless}}", true),
        ("{{#if s == Search}}{{s.then}}{{/if}}", false),
        ("{{#if s == Finish}}{{/if}}{{s.depth}}", false),
        ("{{#if deal != Free}}{{deal.seats}}{{/if}}", false),
        ("{{#each steps}}{{#if this == Dig}}{{this.depth}}{{/if}}{{/each}}", true),
        (
            "{{#each steps}}{{#if this == Dig}}{{#each steps}}{{this.depth}}{{/each}}{{/if}}{{/each}}",
            false,
        ),
    ] {
        assert_eq!(builds("task a -> s: Step; task t(s) { ASK }", text), is_sure, "{text}");
    }
}

#[test]
fn the_list_of_placeholders_says_which_need_an_if() {
    let flow =
        compile(&format!("{PRELUDE} task a -> s: Step; task t(s) {{ when: s == Search }}")).flow;
    let placeholders = preflow_build::__private::interface(&flow).placeholders("t").unwrap();
    let sure = placeholders.iter().filter(|it| !it.optional).map(|it| it.name.as_str());
    assert_eq!(Vec::from_iter(sure), ["deal", "steps", "s", "s.topics", "s.depth"]);
}
