//! A session with one MCP server: the handshake, the list of its tools, and requests.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::http::{Failure, Http};
use super::stdio::Stdio;
use crate::shared::rpc::{self, Message};

/// The newest version that has a handshake. A server may answer with an older one, whose tools work alike.
const PROTOCOL_VERSION: &str = "2025-11-25";

/// A list of tools that has more pages is taken to have no end.
const MAX_PAGES: usize = 100;

pub(super) enum Transport {
    Stdio(Box<Stdio>),
    Http(Box<Http>),
}

pub(super) struct Client {
    transport: Transport,
    next_id: AtomicU64,
    /// What the server says about using its tools.
    pub(super) instructions: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tool {
    pub(super) name: String,
    pub(super) description: Option<String>,
    pub(super) input_schema: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Tool>,
    next_cursor: Option<String>,
}

impl Client {
    pub(super) async fn connect(transport: Transport) -> Result<(Self, Vec<Tool>), String> {
        let mut client = Self { transport, next_id: AtomicU64::new(1), instructions: None };
        match client.start().await {
            Ok(tools) => Ok((client, tools)),
            Err(reason) => Err(match &mut client.transport {
                Transport::Stdio(stdio) => stdio.exit_reason().await.unwrap_or(reason),
                Transport::Http(_) => reason,
            }),
        }
    }

    pub(super) async fn request(&self, method: &str, params: Value) -> Result<Value, String> {
        let sent = match self.send(method, params.clone()).await {
            // The server did not act on the request, so it is safe to repeat.
            Err(Failure::SessionExpired) => {
                self.initialize().await?;
                self.send(method, params).await
            }
            sent => sent,
        };
        Ok(sent?)
    }

    pub(super) async fn close(self) {
        match self.transport {
            Transport::Stdio(stdio) => stdio.close().await,
            Transport::Http(http) => http.close().await,
        }
    }

    async fn start(&mut self) -> Result<Vec<Tool>, String> {
        let server = self.initialize().await?;
        self.instructions = server["instructions"].as_str().map(str::to_owned);
        // A server that has only resources or prompts would reject a request for its tools.
        if server["capabilities"]["tools"].is_null() {
            return Ok(Vec::new());
        }
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..MAX_PAGES {
            let page = Page::deserialize(self.request("tools/list", params).await?)
                .map_err(|error| format!("its list of tools is not valid: {error}"))?;
            tools.extend(page.tools);
            match page.next_cursor.filter(|cursor| !cursor.is_empty()) {
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(tools),
            }
        }
        Err(format!("its list of tools has over {MAX_PAGES} pages"))
    }

    async fn initialize(&self) -> Result<Value, Failure> {
        let hello = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {},
            "clientInfo": rpc::implementation(),
        });
        let server = self.send("initialize", hello).await?;
        let (method, params) = ("notifications/initialized".into(), json!({}));
        let done = Message::Notification { method, params };
        match &self.transport {
            Transport::Stdio(stdio) => stdio.notify(&done)?,
            Transport::Http(http) => http.notify(&done).await?,
        }
        Ok(server)
    }

    async fn send(&self, method: &str, params: Value) -> Result<Value, Failure> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let request = Message::Request { id: id.into(), method: method.into(), params };
        match &self.transport {
            Transport::Stdio(stdio) => Ok(stdio.request(id, &request).await?),
            Transport::Http(http) if method == "initialize" => http.initialize(id, &request).await,
            Transport::Http(http) => http.request(id, &request).await,
        }
    }
}
