//! Reads the verdict that a review opens with.

use std::convert::Infallible;

use super::{Context, ReviewVerdict};

/// A review is free text, and its prompt may have been overridden. So one without a verdict is not refused.
pub(super) fn read(_: &Context, review: &str) -> Result<ReviewVerdict, Infallible> {
    let phrases = review.split(|c: char| !c.is_alphanumeric() && !matches!(c, ' ' | '?'));
    let mut phrases = phrases.map(|phrase| phrase.trim().to_lowercase());
    let first = phrases.find(|phrase| !matches!(&**phrase, "" | "review" | "verdict"));
    Ok(match first.as_deref() {
        Some("approve" | "approved") => ReviewVerdict::Approve,
        Some("request changes" | "changes requested") => ReviewVerdict::RequestChanges,
        _ => ReviewVerdict::Unclear,
    })
}
