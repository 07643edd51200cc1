//! The regular expressions that the rules are made of.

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
        pattern.find_iter(text.as_bytes()).map(|found| Hit {
            rule: *rule,
            span: found.range(),
            message: (*message).to_owned(),
        })
    })
}
