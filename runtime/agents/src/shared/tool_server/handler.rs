//! Lists and calls an attempt's Rust tools, in MCP's terms.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use preflow_engine::agent::{self, Redactor, Session};
use serde_json::{Value, json};

use crate::shared::rpc::{self, RpcError};
use crate::shared::tool_call::{OpenCall, failure_line, headline};

/// The protocol's versions, newest first. The first has no handshake: each request names it instead.
const VERSIONS: [&str; 5] = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const UNSUPPORTED_VERSION: i64 = -32022;

pub(super) struct Handler {
    pub(super) session: Session,
    pub(super) keys: Redactor,
    pub(super) shows_calls: bool,
    pub(super) calls: Arc<AtomicUsize>,
}

impl Handler {
    pub(super) async fn answer(&self, method: &str, params: &Value) -> Result<Value, RpcError> {
        let named = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        if named.is_some_and(|version| !VERSIONS.contains(&version)) {
            let data = json!({ "requested": named, "supported": VERSIONS });
            let error = RpcError::new(UNSUPPORTED_VERSION, "Unsupported protocol version");
            return Err(RpcError { data, ..error });
        }
        let mut result = match method {
            "initialize" => initialized(&params["protocolVersion"]),
            "server/discover" => json!({
                "supportedVersions": VERSIONS,
                "capabilities": { "tools": {} },
                "_meta": { "io.modelcontextprotocol/serverInfo": rpc::implementation() },
            }),
            "ping" => json!({}),
            "tools/list" => {
                json!({ "tools": Value::from_iter(self.session.tools().iter().map(listed)) })
            }
            "tools/call" => self.call(params).await?,
            _ => return Err(RpcError::method_not_found()),
        };
        if named == Some(VERSIONS[0]) {
            result["resultType"] = "complete".into();
            if matches!(method, "server/discover" | "tools/list") {
                result["ttlMs"] = 0.into();
                result["cacheScope"] = "private".into();
            }
        }
        Ok(result)
    }

    /// If the client hangs up, or the server stops, this is dropped and the call is recorded as unfinished.
    async fn call(&self, params: &Value) -> Result<Value, RpcError> {
        let name = params["name"].as_str().ok_or(RpcError::invalid_params("no tool is named"))?;
        let arguments = match &params["arguments"] {
            Value::Null => json!({}),
            arguments => arguments.clone(),
        };
        self.calls.fetch_add(1, Ordering::SeqCst);
        self.show(&headline(name, &arguments));
        let result =
            OpenCall::new(&self.session, &self.keys, name, arguments).run_rust_tool().await;
        if let Err(reason) = &result {
            self.show(&failure_line(name, reason));
        }
        let (Ok(text) | Err(text)) = &result;
        Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": result.is_err() }))
    }

    fn show(&self, line: &str) {
        if self.shows_calls {
            self.session.progress(self.keys.text(line.trim_end().to_owned()));
        }
    }
}

/// Agrees to the client's version, or offers the newest that has a handshake.
fn initialized(wanted: &Value) -> Value {
    let version = VERSIONS[1..].iter().find(|version| wanted == **version).unwrap_or(&VERSIONS[1]);
    json!({
        "protocolVersion": version,
        "capabilities": { "tools": {} },
        "serverInfo": rpc::implementation(),
    })
}

fn listed(tool: &agent::Tool) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "inputSchema": *tool.schema,
        "annotations": { "readOnlyHint": !tool.edits },
        // Claude Code would otherwise keep the description from its model until that searches for it.
        "_meta": { "anthropic/alwaysLoad": true },
    })
}
