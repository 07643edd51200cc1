//! What a model may reach: the task's folder, commands and MCP servers. `acp:` answers permission
//! requests from it, and the model APIs build their tools from it.

mod folder;
mod rights;
mod server;

use std::path::{Path, PathBuf};

use self::folder::Folder;
pub(super) use self::rights::Rights;
pub(super) use self::server::{Address, Server};
use super::keys::Keys;
use super::{Error, McpServer, Request, SetupError};
use crate::process::Env;

/// What an agent's model may use, within what each task's prompt allows.
///
/// The default has an empty environment and no MCP server, and runs no commands.
#[derive(Clone, Debug, Default)]
pub struct Toolbox {
    pub(super) env: Env,
    pub(super) keys: Keys,
    pub(super) allow_run: bool,
    protected: Vec<PathBuf>,
    /// The words of the commands that preflow starts. Any that names a file may be a script.
    words: Vec<PathBuf>,
    servers: Vec<Server>,
}

impl Toolbox {
    /// A toolbox whose commands and MCP servers get this environment, less its credentials.
    pub fn new(env: Env) -> Self {
        Self { keys: Keys::of(&env), env, ..Self::default() }
    }

    /// Lets a model run commands. Nothing confines a command: it can do whatever its user can.
    #[must_use]
    pub fn allow_run(self, allow_run: bool) -> Self {
        Self { allow_run, ..self }
    }

    /// Makes a file or folder read-only to the model, as `.git` and `preflow.toml` always are.
    #[must_use]
    pub fn protect(mut self, path: impl Into<PathBuf>) -> Self {
        self.protected.push(path.into());
        self
    }

    /// Treats a variable as a credential, although its name does not look like one.
    #[must_use]
    pub fn withhold(mut self, variable: &str) -> Self {
        self.keys.add(self.env.get(variable).unwrap_or_default());
        self
    }

    /// Adds an MCP server. A relative path to its program starts at `base`.
    pub fn mcp(mut self, name: &str, server: &McpServer, base: &Path) -> Result<Self, SetupError> {
        let server = Server::new(name, server, base, &self.env, &mut self.keys)
            .map_err(|problem| SetupError(format!("MCP server `{name}`: {problem}")))?;
        server.words().into_iter().for_each(|words| self.protect_command(words));
        self.servers.push(server);
        Ok(self)
    }

    /// Makes a command's files read-only: whoever can rewrite them can run anything.
    pub(super) fn protect_command(&mut self, (program, args): (PathBuf, Vec<String>)) {
        self.words.extend(args.into_iter().map(PathBuf::from).chain([program]));
    }

    /// What one task may do.
    pub(super) fn rights(&self, request: &Request) -> Result<Rights, Error> {
        let open = |dir: &Path| {
            let scripts =
                self.words.iter().map(|word| dir.join(word)).filter(|file| file.is_file());
            Folder::open(dir, self.protected.iter().cloned().chain(scripts)).map_err(|error| {
                Error::permanent(format!(
                    "cannot open the task's folder {}: {error}",
                    dir.display()
                ))
            })
        };
        Ok(Rights::new(request, request.dir.as_deref().map(open).transpose()?))
    }

    /// The servers that a task may use, in whole or in part.
    pub(super) fn servers<'a>(&'a self, rights: &'a Rights) -> impl Iterator<Item = &'a Server> {
        self.servers.iter().filter(|server| rights.may_use_server(&server.name))
    }
}
