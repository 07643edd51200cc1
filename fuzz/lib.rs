//! What the fuzz targets for prompts have in common.

#[path = "../runtime/prompt/tests/prompt/fixture.rs"]
mod fixture;

use std::sync::LazyLock;

use preflow_prompt::{Checked, Interface, PromptSet};

static INTERFACE: LazyLock<Interface> = LazyLock::new(fixture::interface);

/// Checks `draft` as a built-in prompt, beside the partial `p`.
pub fn as_built_in(draft: &str, partial: &str) {
    exercise(&PromptSet::check(
        &INTERFACE,
        &fixture::files(&[("draft", draft), ("partials/p", partial)]),
        &[],
    ));
}

/// Checks `draft` as an override of a prompt with limited tools.
pub fn as_override(draft: &str) {
    let built_in = fixture::files(&[(
        "draft",
        "---\ntools: Read(src/**), Bash(git:*)\ndisallowedTools: mcp__a\n---\nText.",
    )]);
    exercise(&PromptSet::check_overrides(&INTERFACE, &built_in, &[fixture::file("draft", draft)]));
}

/// Every diagnostic must print, with no control character, and a prompt that passed must render.
fn exercise(checked: &Checked) {
    for diagnostic in &checked.diagnostics {
        assert!(
            !diagnostic.to_string().contains(|c: char| c.is_control() && c != '\n' && c != '\t')
        );
    }
    if let Some(prompt) = checked.set.as_ref().and_then(|set| set.task(fixture::DRAFT)) {
        let arguments = fixture::arguments();
        // The limit on size is the only way to fail, and the fuzzer may reach it with nested loops.
        let _ = prompt.template.render(&|position| arguments[position].as_ref());
    }
}
