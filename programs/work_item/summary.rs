//! Summarises the run for the person who started it.

use std::convert::Infallible;

use super::{Change, Context, Decision, Issue, Triage, Verdict, Worktree, receipt};
use crate::markdown::{code, text};

pub(super) fn write(
    _: &Context,
    triage: Option<&Triage>,
    spec: Option<&str>,
    issue: Option<&Issue>,
    review: Option<&str>,
    outcome: Option<&str>,
) -> Result<String, Infallible> {
    Ok(paragraphs([
        triage.map(triage_text),
        spec.map(String::from),
        issue.map(issue_text),
        review.map(String::from),
        outcome.map(String::from),
    ]))
}

pub(super) fn describe_change(
    cx: &Context,
    tree: Option<&Worktree>,
    change: Option<&Change>,
    verdict: Option<&Verdict>,
    pull_request: Option<&str>,
) -> anyhow::Result<String> {
    let is_revised = verdict.is_some() && tree.is_some_and(|tree| tree.earlier.is_some());
    let replies = change.and_then(Change::replies).filter(|_| is_revised);
    let has_files = verdict.is_some_and(|verdict| !verdict.files.is_empty());
    let is_blocked = verdict.is_some_and(|verdict| verdict.decision == Decision::Block);
    let can_publish =
        has_files && !is_blocked && pull_request.is_none() && cx.failures().is_empty();
    Ok(paragraphs([
        replies.map(|replies| format!("### Replies to the comments\n\n{replies}")),
        verdict.map(|_| receipt::write(cx, verdict, pull_request)).transpose()?,
        can_publish.then(|| "To publish it, run the item again with `kind=publish`.".to_owned()),
        tree.map(|tree| {
            format!("The worktree is {}, on the branch {}.", code(&tree.path), code(&tree.branch))
        }),
    ]))
}

fn paragraphs<const N: usize>(parts: [Option<String>; N]) -> String {
    parts.iter().flatten().map(|part| part.trim()).collect::<Vec<_>>().join("\n\n")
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
