//! Follows the symbolic links in a path, as opening it would.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::platform::files::listed_name;

const MAX_PATH_BYTES: usize = 4096;
const MAX_LINKS: usize = 40;

/// Where a path leads, and how.
#[derive(Debug, Default)]
pub struct Resolved {
    /// The path with no link in it.
    pub real: PathBuf,
    /// The place of each link on the way. Whoever can replace one decides where the path leads.
    pub links: Vec<PathBuf>,
}

/// Resolves every link in a path. Unlike [`fs::canonicalize`], it follows a link to a file that does not
/// exist yet, as writing would. Each name that exists is spelt as its folder lists it.
pub fn resolve(path: &Path) -> io::Result<Resolved> {
    if path.as_os_str().len() > MAX_PATH_BYTES {
        return Err(io::Error::other("the path is too long"));
    }
    let mut resolved = Resolved::default();
    resolved.walk(dunce::simplified(&std::path::absolute(path)?))?;
    Ok(resolved)
}

impl Resolved {
    fn walk(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = self.real.pop(),
                Component::Prefix(_) | Component::RootDir => self.real.push(component),
                Component::Normal(name) => {
                    self.real.push(name);
                    if let Ok(target) = fs::read_link(&self.real) {
                        if self.links.len() == MAX_LINKS {
                            return Err(io::Error::other("too many levels of links"));
                        }
                        self.links.push(self.real.clone());
                        self.real.pop();
                        self.walk(dunce::simplified(&target))?;
                    } else if let Some(name) = listed_name(&self.real)? {
                        self.real.set_file_name(name);
                    }
                }
            }
        }
        Ok(())
    }
}
