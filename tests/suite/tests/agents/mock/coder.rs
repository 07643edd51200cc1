//! Claude Code, Codex and Gemini CLI, with the messages that their adapters send. The `coding_agents`
//! tests hold preflow to the real ones.

use serde_json::{Value, json};

use super::stdio::Wire;

/// How one of them opens a session.
#[derive(Clone, Copy)]
pub(crate) struct Coder {
    pub(crate) name: &'static str,
    pub(crate) modes: &'static [&'static str],
    /// The mode that it starts in.
    pub(crate) mode: &'static str,
    /// Whether it has only the lists `modes` and `models`, and no config options.
    pub(crate) has_only_lists: bool,
    pub(crate) trusts_folder: bool,
}

pub(crate) const CLAUDE_CODE: Coder = Coder {
    name: "@agentclientprotocol/claude-agent-acp",
    modes: &["default", "acceptEdits", "plan", "auto"],
    mode: "auto",
    has_only_lists: false,
    trusts_folder: true,
};

pub(crate) const CODEX: Coder = Coder {
    name: "@agentclientprotocol/codex-acp",
    modes: &["read-only", "workspace-write", "agent", "agent-full-access"],
    mode: "agent",
    ..CLAUDE_CODE
};

pub(crate) const GEMINI: Coder = Coder {
    name: "gemini-cli",
    modes: &["default", "autoEdit", "yolo", "plan"],
    mode: "default",
    has_only_lists: true,
    trusts_folder: true,
};

/// A session as it was when the first prompt came.
pub(crate) struct Opened {
    pub(crate) mode: String,
    pub(crate) model: String,
    /// The `_meta` of `session/new`.
    pub(crate) meta: Value,
    pub(crate) prompt: Value,
}

impl Coder {
    pub(crate) fn greet(&self, wire: &mut Wire) {
        let hello = wire.expect("initialize");
        let info = json!({ "name": self.name, "version": "1" });
        wire.respond(&hello, json!({ "protocolVersion": 1, "agentInfo": info }));
    }

    /// Answers all that comes before the first prompt, if one comes.
    pub(crate) fn open(&self, wire: &mut Wire) -> Option<Opened> {
        self.greet(wire);
        let (mut mode, mut model) = (self.mode.to_owned(), "auto".to_owned());
        let mut meta = Value::Null;
        loop {
            let message = wire.next()?;
            let param = |name: &str| message["params"][name].as_str().unwrap().to_owned();
            let result = match message["method"].as_str().unwrap() {
                "session/prompt" => return Some(Opened { mode, model, meta, prompt: message }),
                "session/new" => {
                    meta = message["params"]["_meta"].clone();
                    self.session(&mode)
                }
                "session/set_config_option" if !self.has_only_lists => {
                    assert_eq!(param("configId"), "mode");
                    mode = param("value");
                    json!({ "configOptions": self.session(&mode)["configOptions"] })
                }
                "session/set_mode" if !self.trusts_folder && param("modeId") != "default" => {
                    let details = "Cannot enable privileged approval modes in an untrusted folder.";
                    let error = json!({ "code": -32603, "message": "Internal error", "data": { "details": details } });
                    wire.send(json!({ "id": message["id"], "error": error }));
                    continue;
                }
                "session/set_mode" => {
                    mode = param("modeId");
                    wire.say(&format!("[MODE_UPDATE] {mode}"));
                    json!({})
                }
                "session/set_model" => {
                    model = param("modelId");
                    json!({})
                }
                other => panic!("{} has no `{other}`", self.name),
            };
            assert!(self.modes.contains(&mode.as_str()), "{mode}");
            wire.respond(&message, result);
        }
    }

    fn session(&self, mode: &str) -> Value {
        let list = |key: &str| {
            Vec::from_iter(self.modes.iter().map(|mode| json!({ key: mode, "name": mode })))
        };
        let modes = json!({ "currentModeId": mode, "availableModes": list("id") });
        if self.has_only_lists {
            let listed = [("auto", "Auto"), ("gemini-pro-customtools", "gemini-pro")];
            let listed = listed.map(|(id, name)| json!({ "modelId": id, "name": name }));
            let models = json!({ "currentModelId": "auto", "availableModels": listed });
            return json!({ "sessionId": "s", "modes": modes, "models": models });
        }
        let option = json!({
            "id": "mode", "name": "Mode", "category": "mode", "type": "select",
            "currentValue": mode, "options": list("value"),
        });
        json!({ "sessionId": "s", "modes": modes, "configOptions": [option] })
    }
}

/// A call as it is announced, and as the permission request then has it.
pub(crate) type Call = (Value, Value);

pub(crate) fn claude_code_mcp(server: &str, tool: &str) -> Call {
    let name = format!("mcp__{server}__{tool}");
    let meta = json!({ "claudeCode": { "toolName": name } });
    let call =
        json!({ "name": name, "title": name, "kind": "other", "rawInput": {}, "_meta": meta });
    let mut asked = call.clone();
    asked["_meta"]["claudeCode"]["mcpServer"] = json!({ "name": server, "source": "dynamic" });
    (call, asked)
}

pub(crate) fn codex_mcp(server: &str, tool: &str) -> Call {
    let input = json!({ "server": server, "tool": tool, "arguments": {} });
    let call =
        json!({ "kind": "execute", "title": format!("{server}: {tool}"), "rawInput": input });
    (call, json!({ "kind": "execute" }))
}

pub(crate) fn gemini_mcp(server: &str, tool: &str) -> Call {
    let call = json!({ "kind": "other", "title": format!("{tool} ({server} MCP Server)") });
    let mut asked = call.clone();
    asked["_meta"] =
        json!({ "gemini-cli": { "mcp": { "server_name": server, "tool_name": tool } } });
    (call, asked)
}

/// Only the announcement says where a file that is moved goes.
pub(crate) fn codex_edit(from: &str, to: &str) -> Call {
    let diff = json!({ "type": "diff", "path": to, "oldText": null, "newText": "x" });
    (
        json!({ "kind": "edit", "title": "Editing files", "content": [diff] }),
        json!({ "kind": "edit", "title": "Edit files", "locations": [{ "path": from }] }),
    )
}
