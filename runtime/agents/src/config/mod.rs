//! The tables of a user's config that describe agents and MCP servers.

mod mcp_server;
mod settings;

pub use self::mcp_server::McpServer;
pub use self::settings::{OpenAiApi, Price, Settings};
