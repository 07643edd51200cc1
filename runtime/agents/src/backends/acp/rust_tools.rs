//! The task's Rust tools as a coding agent knows them: as those of one more MCP server.

use std::sync::atomic::Ordering;

use preflow_engine::agent::Tool;

use super::permission::mcp_tool;
use super::product::mcp_call;
use super::protocol::{ToolCall, ToolKind};
use crate::shared::tool_server::ToolServer;
use crate::toolbox::Address;

pub(super) struct RustTools {
    /// The server's name, which no other server of the session has.
    pub(super) name: String,
    tools: Vec<&'static str>,
    server: ToolServer,
    /// How many of the calls that reached the server the agent has reported.
    reported: usize,
}

impl RustTools {
    pub(super) fn new(server: &ToolServer, tools: &[Tool], other_servers: &[&str]) -> Self {
        let mut name = "preflow".to_owned();
        while other_servers.contains(&name.as_str()) {
            name += "-tools";
        }
        let tools = tools.iter().map(|tool| tool.name).collect();
        Self { name, tools, server: server.clone(), reported: 0 }
    }

    pub(super) fn address(&self) -> Address {
        let header = ("Authorization".to_owned(), format!("Bearer {}", self.server.token));
        Address::Http { url: self.server.url.clone(), headers: [header].into() }
    }

    /// For the prompt. Codex names no MCP tool to its model until that looks for one.
    pub(super) fn note(&self) -> String {
        let (server, tools) = (&self.name, self.tools.join("`, `"));
        format!("This task's own tools are those of the MCP server `{server}`: `{tools}`.\n")
    }

    /// Whether this is a call of one of them.
    pub(super) fn has(&self, call: &ToolCall) -> bool {
        let name = call.name.as_deref().unwrap_or(&call.title);
        let tool = match mcp_call(call) {
            Some((server, tool)) => Some(tool).filter(|_| server == self.name),
            // The title of a command or an edit is a model's own text.
            None if call.kind != ToolKind::Other => None,
            // The second is how Gemini CLI announces one.
            None => mcp_tool(name, &self.name)
                .or_else(|| name.strip_suffix(&format!(" ({} MCP Server)", self.name))),
        };
        tool.is_some_and(|tool| self.tools.contains(&tool))
    }

    /// Counts a call that the agent has reported, and says whether the server got it and so recorded it. An
    /// agent may turn a call down by itself.
    pub(super) fn was_served(&mut self) -> bool {
        let was_served = self.reported < self.server.calls.load(Ordering::SeqCst);
        self.reported += usize::from(was_served);
        was_served
    }
}
