//! Reads a text file as people really save it: with a byte order mark, as UTF-16, with CRLF.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

/// The largest file that is read. The Xcode project of a big app comes nearest.
const MAX_BYTES: u64 = 16 << 20;

/// The text of the file at `path`, with `\n` for every line end.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    read_up_to(path, MAX_BYTES)
}

/// The same, for a file of at most `limit` bytes.
pub(crate) fn read_up_to(path: &Path, limit: u64) -> io::Result<String> {
    let bytes = first_bytes(path, limit + 1)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(decode(&bytes))
}

/// The text in the first `limit` bytes of the file at `path`.
pub(crate) fn read_start(path: &Path, limit: u64) -> io::Result<String> {
    first_bytes(path, limit).map(|bytes| decode(&bytes))
}

fn first_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a named pipe would wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> String {
    // Half a code unit at the end, as `echo >>` leaves there, is no part of the text.
    let excess = if is_utf16(bytes) { bytes.len() % 2 } else { 0 };
    let (text, ..) = UTF_8.decode(&bytes[..bytes.len() - excess]);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// Whether `bytes` start with the byte order mark of UTF-16.
pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}
