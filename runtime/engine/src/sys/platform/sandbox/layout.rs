//! Turns the rules into mounts. The host is read-only, and the places where daemons listen are hidden.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use super::bubblewrap::Bubblewrap;
use super::placeholder::{Placeholder, is_placeholder};
use super::scratch::Scratch;
use super::{Access, Mount, Mounts, Rules};
use crate::sys::links::{self, Resolved};
use crate::sys::platform::files::create_private_folder;

const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
const RUNTIME: [&str; 2] = ["/run", "/var/run"];

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) access: Access,
    /// The real paths of the rules' `writable`, where the writes are kept.
    granted: Vec<PathBuf>,
    placeholders: Vec<Placeholder>,
    scratch: Scratch,
}

impl Layout {
    pub(super) fn new(rules: &Rules, bubblewrap: &Bubblewrap) -> io::Result<Self> {
        let resolved = |paths: &[PathBuf]| -> io::Result<Vec<Resolved>> {
            let each = paths.iter().map(|path| links::resolve(path).map_err(at(path)));
            let mut all = each.collect::<io::Result<Vec<_>>>()?;
            all.sort_by(|a, b| a.real.cmp(&b.real));
            Ok(all)
        };
        let (writable, copied) = (resolved(&rules.writable)?, resolved(&rules.copied)?);
        let protected = resolved(&rules.protected)?;
        let mut layout = Self {
            access: Access {
                mounts: Mounts::from([("/".into(), Mount::ReadOnly)]),
                dir: rules.dir.clone(),
                protected: protected.iter().map(|it| it.real.clone()).collect(),
            },
            granted: Vec::new(),
            placeholders: Vec::new(),
            scratch: Scratch::new()?,
        };
        layout.hide_host(rules.nests)?;
        if let Some(dir) = &rules.dir {
            let mount = if rules.edits { Mount::Writable } else { Mount::ReadOnly };
            layout.access.mounts.insert(dir.clone(), mount);
        }
        for path in &writable {
            refuse_planted_links(path, rules, &writable)?;
            layout.grant(&path.real, rules, bubblewrap).map_err(at(&path.real))?;
        }
        for Resolved { real, .. } in &copied {
            if real.is_file() && !layout.access.can_write(real) && !layout.access.protects(real) {
                let copy = layout.scratch.copy_of(real).map_err(at(real))?;
                layout.access.mounts.insert(real.clone(), Mount::Copy(copy));
            }
        }
        if layout.access.can_write(Path::new("/")) {
            return Err(io::Error::other("the root folder cannot be made writable"));
        }
        protected.iter().try_for_each(|path| layout.protect(path))?;

        let needed = rules.needed.iter().map(PathBuf::as_path).chain(rules.dir.as_deref());
        let needed = needed.chain([Path::new("/etc/resolv.conf")]);
        let needed = Vec::from_iter(needed.filter_map(|path| links::resolve(path).ok()));
        needed.iter().for_each(|path| layout.reveal(&path.real));
        if !layout.is_hidden(layout.scratch.shared()) {
            layout.access.mounts.insert(layout.scratch.shared().to_owned(), Mount::Empty);
        }
        let in_run = fs::read_dir(RUNTIME[0]).into_iter().flatten().flatten().map(|it| it.path());
        let on_the_way = [needed, writable, copied].into_iter().flatten().flat_map(|it| it.links);
        in_run.chain(on_the_way).for_each(|link| layout.reveal_link(link));
        layout.pin_parents();
        Ok(layout)
    }

    fn hide_host(&mut self, nests: bool) -> io::Result<()> {
        let real = |place: &&str| dunce::canonicalize(place).ok();
        let own = self.scratch.folder()?;
        let temporary = TEMPORARY.iter().filter_map(real);
        self.access.mounts.extend(temporary.map(|place| (place, Mount::Temporary(own.clone()))));
        self.access
            .mounts
            .extend(RUNTIME.iter().filter_map(real).map(|place| (place, Mount::Empty)));
        self.access.mounts.insert("/dev".into(), Mount::Devices);
        // Root owns the kernel's settings, and needs no capability to change many of them. A nested sandbox
        // must write its user map, so for that they are covered one by one, which is slower.
        let is_root = geteuid().is_root();
        self.access
            .mounts
            .insert("/proc".into(), Mount::Processes { is_writable: !is_root || nests });
        if is_root && nests {
            for entry in fs::read_dir("/proc")?.flatten() {
                let is_process = entry.file_name().as_bytes().iter().all(u8::is_ascii_digit);
                let may_write =
                    |it: fs::Metadata| it.is_dir() || it.is_file() && it.mode() & 0o222 != 0;
                if !is_process && entry.metadata().is_ok_and(may_write) {
                    self.access.mounts.insert(entry.path(), Mount::ReadOnly);
                }
            }
        }
        Ok(())
    }

