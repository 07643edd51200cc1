//! Reads a text file the same however an editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use preflow_prompt::{Decoded, Malformed, Unmarked, decode_text};

use crate::failure::Failure;

const MAX_BYTES: u64 = 16 << 20;

/// The text of a file, or of stdin for `-`, with no byte order mark and `\n` for each line end.
pub(crate) fn read_text(path: &Path) -> Result<String, Failure> {
    let error = |why: String| Failure::usage(format!("cannot read {}: {why}", path.display()));
    let bytes = read_bytes(path).map_err(|why| match why.kind() {
        io::ErrorKind::NotFound => error("there is no such file".into()),
        io::ErrorKind::IsADirectory => error("it is a folder".into()),
        _ => error(why.to_string()),
    })?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(error(format!("it is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    decode(&bytes).map_err(error)
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let Decoded { text, malformed, .. } = decode_text(bytes, Unmarked::Utf8OrUtf16);
    match malformed {
        None if text.contains('\0') => Err("it is binary or UTF-32; save it as UTF-8".into()),
        None if text.contains('\n') => Ok(text.replace("\r\n", "\n")),
        None => Ok(text.replace('\r', "\n")),
        Some(Malformed::Utf8 { at }) => {
            let line = bytes[..at].split(|&byte| byte == b'\n').count();
            Err(format!(
                "line {line} is not UTF-8, and may be Latin-1 (Windows-1252); save it as UTF-8"
            ))
        }
        Some(Malformed::Utf16) => Err("it is damaged UTF-16; save it as UTF-8".into()),
    }
}
