//! An enclosure's own files on the host: its temporary folder, and what it writes in place of the real files.

use std::fs::{self, DirBuilder, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use crate::sys::platform::files::create_private_folder;

/// A private folder, which is removed when this is dropped.
#[derive(Debug)]
pub(super) struct Scratch {
    /// Holds those of all the user's enclosures, so that one mount hides them from each.
    shared: PathBuf,
    own: PathBuf,
    entries: usize,
}

impl Scratch {
    pub(super) fn new() -> io::Result<Self> {
        let user = geteuid().as_raw();
        let shared =
            dunce::canonicalize(std::env::temp_dir())?.join(format!("preflow-sandbox-{user}"));
        create_private_folder(&shared)?;
        let found = shared.symlink_metadata()?;
        if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!(
                "{} is not a private folder of yours; remove it, or set TMPDIR",
                shared.display()
            )));
        }
        let own = shared.join(format!("{:016x}", RandomState::new().hash_one(std::process::id())));
        DirBuilder::new().mode(0o700).create(&own)?;
        Ok(Self { shared, own, entries: 0 })
    }

    pub(super) fn shared(&self) -> &Path {
        &self.shared
    }

    /// A new, empty folder.
    pub(super) fn folder(&mut self) -> io::Result<PathBuf> {
        let path = self.next_path();
        fs::create_dir(&path)?;
        Ok(path)
    }

    /// A new copy of a file or a folder.
    pub(super) fn copy_of(&mut self, original: &Path) -> io::Result<PathBuf> {
        let copy = self.next_path();
        let mut pending = vec![(original.to_owned(), copy.clone())];
        while let Some((from, to)) = pending.pop() {
            match copy_entry(&from, &to) {
                Ok(inside) => pending.extend(inside.into_iter().filter(|it| it.0 != self.shared)),
                // The original is in use, and its user may not be able to read all of it.
                Err(error) if is_out_of_reach(&error) && to != copy => {}
                Err(error) => return Err(error),
            }
        }
        Ok(copy)
    }

    fn next_path(&mut self) -> PathBuf {
        self.entries += 1;
        self.own.join(self.entries.to_string())
    }
}

fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
}

/// Copies a file or a link, or makes a folder and returns what is to be copied into it.
fn copy_entry(from: &Path, to: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
    let found = from.symlink_metadata()?;
    if found.is_dir() {
        fs::create_dir(to)?;
        let pair = |entry: fs::DirEntry| (entry.path(), to.join(entry.file_name()));
        return fs::read_dir(from)?.map(|entry| entry.map(pair)).collect();
    } else if found.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else if found.is_file() {
        fs::copy(from, to)?;
        // Build tools tell by the time what is up to date.
        File::open(to)?.set_modified(found.modified()?)?;
    }
    Ok(Vec::new())
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // An overlay leaves a folder that even its owner cannot read, and so do some tools.
        let removed = fs::remove_dir_all(&self.own).or_else(|_| {
            unlock_folders(&self.own);
            fs::remove_dir_all(&self.own)
        });
        if let Err(error) = removed {
            tracing::warn!("cannot remove {}: {error}", self.own.display());
        }
    }
}

fn unlock_folders(root: &Path) {
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
        pending.extend(folders.map(|entry| entry.path()));
    }
}
