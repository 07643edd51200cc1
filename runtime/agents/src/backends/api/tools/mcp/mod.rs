//! The tools of MCP servers. Each attempt has its own connections, and its own copy of a stdio server,
//! which starts in the task's folder.
//!
//! `client` speaks the protocol over `stdio` or `http`, and `result` writes what a tool returns for the model.

mod client;
mod http;
mod result;
mod stdio;

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use preflow_engine::agent::{Error, Request, append};
use serde_json::{Value, json};

use self::client::{Client, Tool, Transport};
use self::http::Http;
use self::stdio::Stdio;
use super::{Output, schema};
use crate::backends::api::dialect::ToolSpec;
use crate::shared::peer::STARTUP_TIMEOUT;
use crate::toolbox::{Address, Permissions, Server, Toolbox};

/// How long one call of a tool may take.
const CALL_TIMEOUT: Duration = Duration::from_secs(10 * 60);

/// The longest name of a tool that every provider takes.
const MAX_NAME_CHARS: usize = 64;

#[derive(Default)]
pub(super) struct Servers {
    connections: Vec<Client>,
    /// For each name that the model knows, the connection and the tool's own name.
    routes: HashMap<String, (usize, String)>,
    /// The name of each server whose tools are offered, and what it says about using them.
    pub(super) instructions: Vec<(String, String)>,
}

impl Servers {
    /// Connects to the servers that the task may use, side by side, and adds their tools to `specs`.
    pub(super) async fn connect(
        toolbox: &Toolbox,
        request: &Request,
        permissions: &Permissions,
        specs: &mut Vec<ToolSpec>,
    ) -> Result<Self, Error> {
        let wanted: Vec<_> = toolbox.servers(permissions).collect();
        let opening = Vec::from_iter(wanted.iter().map(|server| open(server, toolbox, request)));
        let mut servers = Self::default();
        for (server, (connection, tools)) in wanted.iter().zip(try_join_all(opening).await?) {
            let offered_before = specs.len();
            for tool in tools
                .into_iter()
                .filter(|tool| permissions.tools().permits_mcp(&server.name, &tool.name))
            {
                let name = servers.unique_name(&server.name, &tool.name);
                servers.routes.insert(name.clone(), (servers.connections.len(), tool.name.clone()));
                specs.push(spec(name, tool));
            }
            if specs.len() > offered_before {
                let text = connection.instructions.clone().filter(|text| !text.trim().is_empty());
                servers.instructions.extend(text.map(|text| (server.name.clone(), text)));
            }
            servers.connections.push(connection);
        }
        Ok(servers)
    }

    pub(super) async fn call(&self, name: &str, arguments: Value) -> Output {
        let (connection, tool) = self.routes.get(name).ok_or("there is no such tool")?;
        if !arguments.is_object() {
            return Err("the arguments must be an object".into());
        }
        let call = json!({ "name": tool, "arguments": arguments });
        let calling = self.connections[*connection].request("tools/call", call);
        match tokio::time::timeout(CALL_TIMEOUT, calling).await {
            Ok(Ok(result)) => result::output(&result),
            Ok(Err(reason)) => Err(format!("the MCP server failed: {reason}")),
            Err(_) => Err(format!("the MCP server gave no answer in {CALL_TIMEOUT:?}")),
        }
    }

    pub(super) async fn close(self) {
        join_all(self.connections.into_iter().map(Client::close)).await;
    }

    /// `mcp__SERVER__TOOL`, in the characters and the length that providers allow.
    fn unique_name(&self, server: &str, tool: &str) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let wanted: String =
            format!("mcp__{server}__{tool}").chars().map(plain).take(MAX_NAME_CHARS).collect();
        if self.routes.contains_key(&wanted) {
            return format!("{wanted:.56}_{}", self.routes.len());
        }
        wanted
    }
}

async fn open(
    server: &Server,
    toolbox: &Toolbox,
    request: &Request,
) -> Result<(Client, Vec<Tool>), Error> {
    let connecting = async {
        let transport = match server.address(request, &toolbox.env)? {
            Address::Stdio { program, args, env } => {
                let mut command = Command::new(program);
                command
                    .args(args)
                    .env_clear()
                    .envs(toolbox.keys.scrub_env(&toolbox.env).iter())
                    .envs(env);
                let redactor = toolbox.keys.redactor(request);
                Transport::Stdio(Box::new(Stdio::start(command, request, redactor)?))
            }
            Address::Http { url, headers } => Transport::Http(Box::new(
                Http::new(&url, headers, &toolbox.env).map_err(Error::new)?,
            )),
        };
        Client::connect(transport).await.map_err(Error::new)
    };
    let opened = tokio::time::timeout(STARTUP_TIMEOUT, connecting).await;
    opened
        .unwrap_or_else(|_| Err(Error::new(format!("it gave no answer in {STARTUP_TIMEOUT:?}"))))
        .map_err(|error| {
            error.map_message(|message| format!("MCP server `{}`: {message}", server.name))
        })
}

fn spec(name: String, tool: Tool) -> ToolSpec {
    let (parameters, rules) = schema::flatten(tool.input_schema);
    let mut description = tool.description.unwrap_or_default();
    append(&mut description, &rules.join(" "));
    ToolSpec { name, description, parameters }
}
