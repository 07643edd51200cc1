//! Makes text from agents, files and users safe to show: nothing in it can control the terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// Characters that move the cursor, start an escape sequence or reorder what is shown.
fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with its lines and tabs. Colours are dropped, and any other control character is shown as `�`.
pub fn text(text: &str) -> Cow<'_, str> {
    let must_replace = |c| is_terminal_control(c) && !matches!(c, '\n' | '\t');
    if !text.contains(must_replace) {
        return text.into();
    }
    let plain = console::strip_ansi_codes(text).replace("\r\n", "\n");
    plain.replace(must_replace, "\u{fffd}").into()
}

/// The text on one line.
pub(crate) fn line(text: &str) -> String {
    self::text(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The same JSON, with escapes for the control characters that a string may hold unescaped.
pub(crate) fn json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && is_terminal_control(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    #[test]
    fn keeps_the_words_and_drops_the_colours() {
        assert_eq!(super::text("\x1b[31mred\x1b[0m\r\n\tnext\x07"), "red\n\tnext\u{fffd}");
        assert_eq!(super::line("one\n\n  two\rthree"), "one two\u{fffd}three");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn no_control_character_is_left(text in "[\\x00-\\u{a0}\\u{2028}-\\u{206f}\\x1b\\[\\]0-9;m]{0,40}") {
            prop_assert!(!super::line(&text).contains(super::is_terminal_control));
            let json = super::json(&serde_json::to_string(&text)?);
            prop_assert!(!json.contains(super::is_terminal_control));
            prop_assert_eq!(serde_json::from_str::<String>(&json)?, text);
        }
    }
}