    fn grant(&mut self, path: &Path, rules: &Rules, bubblewrap: &Bubblewrap) -> io::Result<()> {
        let above = self.access.at(path);
        if self.access.dir.as_deref() == Some(path)
            || self.access.protects(path)
            || matches!(above, Mount::Copy(_) | Mount::Overlay { .. })
        {
            return Ok(());
        }
        let is_kept = !rules.discards_writes || matches!(above, Mount::Writable);
        if !path.try_exists()? {
            create_private_folder(path)?;
        }
        let mount = if path.parent().is_none() || is_kept {
            self.granted.push(path.to_owned());
            Mount::Writable
        } else if path.is_dir()
            && !self.scratch.shared().starts_with(path)
            && !has_mount_within(path)?
            && bubblewrap.has_overlays(&mut self.scratch)
        {
            Mount::Overlay { upper: self.scratch.folder()?, work: self.scratch.folder()? }
        } else if path.is_dir() || path.is_file() {
            Mount::Copy(self.scratch.copy_of(path)?)
        } else {
            // What is sent to a socket or a device cannot be taken back.
            return Ok(());
        };
        self.access.mounts.insert(path.to_owned(), mount);
        Ok(())
    }

    fn protect(&mut self, Resolved { real, links }: &Resolved) -> io::Result<()> {
        // Nothing can be mounted on a link, so only its folder can keep it from being replaced.
        for link in links {
            let Some(folder) = link.parent().filter(|_| self.keeps_writes(link)) else { continue };
            if self.access.mounts.contains_key(folder) {
                return Err(io::Error::other(format!(
                    "{} must stay read-only, but is a symbolic link that the task could replace; \
                     put what it leads to in its place",
                    link.display()
                )));
            }
            self.access.mounts.insert(folder.to_owned(), Mount::ReadOnly);
        }
        if !self.keeps_writes(real) || self.access.dir.as_ref() == Some(real) {
            return Ok(());
        }
        // The path itself, or else the first step towards it that cannot be taken.
        let is_folder = |path: &Path| path.is_dir() && !is_placeholder(path);
        let step =
            real.ancestors().find_map(|it| Some((it, it.parent().filter(|it| is_folder(it))?)));
        let Some((path, folder)) = step else { return Ok(()) };
        let read_only = match Placeholder::hold(path) {
            Ok(held) => {
                self.placeholders.extend(held);
                path
            }
            Err(error) if error.kind() == ErrorKind::ReadOnlyFilesystem => return Ok(()),
            // A command could give itself the permission that is lacking.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => folder,
            Err(error) => return Err(at(path)(error)),
        };
        self.access.mounts.insert(read_only.to_owned(), Mount::ReadOnly);
        Ok(())
    }

    /// Shows a file or a folder that is hidden. In a temporary folder it comes with the whole of its
    /// entry there, since a script needs its neighbours and a folder its repository.
    fn reveal(&mut self, path: &Path) {
        let is_temporary =
            |folder: &Path| matches!(self.access.mounts.get(folder), Some(Mount::Temporary(_)));
        let entry = path.ancestors().find(|it| it.parent().is_some_and(is_temporary));
        let shown = entry.unwrap_or(path);
        if (path.is_dir() || path.is_file())
            && self.is_hidden(shown)
            && !shown.starts_with(self.scratch.shared())
        {
            self.access.mounts.entry(shown.to_owned()).or_insert(Mount::ReadOnly);
        }
    }

    fn reveal_link(&mut self, link: PathBuf) {
        let is_lost = matches!(self.access.at(&link), Mount::Temporary(_) | Mount::Empty);
        if let Some(target) = fs::read_link(&link).ok().filter(|_| is_lost) {
            self.access.mounts.insert(link, Mount::Link(target));
        }
    }

    /// Renaming a folder would carry the mounts within it away, and free their paths. A mount cannot be renamed.
    fn pin_parents(&mut self) {
        let parents = self.access.mounts.keys().flat_map(|path| path.ancestors().skip(1));
        let movable =
            Vec::from_iter(parents.filter(|it| self.keeps_writes(it)).map(Path::to_owned));
        self.access.mounts.extend(movable.into_iter().map(|path| (path, Mount::Writable)));
    }

