//! Opens a session: the handshake, the MCP servers, and the model, effort and mode for the task.

use std::collections::BTreeMap;
use std::path::Path;

use preflow_engine::agent::{Error, Request, Session};
use serde_json::{Value, json};

use super::connection::Connection;
use super::options::{Category, Options};
use super::product::Product;
use super::rust_tools::RustTools;
use super::{Acp, mode};
use crate::shared::progress::Progress;
use crate::shared::rpc;
use crate::toolbox::{Address, Permissions, is_needed};

const PROTOCOL_VERSION: u64 = 1;

/// What it takes to open one task's session.
pub(super) struct Setup<'a> {
    pub(super) connection: &'a mut Connection,
    pub(super) acp: &'a Acp,
    pub(super) request: &'a Request,
    pub(super) run: &'a Session,
    pub(super) permissions: &'a Permissions,
    pub(super) progress: &'a mut Progress,
    pub(super) rust_tools: Option<&'a RustTools>,
}

impl Setup<'_> {
    pub(super) async fn open_session(mut self, dir: &Path) -> Result<String, Error> {
        let capabilities = self.initialize().await?;
        let servers = self.servers(capabilities["mcpCapabilities"]["http"] == true)?;
        let product = self.connection.product;
        let needs_trust = product == Product::Gemini && !servers.is_empty();
        let mut new = json!({ "cwd": utf8(dir)?, "mcpServers": servers });
        if let Some(meta) = product.ask_before_edits().filter(|_| self.acp.mode.is_none()) {
            new["_meta"] = meta;
        }
        let mut options = Options::open(self.connection, new).await?;

        if needs_trust && self.is_untrusted(&mut options).await? {
            self.report_untrusted(dir)?;
        }
        let (hints, prompt) = (&self.acp.hints, &self.request.frontmatter);
        self.apply_hint(&mut options, Category::Model, "model", hints.model(prompt)).await?;
        if let Some(models) = options.menu(Category::Model) {
            self.run.set_model(&models.current);
        }
        self.apply_hint(&mut options, Category::Effort, "effort", hints.effort(prompt)).await?;
        // Last, because a change of model can change the mode.
        self.select_mode(&mut options).await?;
        Ok(options.session)
    }

    /// Returns the agent's capabilities.
    async fn initialize(&mut self) -> Result<Value, Error> {
        let files = json!({ "readTextFile": false, "writeTextFile": false });
        let hello = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": { "fs": files, "terminal": false },
            "clientInfo": rpc::implementation(),
        });
        let initialized = self.connection.request("initialize", hello).await?;
        let (name, version) = (&self.connection.name, &initialized["protocolVersion"]);
        if *version != PROTOCOL_VERSION {
            return Err(Error::permanent(format!(
                "`{name}` speaks version {version} of the protocol, not {PROTOCOL_VERSION}"
            )));
        }
        let capabilities = &initialized["agentCapabilities"];
        self.connection.product = Product::of(&initialized["agentInfo"]);
        self.connection.takes = capabilities["promptCapabilities"].clone();
        Ok(capabilities.clone())
    }

    fn servers(&mut self, takes_http: bool) -> Result<Vec<Value>, Error> {
        if self.rust_tools.is_some() && !takes_http {
            return Err(Error::permanent(format!(
                "`{}` takes no MCP server over HTTP, so it cannot call the task's Rust tools; \
                 give the task another agent",
                self.connection.name
            )));
        }
        let ours = self.rust_tools.map(|tools| mcp_server(&tools.name, tools.address()));
        let mut servers = Vec::from_iter(ours.transpose()?);
        for server in self.acp.toolbox.servers(self.permissions) {
            let name = &server.name;
            let address = server.address(self.request, &self.acp.toolbox.env).map_err(|error| {
                error.map_message(|reason| format!("MCP server `{name}`: {reason}"))
            })?;
            match address {
                Address::Http { .. } if !takes_http && is_needed(self.request, name) => {
                    return Err(Error::permanent(format!(
                        "`mcp__{name}` is needed, but `{}` takes no MCP server over HTTP; give the task another agent",
                        self.connection.name
                    )));
                }
                Address::Http { .. } if !takes_http => self.progress.message(&format!(
                    "`{}` takes no MCP server over HTTP, so `{name}` is left out",
                    self.connection.name
                )),
                address => servers.push(mcp_server(name, address)?),
            }
        }
        Ok(servers)
    }

    /// Gemini CLI drops the MCP servers in silence if it does not trust the folder. The one sign of that
    /// is that it also refuses to enter `autoEdit`.
    async fn is_untrusted(&mut self, options: &mut Options) -> Result<bool, Error> {
        let Some(modes) = options.menu(Category::Mode) else { return Ok(false) };
        match options.select(self.connection, &modes, "autoEdit").await {
            Ok(()) => options.select(self.connection, &modes, &modes.current).await.map(|()| false),
            Err(error) => Ok(error.to_string().contains("untrusted")),
        }
    }

    fn report_untrusted(&mut self, dir: &Path) -> Result<(), Error> {
        let warning = format!(
            "Gemini CLI does not trust {}, so it starts no MCP server; trust the folder in `gemini`, \
             or set GEMINI_CLI_TRUST_WORKSPACE=true",
            dir.display()
        );
        if self.rust_tools.is_some() {
            return Err(Error::permanent(format!(
                "the task's Rust tools cannot be called: {warning}"
            )));
        }
        let mut servers = self.acp.toolbox.servers(self.permissions);
        if let Some(server) = servers.find(|server| is_needed(self.request, &server.name)) {
            return Err(Error::permanent(format!(
                "`mcp__{}` is needed, but {warning}",
                server.name
            )));
        }
        self.progress.message(&warning);
        // On a terminal, the next line of progress replaces that one.
        self.acp.trust_warning.get_or_init(|| tracing::warn!("{warning}"));
        Ok(())
    }

    async fn apply_hint(
        &mut self,
        options: &mut Options,
        category: Category,
        what: &str,
        wanted: Option<&str>,
    ) -> Result<(), Error> {
        let Some(wanted) = wanted else { return Ok(()) };
        let name = &self.connection.name;
        let Some(menu) = options.menu(category) else {
            let note = format!("`{name}` offers no choice of {what}, so `{wanted}` is not used");
            self.progress.message(&note);
            return Ok(());
        };
        let id = match menu.find(wanted) {
            Ok(id) => id,
            Err(hint) if menu.is_partial() => {
                let note =
                    format!("trying {what} `{wanted}`, which `{name}` does not list; {hint}");
                self.progress.message(&note);
                wanted
            }
            Err(hint) => {
                return Err(Error::permanent(format!("`{name}` has no {what} `{wanted}`; {hint}")));
            }
        };
        options.select(self.connection, &menu, id).await
    }

    async fn select_mode(&mut self, options: &mut Options) -> Result<(), Error> {
        let missing = |wanted: &str, hint: &str| {
            Error::permanent(format!("`{}` has no mode `{wanted}`; {hint}", self.connection.name))
        };
        let Some(modes) = options.menu(Category::Mode) else {
            // Unlike a hint, a mode may be all that keeps the agent from doing harm.
            return match &self.acp.mode {
                Some(wanted) => Err(missing(wanted, "it offers none")),
                None => Ok(()),
            };
        };
        let (edits, allow_run) = (self.request.edits, self.acp.toolbox.allow_run);
        let id = match &self.acp.mode {
            Some(wanted) => Some(modes.find(wanted).map_err(|hint| missing(wanted, &hint))?),
            None => mode::for_task(&modes, self.permissions, edits, allow_run),
        };
        match id {
            Some(id) if id != modes.current => options.select(self.connection, &modes, id).await,
            _ => Ok(()),
        }
    }
}

fn mcp_server(name: &str, address: Address) -> Result<Value, Error> {
    let pairs = |pairs: BTreeMap<String, String>| {
        Value::from_iter(pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })))
    };
    Ok(match address {
        Address::Stdio { program, args, env } => {
            json!({ "name": name, "command": utf8(&program)?, "args": args, "env": pairs(env) })
        }
        Address::Http { url, headers } => {
            json!({ "type": "http", "name": name, "url": url, "headers": pairs(headers) })
        }
    })
}

fn utf8(path: &Path) -> Result<&str, Error> {
    path.to_str().ok_or_else(|| {
        Error::permanent(format!("a coding agent cannot be given {path:?}, which is not UTF-8"))
    })
}
