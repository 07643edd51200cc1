//! Files that only their owner can read, and what tells one file from another.

use std::ffi::OsString;
use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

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

/// The last name of a path as its folder lists it, if the file exists and may go by other names. macOS and
/// Windows ignore case, and Windows has short names such as `GIT~1`. The path must hold no link.
pub(crate) fn listed_name(path: &Path) -> io::Result<Option<OsString>> {
    if cfg!(target_os = "linux") {
        return Ok(None);
    }
    // `a.lock::$DATA` is the file `a.lock`, and would pass a rule that names it.
    if cfg!(windows) && path.file_name().is_some_and(|it| it.as_encoded_bytes().contains(&b':')) {
        return Err(io::Error::other("a file's name cannot hold `:`"));
    }
    Ok(dunce::canonicalize(path).ok().and_then(|real| real.file_name().map(Into::into)))
}

/// What the names of one file have in common: its device and its number there.
pub type FileId = (u64, u64);

/// Whether the path still leads to this open file.
#[cfg(feature = "sqlite")]
pub(crate) fn is_at(file: &std::fs::File, path: &Path) -> io::Result<bool> {
    let held = identity::of_open(file)?.id;
    Ok(identity::of(path).is_ok_and(|there| there.id == held))
}

/// Identifies a file that has more than one name.
pub fn hard_link_id(path: &Path) -> Option<FileId> {
    let file = path.is_file().then(|| identity::of(path))?.ok()?;
    (file.names > 1).then_some(file.id)
}

struct Identity {
    id: FileId,
    names: u64,
}

#[cfg(unix)]
mod identity {
    use std::fs::Metadata;
    use std::os::unix::fs::MetadataExt;

    use super::{Identity, Path, io};

    pub(super) fn of(path: &Path) -> io::Result<Identity> {
        path.metadata().map(from_metadata)
    }

    #[cfg(feature = "sqlite")]
    pub(super) fn of_open(file: &std::fs::File) -> io::Result<Identity> {
        file.metadata().map(from_metadata)
    }

    fn from_metadata(file: Metadata) -> Identity {
        Identity { id: (file.dev(), file.ino()), names: file.nlink() }
    }
}

#[cfg(windows)]
mod identity {
    use std::fs::File;

    use super::{Identity, Path, io};

    pub(super) fn of(path: &Path) -> io::Result<Identity> {
        of_open(&File::open(path)?)
    }

    pub(super) fn of_open(file: &File) -> io::Result<Identity> {
        let file = winapi_util::file::information(file)?;
        let id = (file.volume_serial_number(), file.file_index());
        Ok(Identity { id, names: file.number_of_links() })
    }
}
