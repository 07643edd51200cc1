//! Who owns a run: whoever holds the operating system's lock on a file named after it. The lock goes
//! with its owner, however that ends, so nothing stale is ever left to break.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use preflow_core::types::{Error, RunId, error};

use super::database::beside;
use super::error::StoreError;
use crate::sys::platform::files::{create_private_folder, is_at, private_file};

/// One who only asks whether a run is owned holds its lock for an instant, so a refusal is tried again.
const MAX_TRIES: u32 = 25;
const PAUSE: Duration = Duration::from_millis(4);

/// Ownership of one run. Two of them conflict even within a process.
#[derive(Debug)]
pub(super) struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    pub(super) fn take(store: &Path, run: &RunId) -> Result<Self, Error> {
        for tries_left in (0..MAX_TRIES).rev() {
            match Self::try_take(path(store, run)) {
                Ok(Some(lock)) => return Ok(lock),
                Ok(None) => std::thread::sleep(PAUSE),
                // That is what Windows may say of a file that its last owner is removing.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied && tries_left > 0 => {
                    std::thread::sleep(PAUSE);
                }
                Err(error) => return Err(StoreError::from(error).at(store)),
            }
        }
        Err(error::in_use(run))
    }

    fn try_take(path: PathBuf) -> io::Result<Option<Self>> {
        path.parent().map_or(Ok(()), create_private_folder)?;
        let file = private_file().open(&path)?;
        match file.try_lock() {
            // The owner before may have removed the file between our opening and locking it.
            Ok(()) => Ok(is_at(&file, &path)?.then(|| Self { file, path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(super) fn is_held(store: &Path, run: &RunId) -> bool {
        let held = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        File::open(path(store, run)).is_ok_and(held)
    }

    /// Removes the file that a dead owner left.
    pub(super) fn tidy(store: &Path, run: &RunId) {
        let path = path(store, run);
        if path.exists() {
            drop(Self::try_take(path));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays behind does no harm.
        let _ = fs::remove_file(&self.path);
        // Closing is not enough while a child that is being started shares the handle.
        let _ = self.file.unlock();
    }
}

fn path(store: &Path, run: &RunId) -> PathBuf {
    beside(store, "-locks").join(run.as_str())
}
