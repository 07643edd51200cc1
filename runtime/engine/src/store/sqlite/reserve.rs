//! A file beside the store that only takes up room, so that a prune has some on a full disk. No run depends
//! on it, so a failure here is no error.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::database::beside;
use crate::sys::platform::files::private_file;

const SUFFIX: &str = "-reserve";
const MIN_BYTES: u64 = 256 << 10;
const MAX_BYTES: u64 = 8 << 20;

/// Grows the reserve to about a quarter of the store.
pub(super) fn top_up(store: &Path) {
    let size = |suffix| beside(store, suffix).metadata().map_or(0, |file| file.len());
    let wanted = (size("") / 4).next_power_of_two().clamp(MIN_BYTES, MAX_BYTES);
    let held = size(SUFFIX);
    if held < wanted
        && let Ok(mut file) = private_file().open(beside(store, SUFFIX))
    {
        // Written, since a file that is only given a length takes no room.
        let mut zeros = io::repeat(0).take(wanted - held);
        if file.seek(SeekFrom::Start(held)).and_then(|_| io::copy(&mut zeros, &mut file)).is_err() {
            let _ = file.set_len(held);
        }
    }
}

/// Gives its room up, until a run next writes.
pub(super) fn release(store: &Path) {
    let _ = fs::remove_file(beside(store, SUFFIX));
}
