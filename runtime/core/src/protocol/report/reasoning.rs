//! Reasoning that a model wrote into its reply. It may hold a draft, and is no part of the answer.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

/// What follows the reasoning that a reply begins with, unless the reply ends inside it.
pub(super) fn after(mut reply: &str) -> Option<&str> {
    while let Some(inside) = reply.trim_start_matches('\u{feff}').trim_start().strip_prefix(OPEN) {
        let (_, rest) = inside.split_once(CLOSE)?;
        // The answer keeps the indentation of its first line.
        let space = rest.len() - rest.trim_start().len();
        reply = &rest[rest[..space].rfind('\n').map_or(space, |line_end| line_end + 1)..];
    }
    Some(reply)
}
