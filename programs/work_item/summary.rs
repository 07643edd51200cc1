//! Summarises the run for the person who started it.

use std::convert::Infallible;

use super::{Context, Issue, Triage, Worktree};
use crate::markdown::{code, text};

pub(super) fn write(
    _: &Context,
    triage: Option<&Triage>,
    spec: Option<&str>,
    issue: Option<&Issue>,
    review: Option<&str>,
    tree: Option<&Worktree>,
    receipt: Option<&str>,
) -> Result<String, Infallible> {
    let parts = [
        triage.map(triage_text),
        spec.map(String::from),
        issue.map(issue_text),
        review.map(String::from),
        receipt.map(String::from),
        tree.map(|tree| {
            format!("The worktree is {}, on the branch {}.", code(&tree.path), code(&tree.branch))
        }),
    ];
    Ok(parts.iter().flatten().map(|part| part.trim()).collect::<Vec<_>>().join("\n\n"))
}

fn triage_text(triage: &Triage) -> String {
    let Triage { summary, category, priority, findings, acceptance_criteria, open_questions } =
        triage;
    format!(
        "{summary}\n\n- Category: {category:?}\n- Priority: {priority:?}\n\n## Findings\n\n{}{}{}",
        findings.trim(),
        section("Acceptance criteria", acceptance_criteria),
        section("Open questions", open_questions),
    )
}

fn issue_text(issue: &Issue) -> String {
    format!("# {}\n\nType: {}\n\n{}", text(&issue.title), text(&issue.r#type), issue.description)
}

fn section(heading: &str, entries: &[String]) -> String {
    if entries.is_empty() {
        String::new()
    } else {
        format!("\n\n## {heading}\n\n- {}", entries.join("\n- "))
    }
}
