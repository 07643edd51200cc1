//! An MCP server over HTTP with two tools, which keeps the name of each one that is called.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::http::{Response, serve};

/// A hyphen in a name is something that the agents spell in different ways.
pub(crate) const SERVER: &str = "shop-db";
pub(crate) const COUNT: &str = "count-rows";
pub(crate) const DROP: &str = "drop-table";
pub(crate) const RESULT: &str = "7213 rows";

pub(crate) struct Database {
    pub(crate) url: String,
    called: Arc<Mutex<Vec<String>>>,
}

impl Database {
    pub(crate) fn start() -> Self {
        let called = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&called);
        let url = serve(move |target, message| {
            if !target.starts_with("POST") {
                return Response::Status(405);
            }
            let Some(id) = message.get("id") else { return Response::Status(202) };
            let params = &message["params"];
            let result = match message["method"].as_str().unwrap() {
                "initialize" => json!({
                    "protocolVersion": params["protocolVersion"],
                    "capabilities": { "tools": {} },
                    "serverInfo": { "name": SERVER, "version": "1" },
                }),
                "tools/list" => {
                    let schema = json!({ "type": "object", "properties": {} });
                    let tool =
                        |name| json!({ "name": name, "description": name, "inputSchema": schema });
                    json!({ "tools": [tool(COUNT), tool(DROP)] })
                }
                "tools/call" => {
                    log.lock().unwrap().push(params["name"].as_str().unwrap().to_owned());
                    json!({ "content": [{ "type": "text", "text": RESULT }] })
                }
                _ => {
                    let error = json!({ "code": -32601, "message": "no such method" });
                    return Response::Json(json!({ "jsonrpc": "2.0", "id": id, "error": error }));
                }
            };
            Response::Json(json!({ "jsonrpc": "2.0", "id": id, "result": result }))
        });
        Self { url, called }
    }

    pub(crate) fn called(&self) -> Vec<String> {
        self.called.lock().unwrap().clone()
    }
}
