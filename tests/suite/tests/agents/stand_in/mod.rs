//! What stands in for a model's server, a coding agent, an MCP server and a command's unruly children.

pub(crate) mod brood;
pub(crate) mod model;
pub(crate) mod server;
pub(crate) mod wire;
