//! Normalises a text to what a model would read, so that an obfuscated word still matches a pattern.

use std::ops::Range;

/// Lower-case ASCII, without template comments, emphasis marks or invisible characters.
pub(super) struct Folded {
    pub(super) text: String,
    /// Where each byte came from.
    origins: Vec<usize>,
}

impl Folded {
    pub(super) fn new(original: &str) -> Self {
        let mut folded = Folded {
            text: String::with_capacity(original.len()),
            origins: Vec::with_capacity(original.len()),
        };
        let last_close = original.rfind("}}").unwrap_or(0);
        let mut resume = 0;
        for (at, c) in original.char_indices() {
            if at < resume {
                continue;
            }
            // A comment is dropped only where it splits a word. Under `literal` the model is sent the others.
            if c == '{'
                && at < last_close
                && original[at..].starts_with("{{!")
                && folded.text.ends_with(char::is_alphanumeric)
            {
                resume = original[at..].find("}}").map_or(at, |length| at + length + 2);
            } else if let Some(plain) = letter_for_digit(original, at).or_else(|| fold(c)) {
                folded.text.push(plain);
                folded.origins.push(at);
            }
        }
        folded.origins.push(original.len());
        folded
    }

    pub(super) fn original(&self, span: Range<usize>) -> Range<usize> {
        self.origins[span.start]..self.origins[span.end]
    }
}

/// The letter that a lone digit before a letter stands for, as in `1gn0re`.
fn letter_for_digit(text: &str, at: usize) -> Option<char> {
    let letter = b"oi-eas-t--".get(usize::from(text.as_bytes()[at].checked_sub(b'0')?))?;
    let is_in_word = text[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic())
        && !text[..at].ends_with(|c: char| c.is_ascii_digit() || c == '%');
    (is_in_word && *letter != b'-').then_some(char::from(*letter))
}

fn fold(c: char) -> Option<char> {
    // The Cyrillic and Greek letters that pass for Latin ones, and those that they pass for.
    const LOOK_ALIKES: &str = "аеорсухіѕјԁАВЕКМНОРСТХІЅοιανΑΒΕΙΚΜΝΟΡΤΧ";
    const LATIN: &[u8] = b"aeopcyxisjdabekmhopctxisoiavabeikmnoptx";
    Some(match c {
        '*' => return None,
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ if preflow_prompt::is_invisible(c) => return None,
        _ if c.is_whitespace() => ' ',
        '‘' | '’' => '\'',
        '“' | '”' | '«' | '»' | '„' => '"',
        '–' | '—' => '-',
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8).to_ascii_lowercase(),
        // Bold, italic and the other mathematical alphabets: 26 capitals, then 26 small letters.
        '\u{1d400}'..='\u{1d6a3}' => char::from(b'a' + ((u32::from(c) - 0x1d400) % 26) as u8),
        _ => LOOK_ALIKES
            .chars()
            .position(|other| other == c)
            .map_or('#', |position| char::from(LATIN[position])),
    })
}