    /// The mounts as they must be now: the host and the earlier commands have gone on since they were planned.
    pub(super) fn for_next_command(&self) -> io::Result<Mounts> {
        let mut mounts = Mounts::new();
        for (path, mount) in &self.access.mounts {
            if matches!(mount, Mount::ReadOnly | Mount::Writable | Mount::Overlay { .. }) {
                match dunce::canonicalize(path) {
                    Ok(real) if real == *path => {}
                    Ok(_) => return Err(at(path)(io::Error::other("it has become a link"))),
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    Err(error) => return Err(at(path)(error)),
                }
            }
            mounts.insert(path.clone(), mount.clone());
        }
        // A read-only mount does not keep a command from connecting to a socket.
        for socket in listening_sockets()? {
            let is_granted = |it: &PathBuf| *it == socket || Some(&**it) == socket.parent();
            if matches!(self.access.at(&socket), Mount::ReadOnly | Mount::Writable)
                && !self.granted.iter().any(is_granted)
            {
                mounts.insert(socket, Mount::Masked);
            }
        }
        mounts.keys().try_for_each(|path| clear_way(&mounts, path).map_err(at(path)))?;
        Ok(mounts)
    }

    /// Where a command finds its own temporary folder, unless the rules have put other things in all its places.
    pub(super) fn temporary(&self) -> Option<&Path> {
        let mut mounts = self.access.mounts.iter();
        mounts.find(|(_, mount)| matches!(mount, Mount::Temporary(_))).map(|(path, _)| &**path)
    }

    fn keeps_writes(&self, path: &Path) -> bool {
        matches!(self.access.at(path), Mount::Writable)
    }

    fn is_hidden(&self, path: &Path) -> bool {
        matches!(self.access.at(path), Mount::Temporary(_) | Mount::Empty | Mount::Devices)
    }
}

/// A link that came with the task's folder, or that an attempt made, would choose what the next may write.
fn refuse_planted_links(path: &Resolved, rules: &Rules, writable: &[Resolved]) -> io::Result<()> {
    let places = || rules.dir.iter().chain(writable.iter().map(|it| &it.real));
    match path.links.iter().find(|link| places().any(|place| link.starts_with(place))) {
        Some(link) => Err(io::Error::other(format!(
            "{} is a symbolic link that a task could have made, so it is not followed; \
             list in `writable` the path that it should lead to",
            link.display()
        ))),
        None => Ok(()),
    }
}

/// Where a mount goes into the enclosure's own files, removes what an earlier command has left in its way.
/// bubblewrap would follow a link there, at a time when it can still reach the host's files.
fn clear_way(mounts: &Mounts, path: &Path) -> io::Result<()> {
    let above = path.ancestors().skip(1).find_map(|it| Some((it, mounts.get(it)?)));
    let Some((root, Mount::Temporary(own) | Mount::Copy(own) | Mount::Overlay { upper: own, .. })) =
        above
    else {
        return Ok(());
    };
    let mut step = own.clone();
    for name in path.iter().skip(root.iter().count()) {
        step.push(name);
        match step.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return fs::remove_file(step),
            Err(error) if error.kind() == ErrorKind::NotFound => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The real paths of the Unix sockets that are bound in this network namespace.
fn listening_sockets() -> io::Result<Vec<PathBuf>> {
    let list = Path::new("/proc/net/unix");
    let table = fs::read(list).map_err(at(list))?;
    // The path is the last column, and no other has a slash. An abstract name starts with `@`.
    let paths = table.split(|&byte| byte == b'\n').filter_map(|line| {
        let start = line.iter().position(|byte| b"/@".contains(byte))?;
        Some(Path::new(OsStr::from_bytes(&line[start..]))).filter(|path| path.is_absolute())
    });
    let mut paths = Vec::from_iter(paths);
    paths.sort();
    paths.dedup();
    let is_socket = |path: &PathBuf| path.metadata().is_ok_and(|it| it.file_type().is_socket());
    Ok(paths
        .into_iter()
        .filter_map(|path| dunce::canonicalize(path).ok())
        .filter(is_socket)
        .collect())
}

/// The kernel refuses an overlay that would show what such a mount covers.
fn has_mount_within(folder: &Path) -> io::Result<bool> {
    let table = fs::read("/proc/self/mountinfo")?;
    let table = String::from_utf8_lossy(&table);
    let mut points = table.lines().filter_map(|line| line.split(' ').nth(4));
    Ok(points.any(|point| {
        let point = PathBuf::from(point.replace("\\040", " "));
        point != folder && point.starts_with(folder)
    }))
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
