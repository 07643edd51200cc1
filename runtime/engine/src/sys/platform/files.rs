//! Files that only their owner can read, and telling an open file from one that has taken its place.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

/// Whether [`is_at`] can tell. Where it cannot, a file that others may have opened must not be removed.
#[cfg(feature = "sqlite")]
pub(crate) const NOTICES_REPLACEMENT: bool = cfg!(unix);

/// Opens a file, which is made for its owner alone if it is missing.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false);
    options
}

/// Makes a folder, and any above it, that only its owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes a symbolic link at `link`, where any user may.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(not(unix))]
    Err(io::Error::other(format!(
        "cannot link {} to {} on this system",
        link.display(),
        target.display()
    )))
}

/// Whether the path still leads to this open file.
#[cfg(all(feature = "sqlite", unix))]
pub(crate) fn is_at(file: &std::fs::File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let held = file.metadata()?.ino();
    Ok(path.metadata().is_ok_and(|there| there.ino() == held))
}

#[cfg(all(feature = "sqlite", not(unix)))]
pub(crate) fn is_at(_: &std::fs::File, _: &Path) -> io::Result<bool> {
    Ok(true)
}

/// What the names of one file have in common: its device and its inode.
pub type FileId = (u64, u64);

/// Identifies a file that has more than one name.
#[cfg(unix)]
pub fn hard_link_id(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    let file = path.metadata().ok().filter(|file| file.is_file() && file.nlink() > 1)?;
    Some((file.dev(), file.ino()))
}

/// Identifies no file: the standard library cannot tell hard links here.
#[cfg(not(unix))]
pub fn hard_link_id(_: &Path) -> Option<FileId> {
    None
}
