//! The regular expressions that the rules are made of.

use std::ops::Range;

use super::{Hit, Rule};

/// Compiles a pattern of the scan on first use. Classes and word boundaries are those of ASCII.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {
        std::sync::LazyLock::new(|| {
            let pattern = [$($part),+].concat();
            regex::bytes::RegexBuilder::new(&pattern).unicode(false).build().expect("the scan's patterns are valid")
        })
    };
}
pub(super) use pattern;

pub(super) type Pattern = std::sync::LazyLock<regex::bytes::Regex>;

/// A hit for each match of each pattern in a table.
pub(super) fn matches<'t>(
    table: &'static [(Rule, &'static Pattern, &'static str)],
    text: &'t str,
) -> impl Iterator<Item = Hit> + 't {
    table.iter().flat_map(move |(rule, pattern, message)| {
        spans(pattern, text.as_bytes()).map(|span| Hit {
            rule: *rule,
            span,
            message: (*message).to_owned(),
        })
    })
}

/// Each match of up to half a window. Before it settles on a match, a search may read to the end of the
/// line, so without windows a long line of many matches would take quadratic time.
fn spans(pattern: &Pattern, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const WINDOW: usize = 2048;
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < text.len() {
            let end = text.len().min(at + WINDOW);
            match pattern.find_at(&text[..end], at) {
                Some(found) if found.end() < end || end == text.len() => {
                    at = found.end();
                    return Some(found.range());
                }
                _ => at += WINDOW / 2,
            }
        }
        None
    })
}
