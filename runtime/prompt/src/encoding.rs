//! Turns bytes into text, for every file and reply that preflow reads.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// What bytes with no byte order mark may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmarked {
    /// UTF-8, even with NUL bytes in it: for a program's output, and for a file that may be binary.
    Utf8,
    /// UTF-16 too: for a file that a person saved, in which a NUL would be an error.
    Utf8OrUtf16,
}

/// What [`decode_text`] read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    /// The text without its byte order mark, and with U+FFFD for whatever is malformed.
    pub text: Cow<'a, str>,
    /// Whether it was read as UTF-16, and not as UTF-8.
    pub is_utf16: bool,
    /// The first error, if there was one.
    pub malformed: Option<Malformed>,
}

/// Why bytes are not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    /// They are not UTF-8.
    Utf8 {
        /// The offset of the first invalid byte. A byte order mark counts.
        at: usize,
    },
    /// They are UTF-16, with an unpaired surrogate or an odd length.
    Utf16,
}

/// Reads `bytes` as UTF-8 or UTF-16, whichever their byte order mark says. Line ends and NULs are kept.
pub fn decode_text(bytes: &[u8], unmarked: Unmarked) -> Decoded<'_> {
    let default = match unmarked {
        Unmarked::Utf8 => UTF_8,
        Unmarked::Utf8OrUtf16 => unmarked_utf16(bytes).unwrap_or(UTF_8),
    };
    let (text, encoding, has_errors) = default.decode(bytes);
    let is_utf16 = encoding != UTF_8;
    let malformed = has_errors.then(|| {
        if is_utf16 {
            Malformed::Utf16
        } else {
            Malformed::Utf8 { at: Encoding::utf8_valid_up_to(bytes) }
        }
    });
    Decoded { text, is_utf16, malformed }
}

/// The text of a [`File`](crate::File), which is kept byte for byte, without its byte order mark.
pub fn strip_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// UTF-16 shows by its ASCII characters, whose high byte is zero: they are frequent, or one comes first.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = &bytes[..bytes.len().min(256)];
    let zeros = |at: usize| head.chunks_exact(2).filter(|pair| pair[at] == 0).count();
    let is_high = |at: usize| zeros(at) > 4 * zeros(1 - at) && zeros(at) * 16 >= head.len();
    match head {
        _ if is_high(1) => Some(UTF_16LE),
        _ if is_high(0) => Some(UTF_16BE),
        [1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}
