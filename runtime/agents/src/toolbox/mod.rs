//! What a model may reach: the task's folder, commands and MCP servers. `acp:` answers permission
//! requests from it, and the model APIs build their tools from it.

mod assess;
mod folder;
mod permissions;
mod server;

use std::path::{Path, PathBuf};

use preflow_engine::agent::{Error, Request, SetupError};
use preflow_engine::sys::process::Env;
use preflow_prompt::ToolName;

pub(crate) use self::assess::Kind;
use self::folder::Folder;
pub(crate) use self::permissions::Permissions;
pub(crate) use self::server::{Address, Server};
use crate::config::McpServer;
use crate::sandbox::{self, Sandbox};
use crate::shared::keys::Keys;

/// What an agent's model may use, within what each task's prompt allows.
///
/// The default has an empty environment and no MCP server, and runs no commands.
#[derive(Clone, Debug, Default)]
pub struct Toolbox {
    pub(crate) env: Env,
    pub(crate) keys: Keys,
    pub(crate) allow_run: bool,
    protected: Vec<PathBuf>,
    /// The programs and arguments of the commands that preflow starts. Any that names a file may be a script.
    command_words: Vec<PathBuf>,
    servers: Vec<Server>,
}

impl Toolbox {
    /// A toolbox whose commands and MCP servers get this environment, less its credentials.
    pub fn new(env: Env) -> Self {
        Self { keys: Keys::from_env(&env), env, ..Self::default() }
    }

    /// Lets a model run commands. Outside a [`Sandbox`], a command can do whatever its user can.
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
    ///
    /// If one of its variables is not set, it is left out with a warning, and a task that `needs` it stops the run.
    pub fn mcp(mut self, name: &str, server: &McpServer, base: &Path) -> Result<Self, SetupError> {
        let server = Server::new(name, server, base, &self.env, &mut self.keys)
            .map_err(|problem| SetupError::new(format!("MCP server `{name}`: {problem}")))?;
        server.command_words().into_iter().for_each(|words| self.protect_command(words));
        self.servers.push(server);
        Ok(self)
    }

    /// Makes a command's files read-only: whoever can rewrite them can run anything.
    pub(crate) fn protect_command(&mut self, words: (PathBuf, Vec<String>)) {
        self.command_words.extend(sandbox::words(words));
    }

    /// A sandbox in which what is read-only to the file tools is so to commands too.
    pub(crate) fn extend(&self, sandbox: &Sandbox) -> Sandbox {
        let sandbox = sandbox.clone().protect_words(self.command_words.iter().cloned());
        self.protected.iter().fold(sandbox, Sandbox::protect)
    }

    /// What one task may do.
    pub(crate) fn permissions(
        &self,
        request: &Request,
        sandbox: &Sandbox,
    ) -> Result<Permissions, Error> {
        let open = |dir: &Path| {
            let scripts =
                self.command_words.iter().map(|word| dir.join(word)).filter(|file| file.is_file());
            let protected = self.protected.iter().chain(sandbox.protected()).cloned();
            Folder::open(dir, protected.chain(scripts)).map_err(|error| {
                Error::permanent(format!(
                    "cannot open the task's folder {}: {error}",
                    dir.display()
                ))
            })
        };
        let folder = request.dir.as_deref().map(open).transpose()?;
        Ok(Permissions::new(request, folder, self.left_out(request)))
    }

    /// The servers that lack a variable. One that the task needs stays, and fails the attempt with its cause:
    /// a worker may have another environment than the one that took the run.
    fn left_out(&self, request: &Request) -> Vec<String> {
        let unset =
            self.servers.iter().filter(|it| it.unset_variable(request, &self.env).is_some());
        unset.map(|server| server.name.clone()).filter(|name| !is_needed(request, name)).collect()
    }

    /// The servers that a task may use, in whole or in part.
    pub(crate) fn servers<'a>(
        &'a self,
        permissions: &'a Permissions,
    ) -> impl Iterator<Item = &'a Server> {
        self.servers.iter().filter(|server| permissions.gets_server(&server.name))
    }
}

/// Whether a task's `needs` names an MCP server, or one of its tools.
pub(crate) fn is_needed(request: &Request, server: &str) -> bool {
    request.needs.iter().any(|need| ToolName::new(need).tool_of(server).is_some())
}
