//! Fills in the placeholders of `agent/decision-receipt.md`.

use anyhow::Context as _;

use super::{Approval, Context, Receipt, Verdict, decision, decision_receipt};
use crate::markdown::{code, text};

const MAX_ENTRIES: usize = 20;

/// For whoever is asked to approve, so it tells of no approval.
pub(super) fn write_early(cx: &Context, verdict: &Verdict) -> anyhow::Result<String> {
    render(cx, verdict, None, None)
}

pub(super) fn write(
    cx: &Context,
    verdict: Option<&Verdict>,
    pull_request: Option<&str>,
) -> anyhow::Result<String> {
    let verdict = verdict.context("there is no decision to give a receipt for")?;
    render(cx, verdict, decision::approval(cx, verdict), pull_request)
}

fn render(
    cx: &Context,
    verdict: &Verdict,
    approval: Option<Approval>,
    pull_request: Option<&str>,
) -> anyhow::Result<String> {
    let intent = verdict.change_receipt.as_ref().map_or("", |receipt| &receipt.intent);
    let risks = verdict.change_receipt.as_ref().map_or(&[][..], |receipt| &receipt.risks);
    let pr_url = pull_request.unwrap_or_default().to_owned();

    let mut surfaces: Vec<&str> = risks.iter().map(|risk| risk.surface.name()).collect();
    surfaces.sort_unstable();
    surfaces.dedup();
    let notes = risks.iter().filter(|risk| !risk.note.trim().is_empty());
    let notes = notes.map(|risk| format!("{}: {}", risk.surface.name(), text(&risk.note)));

    let receipt = Receipt {
        decision: verdict.decision,
        approval,
        evaluator: text(&verdict.evaluator),
        reason: text(&verdict.reason),
        key: text(&cx.inputs().key),
        run_id: cx.run_id().to_string(),
        file_count: verdict.files.len() as u64,
        timestamp: verdict.timestamp.clone(),
        intent_line: line("Agent intent", &text(intent)),
        risk_surfaces_line: line("Risk surfaces", &surfaces.join(", ")),
        pr_line: line("PR", &pr_url),
        pr_url,
        surface_notes_list: list(notes),
        changed_files_list: list(verdict.files.iter().map(|file| code(file))),
    };
    Ok(decision_receipt(cx, &receipt)?)
}

fn line(label: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!("\n- {label}: {value}") }
}

fn list(mut entries: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = entries.by_ref().take(MAX_ENTRIES).collect();
    if let more @ 1.. = entries.count() {
        shown.push(format!("+{more} more"));
    }
    shown.iter().flat_map(|entry| ["\n  - ", entry]).collect()
}
