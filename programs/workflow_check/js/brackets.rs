//! Scans the brackets of code without parsing it.

use std::iter;

/// What may be parsed again: so many times the code's size, plus so many bytes.
const MAX_REPARSED: (usize, usize) = (8, 2 << 20);

/// Whether no scan is needed: however its brackets nest, they are no deeper than `limit`, and too
/// little is parsed again.
pub(super) fn are_few(code: &[u8], limit: usize) -> bool {
    let count = code.iter().filter(|byte| matches!(byte, b'(' | b'[' | b'{' | b'`')).count();
    count <= limit && count * code.len() <= MAX_REPARSED.1
}

/// Where each bracket outside strings and comments is, and how many are open after it.
pub(super) fn of(code: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let (mut open, mut last, mut at) = (Vec::new(), b'(', 0);
    iter::from_fn(move || {
        while let Some(&byte) = code.get(at) {
            let (start, depth, rest) = (at, open.len(), &code[at + 1..]);
            let in_template = open.last() == Some(&b'`');
            match byte {
                b'\\' => at += 1,
                b'`' if in_template => _ = open.pop(),
                b'{' if in_template && last == b'$' => open.push(byte),
                _ if in_template => {}
                b'(' | b'[' | b'{' | b'`' => open.push(byte),
                b')' | b']' | b'}' => _ = open.pop(),
                b'/' if rest.starts_with(b"/") => at += length_to(rest, b"\n"),
                b'/' if rest.starts_with(b"*") => at += length_to(rest, b"*/"),
                b'/' if b"(,=:[!&|?{;>".contains(&last) => at += quoted_length(rest, byte),
                b'"' | b'\'' => at += quoted_length(rest, byte),
                _ => {}
            }
            if !byte.is_ascii_whitespace() {
                last = byte;
            }
            at += 1;
            if open.len() != depth {
                return Some((start, open.len()));
            }
        }
        None
    })
}

/// The parenthesis at which the parser would have read too much twice.
///
/// It reads `(a = …)` as the parameters of an arrow function, and again when no `=>` follows, and keeps both
/// in memory. Since [`of`] can mistake a regular expression, every parenthesis is counted in a second scan.
pub(super) fn too_often_reparsed(code: &[u8]) -> Option<usize> {
    let scan = |places: &mut dyn Iterator<Item = usize>| {
        let (mut open, mut ambiguous, mut last) = (Vec::new(), 0_usize, 0);
        let mut left = MAX_REPARSED.0 * code.len() + MAX_REPARSED.1;
        for at in places {
            let Some(rest) = left.checked_sub(ambiguous * (at - last)) else { return Some(last) };
            (left, last) = (rest, at);
            match code.get(at) {
                Some(b'(') => {
                    let is_ambiguous = may_open_parameters(&code[..at], &code[at + 1..]);
                    ambiguous += usize::from(is_ambiguous);
                    open.push(is_ambiguous);
                }
                Some(b')') => ambiguous -= usize::from(open.pop().unwrap_or(false)),
                _ => {}
            }
        }
        None
    };
    let mut every = (0..code.len()).filter(|&at| b"()".contains(&code[at]));
    scan(&mut of(code).map(|(at, _)| at).chain([code.len()])).or_else(|| scan(&mut every))
}

fn may_open_parameters(before: &[u8], inside: &[u8]) -> bool {
    const KEYWORDS: [&[u8]; 5] = [b"async", b"await", b"return", b"void", b"yield"];
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    let before = before.trim_ascii_end();
    let callee = before.rsplit(|byte| !is_in_name(byte)).next().unwrap_or_default();
    let is_call = matches!(before.last(), Some(b')' | b']'))
        || !callee.is_empty() && !KEYWORDS.contains(&callee);
    let inside = inside.trim_ascii_start();
    let (name, rest) = inside.split_at(inside.iter().take_while(|byte| is_in_name(byte)).count());
    !is_call
        && match rest.trim_ascii_start() {
            [b'[' | b'{', ..] => name.is_empty(),
            [b'=', b'=' | b'>', ..] => false,
            [b'=' | b',', ..] | [b'/', b'/' | b'*', ..] => true,
            _ => false,
        }
}

fn length_to(text: &[u8], end: &[u8]) -> usize {
    text.windows(end.len()).position(|next| next == end).map_or(text.len(), |at| at + end.len())
}

fn quoted_length(text: &[u8], quote: u8) -> usize {
    let mut at = 0;
    while text.get(at).is_some_and(|&byte| byte != quote && byte != b'\n') {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}
