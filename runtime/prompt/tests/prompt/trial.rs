//! Short ways to check and render a prompt of the fixture.

use preflow_prompt::{Checked, Diagnostic, Frontmatter, PromptSet, Template};
use serde_json::Value;

use crate::fixture::{DRAFT, arguments, files, interface};

pub(crate) fn check(given: &[(&str, &str)]) -> Checked {
    PromptSet::check(&interface(), &files(given), &[])
}

pub(crate) fn codes(checked: &Checked) -> Vec<&'static str> {
    checked.diagnostics.iter().map(Diagnostic::code).collect()
}

#[track_caller]
pub(crate) fn accepted(checked: Checked) -> PromptSet {
    let shown: Vec<String> = checked.diagnostics.iter().map(ToString::to_string).collect();
    checked.set.unwrap_or_else(|| panic!("{}", shown.join("\n\n")))
}

pub(crate) fn fill(template: &Template, arguments: &[Option<Value>]) -> String {
    template.render(&|position| arguments[position].as_ref()).unwrap()
}

/// The text of `draft`, with these files.
#[track_caller]
pub(crate) fn render_files(given: &[(&str, &str)]) -> String {
    fill(&accepted(check(given)).task(DRAFT).unwrap().template, &arguments())
}

#[track_caller]
pub(crate) fn render(text: &str) -> String {
    render_files(&[("draft", text)])
}

/// What `yaml` says as the frontmatter of `draft`.
#[track_caller]
pub(crate) fn frontmatter(yaml: &str) -> Frontmatter {
    accepted(check(&[("draft", &format!("---\n{yaml}\n---\nText."))]))
        .task(DRAFT)
        .unwrap()
        .frontmatter
        .as_ref()
        .clone()
}

/// The one diagnostic that these files give.
#[track_caller]
pub(crate) fn fault_of(given: &[(&str, &str)]) -> Diagnostic {
    let mut checked = check(given);
    assert_eq!(checked.diagnostics.len(), 1, "{given:?} gave {:#?}", checked.diagnostics);
    assert_eq!(checked.set.is_none(), checked.diagnostics[0].is_error());
    checked.diagnostics.remove(0)
}

/// The one diagnostic that `text` gives as the prompt of `draft`.
#[track_caller]
pub(crate) fn fault(text: &str) -> Diagnostic {
    fault_of(&[("draft", text)])
}
