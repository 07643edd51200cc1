//! A file beside the store that only takes up room, so that a prune has some on a full disk. No run depends
//! on it, so a failure here is no error.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::database::beside;
use crate::sys::platform::files::private_file;

const SUFFIX: &str = "-reserve";

/// Its size is a multiple of this, so that it seldom changes.
const STEP_BYTES: u64 = 256 << 10;

/// It grows past this only for as long as the writes are large.
const KEPT_BYTES: u64 = 8 << 20;

/// Makes the reserve as large as the log will be with so many more bytes of text. A prune begins by moving the
/// log into the file, and then works in the log's room.
pub(super) fn adjust(store: &Path, text_bytes: usize) {
    let size = |suffix| beside(store, suffix).metadata().map_or(0, |file| file.len());
    let wanted = (size("-wal") + 2 * text_bytes as u64 + 1).next_multiple_of(STEP_BYTES);
    let held = size(SUFFIX);
    let open = || private_file().open(beside(store, SUFFIX));
    let _ = if held < wanted {
        // Written, since a file that is only given a length takes no room.
        open().and_then(|mut file| {
            file.seek(SeekFrom::Start(held))?;
            io::copy(&mut io::repeat(0).take(wanted - held), &mut file).map(drop)
        })
    } else if held > KEPT_BYTES.max(2 * wanted) {
        open().and_then(|file| file.set_len(KEPT_BYTES.max(wanted)))
    } else {
        Ok(())
    };
}

/// Gives its room up, until a run next writes.
pub(super) fn release(store: &Path) {
    let _ = fs::remove_file(beside(store, SUFFIX));
}
