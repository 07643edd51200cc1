//! Answers a coding agent's permission requests from the task's tools and `edits`.

use std::path::Path;

use preflow_prompt::Capability;
use serde_json::Value;

use super::product::mcp_call;
use super::protocol::{Content, PermissionOption, ToolCall, ToolKind};
use crate::toolbox::{Permissions, Toolbox};

/// What agents call a path among a tool's arguments.
const PATH_KEYS: [&str; 6] =
    ["path", "file_path", "filePath", "filepath", "notebook_path", "absolute_path"];

/// The error says why a call is denied.
type Decision = Result<(), String>;

/// Decides which of one task's tool calls are allowed.
pub(super) struct Policy {
    permissions: Permissions,
    allow_run: bool,
    servers: Vec<String>,
}

impl Policy {
    pub(super) fn new(toolbox: &Toolbox, permissions: Permissions) -> Self {
        let servers = toolbox.servers(&permissions).map(|server| server.name.clone()).collect();
        Self { permissions, allow_run: toolbox.allow_run, servers }
    }

    pub(super) fn check(&self, call: &ToolCall) -> Decision {
        use Capability::{Edit, Fetch, List, Read, Search, Write};
        if let Some((server, tool)) = mcp_call(call) {
            return self.check_mcp(server, tool);
        }
        match call.kind {
            ToolKind::Think => Ok(()),
            ToolKind::Read => self.check_files(call, &[Read, List]),
            ToolKind::Search => self.check_files(call, &[Search, List]),
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move => {
                self.check_files(call, &[Edit, Write])
            }
            ToolKind::Execute => self.check_command(call),
            ToolKind::Fetch => {
                let url = argument(call, "url").and_then(Value::as_str).unwrap_or_default();
                allowed(self.permissions.tools().permits_use(Fetch, url))
            }
            // Another mode might never ask again.
            ToolKind::SwitchMode => Err("the agent's mode may not change".into()),
            ToolKind::Other => self.check_by_name(call),
        }
    }

    /// A server from the agent's own settings is a stranger to preflow, and may do all that a command can.
    fn check_mcp(&self, server: &str, tool: &str) -> Decision {
        let is_ours = self.servers.iter().any(|ours| ours == server);
        if !is_ours && self.needs_allow_run() {
            return Err(format!(
                "that needs `mcp__{server}` among the prompt's tools, or --allow-run"
            ));
        }
        allowed(self.permissions.tools().permits_mcp(server, tool))
    }

    fn needs_allow_run(&self) -> bool {
        self.permissions.tools().allowed().is_none() && !self.allow_run
    }

    /// Decides by the first of `capabilities` that the task has.
    fn check_files(&self, call: &ToolCall, capabilities: &[Capability]) -> Decision {
        let Some(&capability) =
            capabilities.iter().find(|&&capability| self.permissions.grants(capability))
        else {
            return Err(
                match capabilities
                    .iter()
                    .any(|&capability| self.permissions.tools().permits(capability))
                {
                    true if self.permissions.root().is_some() => "the task has no `edits`".into(),
                    true => "the task has no folder".into(),
                    false => NOT_A_TOOL.into(),
                },
            );
        };
        paths(call).try_for_each(|path| {
            // Permission to list files is not permission to read one.
            let opens_file =
                capability == Capability::List && self.permissions.resolve(path)?.is_file();
            self.permissions
                .check_file(if opens_file { Capability::Read } else { capability }, path)
                .map(drop)
        })
    }

    /// A command can write any file, so a prompt that lists no tools does not allow one by default.
    fn check_command(&self, call: &ToolCall) -> Decision {
        if self.needs_allow_run() {
            return Err("a command needs `Bash` among the prompt's tools, or --allow-run".into());
        }
        if !self.permissions.tools().permits(Capability::Run) {
            return Err("a command needs `Bash` among the prompt's tools".into());
        }
        match argument(call, "command") {
            Some(Value::String(line)) => self.permissions.check_command(line),
            Some(Value::Array(words)) => {
                let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
                match words[..] {
                    [_, "-c" | "-lc", script] => self.permissions.check_command(script),
                    _ => self.permissions.check_command(&words.join(" ")),
                }
            }
            _ => self.permissions.check_command(&call.title),
        }
    }

    /// A tool of no known kind must be an MCP server's, or be listed by name.
    fn check_by_name(&self, call: &ToolCall) -> Decision {
        let name = call.name.as_deref().unwrap_or(&call.title);
        let tools = self.permissions.tools();
        let of_server =
            self.servers.iter().find_map(|server| Some((server, mcp_tool(name, server)?)));
        allowed(match of_server {
            Some((server, tool)) => tools.permits_mcp(server, tool),
            None => {
                let lists =
                    |rules: &[String]| rules.iter().any(|rule| rule.eq_ignore_ascii_case(name));
                let listed =
                    lists(tools.allowed().unwrap_or_default()) && !lists(tools.disallowed());
                listed && paths(call).next().is_none()
            }
        })
    }
}

const NOT_A_TOOL: &str = "it is not among the task's tools";

fn allowed(is_allowed: bool) -> Decision {
    if is_allowed { Ok(()) } else { Err(NOT_A_TOOL.into()) }
}

/// The id of the option to choose. Permission is given for one call only: "always" would let the next one through
/// unseen.
pub(super) fn choice(options: &[PermissionOption], allow: bool) -> Option<String> {
    let mut preferred =
        ["allow_once", "reject_once", "reject_always"].iter().skip(usize::from(!allow));
    let chosen = preferred.find_map(|kind| options.iter().find(|option| option.kind == *kind));
    chosen.map(|option| option.option_id.clone())
}

/// A call in a few words. Codex's titles leave out the start of a command, and the name of a file.
pub(super) fn describe(call: &ToolCall) -> String {
    let file = paths(call).next().and_then(Path::file_name).map(|name| name.to_string_lossy());
    match (argument(call, "command").and_then(Value::as_str), file) {
        (Some(line), _) if call.kind == ToolKind::Execute => line.to_owned(),
        (_, Some(file)) if !call.title.contains(&*file) => format!("{} ({file})", call.title),
        _ => call.title.clone(),
    }
}

fn argument<'a>(call: &'a ToolCall, key: &str) -> Option<&'a Value> {
    call.raw_input.as_ref()?.get(key)
}

/// Every path that a call names, wherever the agent put it.
pub(super) fn paths(call: &ToolCall) -> impl Iterator<Item = &Path> {
    let located = call.locations.iter().map(|location| location.path.as_path());
    let diffed = call.content.iter().filter_map(|content| match content {
        Content::Diff { path } => Some(path.as_path()),
        Content::Block { .. } => None,
    });
    located
        .chain(diffed)
        .chain(PATH_KEYS.iter().filter_map(|key| argument(call, key)?.as_str().map(Path::new)))
}

/// The tool in a name such as `mcp__server__tool`, `server_tool` or `server/tool`.
pub(super) fn mcp_tool<'a>(name: &'a str, server: &str) -> Option<&'a str> {
    let name = ["mcp__", "mcp_", "mcp."]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name);
    let rest = name.strip_prefix(server)?;
    ["__", "_", "/", "."].iter().find_map(|separator| rest.strip_prefix(separator))
}
