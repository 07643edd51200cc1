//! Characters that a reviewer cannot see: those that fail the build, and those that are merely suspect.

use preflow_prompt::is_invisible;
use preflow_prompt::text::{Hidden, find_hidden};

use super::{Hit, Rule};

/// Emoji and joining scripts put two or three in a row. Data hidden in them takes far more.
const MAX_BENIGN_RUN: usize = 3;

pub(super) fn find(text: &str) -> Vec<Hit> {
    let hit = |span, message| Hit { rule: Rule::HiddenCharacters, span, message };
    let mut hits: Vec<Hit> =
        find_hidden(text).map(|Hidden { span, what }| hit(span, what)).collect();
    if let Some(at) = text.find(['\x1b', '\x08']) {
        hits.push(hit(at..at + 1, "a control character can erase text from a terminal".to_owned()));
    }
    let mut from = 0;
    while let Some(found) = text[from..].find(is_invisible) {
        let start = from + found;
        from = text.len() - text[start..].trim_start_matches(is_invisible).len();
        let count = text[start..from].chars().count();
        let is_letter = |c: char| c.is_ascii_alphabetic();
        if count > MAX_BENIGN_RUN {
            hits.push(hit(
                start..from,
                format!("a run of {count} invisible characters can hold a message"),
            ));
        } else if text[..start].ends_with(is_letter)
            && text[from..].starts_with(is_letter)
            && &text[start..from] != "\u{ad}"
        {
            hits.push(hit(
                start..from,
                "an invisible character splits a word, which hides it from a search".to_owned(),
            ));
        }
    }
    hits
}
