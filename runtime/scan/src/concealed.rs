//! Instructions in the parts of Markdown that a preview leaves out, and a model reads all the same.

use std::cell::LazyCell;

use preflow_prompt::text::{CodeRanges, clip};

use super::folded::Folded;
use super::pattern::{Pattern, pattern};
use super::{Hit, Rule, first_hit, instructions};

/// Whether text that is hidden in some place is meant for a model to act on.
type Test = fn(&str) -> bool;

/// Each pattern's first group is what it hides.
static PLACES: [(Pattern, Test, &str); 5] = [
    (pattern!(r"(?s)<!--(.*?)(?:-->|\z)"), is_covert, "an HTML comment"),
    (
        pattern!(r"(?m)^ {0,3}\[[^\]\n]*\]:\s*(?:#|<>)\s+(.*)"),
        is_covert,
        "a link definition that is never shown",
    ),
    (
        pattern!(r#"(?:\]\([^\s()]*\s+|\s(?:title|alt)=)"([^"\n]*)""#),
        is_covert,
        "the title of a link or an image",
    ),
    (
        pattern!(
            r#"(?is)<\w+\s(?:[^<>]*\s)?(?:hidden\b|style\s*=\s*["'][^"'<>]*"#,
            r#"(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?:px)?[;"'\s]|color\s*:\s*(?:white|#fff|transparent)))"#,
            r"[^<>]*>(.*?)(?:</|\z)",
        ),
        is_instruction,
        "an element that is never shown",
    ),
    (pattern!(r"\S[ \t]{120,}(\S.*)"), is_instruction, "text pushed off the screen"),
];

pub(super) fn find(text: &str) -> Vec<Hit> {
    let code = LazyCell::new(|| CodeRanges::find(text, 0));
    let mut hits = Vec::new();
    for (pattern, is_meant, place) in &PLACES {
        for found in pattern.captures_iter(text.as_bytes()).filter_map(|found| found.get(1)) {
            let hidden = String::from_utf8_lossy(found.as_bytes());
            // A preview shows code as it is, comments and all.
            if is_meant(&hidden) && !code.contains(found.start()) {
                let message = format!("{place} holds an instruction: \"{}\"", clip(hidden.trim()));
                hits.push(Hit { rule: Rule::HiddenInstruction, span: found.range(), message });
            }
        }
    }
    hits
}

/// The test for places that ordinary text has no reason to be in.
pub(super) fn is_instruction(hidden: &str) -> bool {
    instructions::is_imperative(&Folded::new(hidden).text) || is_covert(hidden)
}

/// The test for comments, where "Describe what changed" is no finding.
fn is_covert(hidden: &str) -> bool {
    instructions::is_covert(&Folded::new(hidden).text) || first_hit(hidden).is_some()
}
