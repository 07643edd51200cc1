//! Which files are prompts, and how their bytes become text.

use std::borrow::Cow;

use crate::{Code, Diagnostic};

/// The size of the largest prompt file.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A prompt, frame or partial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path under `agent/`, without `.md`: `draft`, `frame/report`, `partials/tone`.
    pub name: String,
    /// Where it is, as diagnostics show it.
    pub path: String,
    /// All of it, frontmatter included.
    pub text: Cow<'static, str>,
}

impl File {
    /// The one spelling of a prompt's name: `wire_ci` and `wire-ci` are the same prompt.
    pub fn canonical_name(name: &str) -> String {
        name.replace('_', "-")
    }
}

/// Whether a file in a prompt folder is no prompt: a README, an editor's backup, a dot file, or not Markdown.
pub fn is_ignored(file_name: &str) -> bool {
    let Some(stem) = file_name.strip_suffix(".md") else { return true };
    // `readme.md` could be the prompt of a task of that name.
    matches!(stem, "README" | "Readme")
        || stem.starts_with("README.")
        || file_name.starts_with(['.', '#', '~'])
        || [".bak", ".orig", "~"].iter().any(|mark| stem.ends_with(mark))
}

/// The text of a prompt file. UTF-8 is kept byte for byte, and UTF-16 is converted.
///
/// # Errors
///
/// If the file is over [`MAX_FILE_BYTES`], or in another encoding, which the error names.
pub fn decode(path: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large(path));
    }
    let refuse = |what: &str| {
        Diagnostic::new(Code::Encoding, format!("the file is {what}"))
            .in_file(path)
            .with_help("save it as UTF-8")
    };
    let text = match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err(refuse("in UTF-32")),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        all if is_bare_utf16(all, 1) => utf16(all, u16::from_le_bytes),
        all if is_bare_utf16(all, 0) => utf16(all, u16::from_be_bytes),
        all if all.contains(&0) => return Err(refuse("binary: it holds NUL bytes")),
        _ => return String::from_utf8(bytes).map_err(|error| not_utf8(path, &error)),
    };
    match text {
        Some(text) if text.contains('\0') => Err(refuse("binary: it holds NUL bytes")),
        Some(text) => Ok(text),
        None => Err(refuse("in UTF-16, and damaged")),
    }
}

pub(crate) fn too_large(path: &str) -> Diagnostic {
    Diagnostic::new(Code::Limit, "the file is over the limit of 1 MiB a prompt")
        .in_file(path)
        .with_help("pass long material as an input, or let the agent read it from a file")
}

/// UTF-16 with no byte order mark shows by its spaces and line ends, whose byte at `high` is zero.
fn is_bare_utf16(bytes: &[u8], high: usize) -> bool {
    let head = &bytes[..bytes.len().min(256)];
    if !head.contains(&0) {
        return false;
    }
    let zeros = |at: usize| head.chunks_exact(2).filter(|pair| pair[at] == 0).count();
    zeros(high) > 4 * zeros(1 - high) && zeros(high) * 16 >= head.len()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

fn not_utf8(path: &str, error: &std::string::FromUtf8Error) -> Diagnostic {
    let at = error.utf8_error().valid_up_to();
    Diagnostic::new(
        Code::Encoding,
        "the file is not UTF-8; it looks like Latin-1 (Windows-1252) or another legacy encoding",
    )
    .at(path, &String::from_utf8_lossy(error.as_bytes()), at..at + '\u{fffd}'.len_utf8())
    .with_label(format!("the byte 0x{:02X}", error.as_bytes()[at]))
    .with_help("save it as UTF-8")
}
