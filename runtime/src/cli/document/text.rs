//! Reads a text file the same however an editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::cli::Failure;

const LIMIT: u64 = 16 << 20;

/// The text of a file, or of stdin for `-`, with no byte order mark and `\n` for each line end.
pub(in crate::cli) fn read_text(path: &Path) -> Result<String, Failure> {
    let refuse = |why: String| Failure::usage(format!("cannot read {}: {why}", path.display()));
    let bytes = read_bytes(path).map_err(|why| match why.kind() {
        io::ErrorKind::NotFound => refuse("there is no such file".into()),
        io::ErrorKind::IsADirectory => refuse("it is a folder".into()),
        _ => refuse(why.to_string()),
    })?;
    if bytes.len() as u64 > LIMIT {
        return Err(refuse(format!("it is over the limit of {} MiB", LIMIT >> 20)));
    }
    decode(&bytes).map_err(refuse)
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(LIMIT + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let bytes = &bytes[mark..];
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) if text.contains('\0') => Err("it is binary or UTF-32; save it as UTF-8".into()),
        Some(text) if text.contains('\n') => Ok(text.replace("\r\n", "\n")),
        Some(text) => Ok(text.replace('\r', "\n")),
        None if encoding == UTF_8 => {
            let line =
                bytes[..Encoding::utf8_valid_up_to(bytes)].split(|&byte| byte == b'\n').count();
            Err(format!(
                "line {line} is not UTF-8, and may be Latin-1 (Windows-1252); save it as UTF-8"
            ))
        }
        None => Err("it is damaged UTF-16; save it as UTF-8".into()),
    }
}
