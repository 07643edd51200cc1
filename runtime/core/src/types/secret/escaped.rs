//! Finds a secret behind the escapes of JSON. Writers differ in which characters they escape, so each may
//! stand either way.

use std::str::Chars;

/// How many strings of JSON may stand one inside another in a report. A secret in the innermost is
/// escaped once more than that.
pub(crate) const MAX_JSON_LAYERS: usize = 2;

/// How the start of a text compares with a secret. Of two results, the greater decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    /// With this many bytes.
    Whole(usize),
    /// The text ends too soon to tell.
    Partial,
}

/// A result for each number of times that the secret may have been escaped, from none on.
pub(super) fn matches(text: &str, secret: &str) -> impl Iterator<Item = Match> {
    (0..MAX_JSON_LAYERS + 2).map(move |times| {
        let mut rest = text.chars();
        let compared = secret.chars().try_for_each(|wanted| expect(&mut rest, times, wanted));
        compared.err().unwrap_or(Match::Whole(text.len() - rest.as_str().len()))
    })
}

/// Takes the next character, where `\r\n` counts as `\n`.
fn expect(text: &mut Chars<'_>, times: usize, wanted: char) -> Result<(), Match> {
    let mut found = unescape(text, times)?;
    if (found, wanted) == ('\r', '\n') {
        found = unescape(text, times)?;
    }
    if found == wanted { Ok(()) } else { Err(Match::No) }
}

/// The next character of a text that was escaped so many times.
fn unescape(text: &mut Chars<'_>, times: usize) -> Result<char, Match> {
    let Some(fewer) = times.checked_sub(1) else { return text.next().ok_or(Match::Partial) };
    let first = unescape(text, fewer)?;
    if first != '\\' {
        return Ok(first);
    }
    Ok(match unescape(text, fewer)? {
        itself @ ('"' | '\'' | '\\' | '/') => itself,
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => code_point(text, fewer)?,
        _ => return Err(Match::No),
    })
}

/// What follows a `\u`: one code unit, or the two of a surrogate pair.
fn code_point(text: &mut Chars<'_>, times: usize) -> Result<char, Match> {
    let unit = |text: &mut Chars<'_>| {
        (0..4).try_fold(0, |unit: u16, _| {
            Ok(unit << 4 | unescape(text, times)?.to_digit(16).ok_or(Match::No)? as u16)
        })
    };
    let first = unit(text)?;
    if let Some(alone) = char::from_u32(first.into()) {
        return Ok(alone);
    }
    expect(text, times, '\\')?;
    expect(text, times, 'u')?;
    char::decode_utf16([first, unit(text)?]).next().and_then(Result::ok).ok_or(Match::No)
}
