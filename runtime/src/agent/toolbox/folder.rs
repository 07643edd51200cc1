//! Decides which paths lie in a task's folder, and which of those a model may change.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// Whoever can write these can run commands: through git's hooks and config, or preflow's agents.
const READ_ONLY: [&str; 3] = [".git", ".preflow", CONFIG];
const CONFIG: &str = "preflow.toml";
const OVERRIDES: &str = "prompts";

/// A task's folder. The errors of its methods are written for the model.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    root: PathBuf,
    protected: Vec<PathBuf>,
}

impl Folder {
    pub(super) fn open(dir: &Path, protected: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let root = fs::canonicalize(dir)?;
        // The names alone would miss what they lead to, where they are links.
        let mut own: Vec<_> = READ_ONLY.iter().map(|name| root.join(name)).collect();
        own.extend(root.join(CONFIG).exists().then(|| root.join(OVERRIDES)));
        own.extend(separate_git_dir(&root));
        let protected = own
            .into_iter()
            .chain(protected)
            .filter_map(|path| follow(&std::path::absolute(path).ok()?).ok())
            // A folder that a task was sent to work in stays open, even inside a protected one.
            .filter(|path| !root.starts_with(path))
            .collect();
        Ok(Self { root, protected })
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Where a path really leads, if that is inside the folder. It need not exist.
    pub(super) fn readable(&self, path: &Path) -> Result<PathBuf, String> {
        let shown = path.display();
        match follow(&self.root.join(path)) {
            Ok(real) if real.starts_with(&self.root) => Ok(real),
            Ok(_) => Err(format!("{shown} leads outside the task's folder")),
            Err(error) => Err(format!("{shown}: {error}")),
        }
    }

    /// The same, if a model may also change it.
    pub(super) fn writable(&self, path: &Path) -> Result<PathBuf, String> {
        let real = self.readable(path)?;
        let written = self.root.join(path);
        let related = |protected: &PathBuf| {
            lies_in(&real, protected) || lies_in(protected, &real) && protected.exists()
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

fn lies_in(path: &Path, folder: &Path) -> bool {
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
fn follow(path: &Path) -> io::Result<PathBuf> {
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

    if path.as_os_str().len() > 4096 {
        return Err(io::Error::other("the path is too long"));
    }
    let mut real = PathBuf::new();
    walk(&mut real, path, &mut 40)?;
    Ok(real)
}
