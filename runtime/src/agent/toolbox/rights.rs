//! What one task may do: its prompt's tools, its `edits` and its folder, taken together.

use std::path::{Path, PathBuf};

use preflow_prompt::{Capability, Tools};

use super::Folder;
use crate::agent::Request;

/// One task's rights. The errors of its methods are written for the model.
#[derive(Clone, Debug)]
pub(crate) struct Rights {
    tools: Tools,
    /// Permits all that the prompt does not expressly disallow.
    unforbidden: Tools,
    edits: bool,
    folder: Option<Folder>,
}

impl Rights {
    pub(super) fn new(request: &Request, folder: Option<Folder>) -> Self {
        let tools = request.frontmatter.tools().clone();
        let unforbidden = Tools::new(None, tools.disallowed().to_vec());
        Self { tools, unforbidden, edits: request.edits, folder }
    }

    pub(crate) fn tools(&self) -> &Tools {
        &self.tools
    }

    /// The task's folder, with its links resolved.
    pub(crate) fn root(&self) -> Option<&Path> {
        self.folder.as_ref().map(Folder::root)
    }

    /// Whether the task may use a capability on anything at all.
    pub(crate) fn grants(&self, capability: Capability) -> bool {
        self.tools.permits(capability)
            && (self.edits || !changes_files(capability))
            && (self.folder.is_some() || capability == Capability::Fetch)
    }

    /// Where a path really leads, if that is in the task's folder.
    pub(crate) fn locate(&self, path: &Path) -> Result<PathBuf, String> {
        self.folder()?.readable(path)
    }

    /// The same, if the task may also use `capability` on it.
    pub(crate) fn file(&self, capability: Capability, path: &Path) -> Result<PathBuf, String> {
        let real = match changes_files(capability) {
            true => self.folder()?.writable(path)?,
            false => self.locate(path)?,
        };
        if self.covers(capability, &real) {
            Ok(real)
        } else {
            Err(format!("this task's tools do not allow that on {}", path.display()))
        }
    }

    /// Whether the prompt's patterns let `capability` at a file that was found in the folder.
    pub(crate) fn covers(&self, capability: Capability, real: &Path) -> bool {
        let subject = self.relative(real);
        // A file that is closed to one tool is closed to the tool that would do the same.
        let twin = match capability {
            Capability::Search => Capability::Read,
            Capability::Write => Capability::Edit,
            Capability::Edit => Capability::Write,
            other => other,
        };
        self.grants(capability)
            && self.tools.permits_use(capability, &subject)
            && (!self.unforbidden.permits(twin) || self.unforbidden.permits_use(twin, &subject))
    }

    /// A path from the task's folder, with `/` between its parts.
    pub(crate) fn relative(&self, real: &Path) -> String {
        let path = self.root().and_then(|root| real.strip_prefix(root).ok()).unwrap_or(real);
        Vec::from_iter(path.iter().map(|name| name.to_string_lossy())).join("/")
    }

    pub(crate) fn command(&self, line: &str) -> Result<(), String> {
        if self.grants(Capability::Run) && self.tools.permits_use(Capability::Run, line) {
            return Ok(());
        }
        Err("this task's tools do not allow that command".into())
    }

    /// A server's tools are known only once it runs, so a rule that names the server is enough to start it.
    pub(super) fn may_use_server(&self, server: &str) -> bool {
        self.tools.permits_mcp(server, "")
            || self.tools.allowed().unwrap_or_default().iter().any(|rule| rule.contains(server))
    }

    fn folder(&self) -> Result<&Folder, &'static str> {
        self.folder.as_ref().ok_or("this task has no folder")
    }
}

fn changes_files(capability: Capability) -> bool {
    matches!(capability, Capability::Write | Capability::Edit)
}
