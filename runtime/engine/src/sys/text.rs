//! Reads a text file the same however an editor saved it, and names what pasting leaves in one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use preflow_core::types::Error;
use preflow_prompt::{Decoded, Malformed, Unmarked, decode_text};

const MAX_BYTES: usize = 16 << 20;

/// The text of a file, or of stdin for `-`, with no byte order mark and `\n` for each line end.
pub fn read_text(path: &Path) -> Result<String, Error> {
    decode(&read_bytes(path, MAX_BYTES)?).map_err(|why| unreadable(path, &why))
}

/// The bytes of a file, or of stdin for `-`.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let why = match read() {
        Ok(bytes) if bytes.len() <= limit => return Ok(bytes),
        Ok(_) => format!("it is over the limit of {} MiB", limit >> 20),
        Err(why) if why.kind() == io::ErrorKind::NotFound => "there is no such file".into(),
        Err(_) if path.is_dir() => "it is a folder".into(),
        Err(why) => why.to_string(),
    };
    Err(unreadable(path, &why))
}

fn unreadable(path: &Path, why: &str) -> Error {
    Error::Invalid(format!("cannot read {}: {why}", path.display()))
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

/// The likely cause of a parser's error on this line, if a chat, a web page or another language has left one.
pub fn pasted_cause(line: &str, is_json: bool) -> Option<&'static str> {
    let line = line.trim_ascii();
    let holds = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    Some(if line.starts_with("```") {
        "this line is a Markdown fence; delete it and its partner"
    } else if line.contains('\u{a0}') {
        "this line holds a no-break space (U+00A0); replace it with a plain one"
    } else if line.contains(['“', '”']) {
        "this line holds curly quotes; only straight ones enclose a text"
    } else if is_json && (line.starts_with(['#', '/']) || holds(&[" //", " /*"])) {
        "JSON has no comments; delete this one, or use TOML or YAML"
    } else if is_json && holds(&["NaN", "Infinity"]) {
        "JSON has no NaN or Infinity; write a number or null"
    } else {
        return None;
    })
}
