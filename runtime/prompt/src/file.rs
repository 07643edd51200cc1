//! Which files are prompts, and which sizes and encodings they may have.

use std::borrow::Cow;

use crate::encoding::{Decoded, Malformed, Unmarked, decode_text};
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
    if let [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] = bytes[..] {
        return Err(refuse("in UTF-32"));
    }
    let Decoded { text, is_utf16, malformed } = decode_text(&bytes, Unmarked::Utf8OrUtf16);
    match malformed {
        Some(Malformed::Utf16) => Err(refuse("in UTF-16, and damaged")),
        _ if text.contains('\0') => Err(refuse("binary: it holds NUL bytes")),
        _ if is_utf16 => Ok(text.into_owned()),
        // With its byte order mark, which `prompts show --raw` prints.
        _ => String::from_utf8(bytes).map_err(|error| not_utf8(path, &error)),
    }
}

pub(crate) fn too_large(path: &str) -> Diagnostic {
    Diagnostic::new(Code::Limit, "the file is over the limit of 1 MiB a prompt")
        .in_file(path)
        .with_help("pass long material as an input, or let the agent read it from a file")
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
