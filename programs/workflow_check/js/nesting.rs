//! Keeps deep nesting from overflowing the stack: oxc recurses, and has no limit of its own.
//!
//! A quick scan refuses absurd brackets. That scan has to guess where regular expressions are, and
//! code can nest without brackets, so safety rests on a second measure: the stack is sized for
//! every byte that could open a level, wherever that byte stands.

use std::{io, panic, thread};

use oxc_span::Span;

use super::SyntaxError;

const MAX_BRACKETS: usize = 256;
const MAX_OPENERS: usize = 1 << 19;
/// Address space that is reserved, and used only as deep as the code really nests.
const STACK_PER_OPENER: usize = if cfg!(debug_assertions) { 8 << 10 } else { 4 << 10 };
const STACK_FOR_ANALYSIS: usize = 64 << 20;

/// Runs `work` on a stack that is deep enough to parse and follow any of `scripts`.
pub(crate) fn with_stack_for<'a, T: Send>(
    scripts: impl Iterator<Item = &'a str>,
    work: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    let most = scripts.map(openers).filter(|&count| count <= MAX_OPENERS).max().unwrap_or(0);
    let stack = most.saturating_mul(STACK_PER_OPENER).saturating_add(STACK_FOR_ANALYSIS);
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(stack).spawn_scoped(scope, work)?;
        Ok(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

pub(super) fn check(code: &str) -> Result<(), SyntaxError> {
    let (at, message) = if let Some(at) = too_deep(code.as_bytes()) {
        (at, format!("brackets are nested over {MAX_BRACKETS} levels deep"))
    } else if code.len() > MAX_OPENERS && openers(code) > MAX_OPENERS {
        (0, format!("the code has over {MAX_OPENERS} brackets and operators"))
    } else {
        return Ok(());
    };
    Err(SyntaxError { message, span: Span::sized(at as u32, 1) })
}

/// An upper bound on how deep the parser can recurse.
fn openers(code: &str) -> usize {
    let bytes = code.as_bytes();
    let opens = |at: usize| match bytes[at] {
        b'(' | b'[' | b'{' | b'!' | b'~' | b'=' | b'?' | b':' | b'*' | b'@' | b'%' => true,
        // After a word this is infix, or follows a keyword that is counted itself.
        b'+' | b'-' => at == 0 || !bytes[at - 1].is_ascii_alphanumeric(),
        // A keyword can be spelled with escapes.
        b'\\' => bytes.get(at + 1) == Some(&b'u'),
        b'a' => bytes[at..].starts_with(b"await"),
        b'd' => bytes[at..].starts_with(b"do") || bytes[at..].starts_with(b"delete"),
        b'e' => bytes[at..].starts_with(b"ex"),
        b'n' => bytes[at..].starts_with(b"new"),
        b't' => bytes[at..].starts_with(b"typeof"),
        b'v' => bytes[at..].starts_with(b"void"),
        b'y' => bytes[at..].starts_with(b"yield"),
        b'#' | b'<' => true,
        _ => false,
    };
    (0..bytes.len()).filter(|&at| opens(at)).count()
}

/// The first bracket that is nested too deep.
fn too_deep(code: &[u8]) -> Option<usize> {
    let mut open = Vec::new();
    let mut last = b'(';
    let mut at = 0;
    while let Some(&byte) = code.get(at) {
        let rest = &code[at + 1..];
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
        if open.len() > MAX_BRACKETS {
            return Some(at);
        }
        if !byte.is_ascii_whitespace() {
            last = byte;
        }
        at += 1;
    }
    None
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
