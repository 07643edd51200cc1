//! Makes the threads and processes that change a folder's files take turns, and leaves nothing in the folder.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A holder needs milliseconds, unless it has been stopped.
const TIMEOUT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(2);

/// Some network file systems have no locks, or only between processes.
static THREADS: Mutex<()> = Mutex::new(());

/// The operating system's lock on a folder, which goes with its holder however that ends.
///
/// A lock on a file would not do: a change replaces the file, and a new one has nothing to lock.
#[derive(Debug)]
pub struct FolderLock {
    file: File,
    _threads: MutexGuard<'static, ()>,
}

impl FolderLock {
    /// Blocks until the folder, whose links must be resolved, is free.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let (file, began) = (open(folder)?, Instant::now());
        // Any other error says that this file system has no locks.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if began.elapsed() > TIMEOUT {
                let cause = format!("another process has kept its folder locked for {TIMEOUT:?}");
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            std::thread::sleep(PAUSE);
        }
        Ok(Self { file, _threads: THREADS.lock().unwrap_or_else(PoisonError::into_inner) })
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started shares the handle.
        let _ = self.file.unlock();
    }
}

#[cfg(unix)]
fn open(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows locks only files, so one file among the user's temporary ones stands for every folder.
#[cfg(not(unix))]
fn open(_: &Path) -> io::Result<File> {
    super::files::private_file().open(std::env::temp_dir().join("preflow-edits.lock"))
}
