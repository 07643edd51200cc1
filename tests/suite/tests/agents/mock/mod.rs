//! Mocks of a model's server, a coding agent, an MCP server and a command's child processes.

pub(crate) mod children;
pub(crate) mod coder;
pub(crate) mod events;
pub(crate) mod model;
pub(crate) mod provider;
pub(crate) mod server;
pub(crate) mod stdio;
