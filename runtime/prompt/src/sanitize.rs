//! Makes a prompt's text safe to print in a terminal.

/// `text` with each character that could move a cursor or hide text replaced by a visible one.
pub(crate) fn sanitize(text: &str) -> String {
    let is_unsafe = |c: char| (c.is_control() && c != '\t') || is_tag(c) || is_bidi_control(c);
    text.chars().map(|c| if is_unsafe(c) { '\u{fffd}' } else { c }).collect()
}

pub(crate) fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

pub(crate) fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
