//! Decides which paths lie in a task's folder, and which of those a model may change.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// Whoever can write these can run commands: through git's hooks and config, or preflow's agents.
const READ_ONLY: [&str; 3] = [".git", ".preflow", CONFIG];
const CONFIG: &str = "preflow.toml";
const OVERRIDES: &str = "prompts";

const MAX_PATH_BYTES: usize = 4096;
const MAX_LINKS: u8 = 40;

/// A task's folder. The errors of its methods are written for the model.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    root: PathBuf,
    protected: Vec<PathBuf>,
}

impl Folder {
    pub(super) fn open(dir: &Path, protected: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let root = fs::canonicalize(dir)?;
        // Any of these may be a link, whose target must be protected too.
        let mut built_in: Vec<_> = READ_ONLY.iter().map(|name| root.join(name)).collect();
        built_in.extend(root.join(CONFIG).exists().then(|| root.join(OVERRIDES)));
        built_in.extend(separate_git_dir(&root));
        let protected = built_in
            .into_iter()
            .chain(protected)
            .filter_map(|path| resolve_links(&std::path::absolute(path).ok()?).ok())
            // The task's own folder stays writable, even inside a protected one.
            .filter(|path| !root.starts_with(path))
            .collect();
        Ok(Self { root, protected })
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Resolves a path's links, and checks that it is inside the folder. It need not exist.
    pub(super) fn readable(&self, path: &Path) -> Result<PathBuf, String> {
        let display = path.display();
        match resolve_links(&self.root.join(path)) {
            Ok(real) if real.starts_with(&self.root) => Ok(real),
            Ok(_) => Err(format!("{display} leads outside the task's folder")),
            Err(error) => Err(format!("{display}: {error}")),
        }
    }

    /// Like [`Self::readable`], and also checks that a model may change it.
    pub(super) fn writable(&self, path: &Path) -> Result<PathBuf, String> {
        let real = self.readable(path)?;
        let written = self.root.join(path);
        let related = |protected: &PathBuf| {
            is_inside(&real, protected) || is_inside(protected, &real) && protected.exists()
        };
        if self.is_reserved(&written)
            || self.is_reserved(&real)
            || self.protected.iter().any(related)
        {
            return Err(format!("{} is read-only: it controls git or preflow", path.display()));
        }
        Ok(real)
    }

    fn is_reserved(&self, path: &Path) -> bool {
        path.ancestors().take_while(|path| !self.root.starts_with(path)).any(|path| {
            let name = path.file_name().unwrap_or_default();
            READ_ONLY.iter().any(|reserved| is_named(name, reserved))
                || is_named(name, OVERRIDES) && path.with_file_name(CONFIG).exists()
        })
    }
}

/// Some file systems ignore case, and Windows ignores dots and spaces at the end of a name.
fn is_named(name: &OsStr, other: impl AsRef<OsStr>) -> bool {
    other.as_ref().eq_ignore_ascii_case(name.to_string_lossy().trim_end_matches(['.', ' ']))
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|step| names.next().is_some_and(|name| name == step || is_named(name, step)))
}

/// Where `.git` is a file, the folder that it names.
fn separate_git_dir(root: &Path) -> Option<PathBuf> {
    let pointer = Some(root.join(".git")).filter(|pointer| pointer.is_file())?;
    Some(root.join(fs::read_to_string(pointer).ok()?.strip_prefix("gitdir:")?.trim()))
}

/// Resolves every link in an absolute path. Unlike [`fs::canonicalize`], it follows a link to a file that
/// does not exist yet, as writing would.
fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    fn walk(real: &mut PathBuf, path: &Path, links_left: &mut u8) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::Normal(name) => {
                    real.push(name);
                    if let Ok(target) = fs::read_link(&real) {
                        let looping = || io::Error::other("too many levels of links");
                        *links_left = links_left.checked_sub(1).ok_or_else(looping)?;
                        real.pop();
                        walk(real, &target, links_left)?;
                    }
                }
            }
        }
        Ok(())
    }

    if path.as_os_str().len() > MAX_PATH_BYTES {
        return Err(io::Error::other("the path is too long"));
    }
    let mut real = PathBuf::new();
    let mut links_left = MAX_LINKS;
    walk(&mut real, path, &mut links_left)?;
    Ok(real)
}
