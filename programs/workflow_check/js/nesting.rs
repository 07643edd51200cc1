//! Keeps deep nesting from overflowing the stack: oxc recurses, and has no limit of its own.
//!
//! A quick scan refuses absurd brackets. That scan has to guess where regular expressions are, and
//! code can nest without brackets, so safety rests on a second measure: the stack is sized for
//! every byte that could open a level, wherever that byte stands.

use std::{io, panic, thread};

use oxc_span::Span;

use super::{SyntaxError, brackets};

const MAX_BRACKETS: usize = 256;
const MAX_OPENERS: usize = 1 << 19;
/// Up to this length, every byte of a script is taken to open a level.
const MAX_UNCOUNTED: usize = 4096;
/// Address space that is reserved, and used only as deep as the code really nests.
const STACK_PER_OPENER: usize = if cfg!(debug_assertions) { 8 << 10 } else { 4 << 10 };
const STACK_FOR_ANALYSIS: usize = 64 << 20;

/// Runs `work` on a stack that is deep enough to parse and follow any of `scripts`.
pub(crate) fn with_stack_for<'a, T: Send>(
    scripts: impl Iterator<Item = &'a str>,
    work: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    let bound = |code: &str| if code.len() <= MAX_UNCOUNTED { code.len() } else { openers(code) };
    let most = scripts.map(bound).filter(|&count| count <= MAX_OPENERS).max().unwrap_or(0);
    let stack = most.saturating_mul(STACK_PER_OPENER).saturating_add(STACK_FOR_ANALYSIS);
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(stack).spawn_scoped(scope, work)?;
        Ok(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

pub(super) fn check(code: &str) -> Result<(), SyntaxError> {
    if code.len() <= MAX_OPENERS && brackets::are_few(code.as_bytes(), MAX_BRACKETS) {
        return Ok(());
    }
    let too_deep = brackets::of(code.as_bytes()).find(|&(_, depth)| depth > MAX_BRACKETS);
    let (at, message) = if let Some((at, _)) = too_deep {
        (at, format!("brackets are nested over {MAX_BRACKETS} levels deep"))
    } else if code.len() > MAX_OPENERS && openers(code) > MAX_OPENERS {
        (0, format!("the code has over {MAX_OPENERS} brackets and operators"))
    } else if let Some(at) = brackets::too_often_reparsed(code.as_bytes()) {
        (at, "too much code is nested in parentheses that begin like an arrow function".to_owned())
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
