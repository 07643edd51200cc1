//! What particular coding agents need, beyond the protocol.

use serde_json::{Value, json};

use super::protocol::{Meta, ToolCall, ToolKind};

/// Which coding agent answered the handshake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Product {
    ClaudeCode,
    Codex,
    Gemini,
    #[default]
    Other,
}

impl Product {
    pub(super) fn of(agent_info: &Value) -> Self {
        match agent_info["name"].as_str() {
            Some("@agentclientprotocol/claude-agent-acp") => Self::ClaudeCode,
            Some("@agentclientprotocol/codex-acp") => Self::Codex,
            Some("gemini-cli") => Self::Gemini,
            _ => Self::Other,
        }
    }

    /// The `_meta` of a new session in which every edit is asked for. In any mode, Claude Code edits
    /// unasked if a user's or a project's settings allow it, and only an `ask` rule outranks those.
    pub(super) fn ask_before_edits(self) -> Option<Value> {
        (self == Self::ClaudeCode).then(|| {
            let settings = json!({ "permissions": { "ask": ["Edit", "Write", "NotebookEdit"] } });
            json!({ "claudeCode": { "options": { "settings": settings } } })
        })
    }

    /// What to add to a demand to sign in.
    pub(super) fn sign_in_hint(self) -> &'static str {
        match self {
            Self::Codex => {
                r#"; to have it use OPENAI_API_KEY, set DEFAULT_AUTH_REQUEST to {"methodId":"api-key"}"#
            }
            _ => "",
        }
    }
}

/// The server and the tool, if the agent marks this call as one of an MCP tool. The protocol has no field
/// for them, so each agent has a place of its own.
pub(super) fn mcp_call(call: &ToolCall) -> Option<(&str, &str)> {
    let meta = |key| call.meta.get(key);
    let claude_code = || {
        let meta = meta("claudeCode")?;
        let server = meta["mcpServer"]["name"].as_str()?;
        let tool = meta["toolName"].as_str()?.strip_prefix("mcp__")?.strip_prefix(server)?;
        Some((server, tool.strip_prefix("__")?))
    };
    let codex = || {
        // Other agents put a model's own arguments here, and those must not disguise an edit or a command.
        let input = call.raw_input.as_ref()?;
        let is_mcp = call.kind == ToolKind::Execute
            && input
                .as_object()?
                .keys()
                .all(|key| matches!(&**key, "server" | "tool" | "arguments"));
        strings(input, "server", "tool").filter(|_| is_mcp)
    };
    let gemini = || strings(&meta("gemini-cli")?["mcp"], "server_name", "tool_name");
    claude_code().or_else(gemini).or_else(codex)
}

/// The next piece of what a command prints. Codex sends it beside a call's content, and not in it.
pub(super) fn terminal_output(meta: &Meta) -> Option<&str> {
    meta.get("terminal_output_delta").or_else(|| meta.get("terminal_output"))?["data"].as_str()
}

fn strings<'a>(object: &'a Value, first: &str, second: &str) -> Option<(&'a str, &'a str)> {
    object[first].as_str().zip(object[second].as_str())
}
