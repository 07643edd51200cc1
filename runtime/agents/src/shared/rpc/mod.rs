//! JSON-RPC 2.0, in which both ACP and MCP are written.
//!
//! preflow needs a few methods of each. The protocols' own crates have types for all the rest too, which cost
//! every user's first build a quarter of its time. The second tier of tests holds this code to the official SDKs.

#[cfg(any(feature = "acp", feature = "model-api"))]
pub(crate) mod stdio;

use std::fmt;

use serde_json::{Value, json};

/// One message, in either direction. It displays as its JSON, on one line.
pub(crate) enum Message {
    Request { id: Value, method: String, params: Value },
    Notification { method: String, params: Value },
    Response { id: Value, result: Result<Value, RpcError> },
}

/// The error that a peer gives as its answer.
pub(crate) struct RpcError {
    pub(crate) code: i64,
    pub(crate) message: String,
    pub(crate) data: Value,
}

/// How preflow names itself in a handshake.
pub(crate) fn implementation() -> Value {
    json!({ "name": "preflow", "version": env!("CARGO_PKG_VERSION") })
}

impl Message {
    /// Gives `None` for text that is no message.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let Ok(Value::Object(mut fields)) = serde_json::from_str(text) else { return None };
        let mut take = |name| fields.remove(name).unwrap_or_default();
        Some(match (take("id"), take("method"), take("error")) {
            (Value::Null, Value::String(method), _) => {
                Self::Notification { method, params: take("params") }
            }
            (id, Value::String(method), _) => Self::Request { id, method, params: take("params") },
            (Value::Null, _, Value::Null) => return None,
            (id, _, Value::Null) => Self::Response { id, result: Ok(take("result")) },
            (id, _, error) => Self::Response { id, result: Err(RpcError::read(&error)) },
        })
    }

    /// The response to an MCP server's request. preflow offers a server nothing, and only answers its pings.
    #[cfg(feature = "model-api")]
    pub(crate) fn pong_or_refusal(id: Value, method: &str) -> Self {
        let pong = (method == "ping").then(|| json!({}));
        Self::Response { id, result: pong.ok_or_else(RpcError::method_not_found) }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| Value::from(text);
        f.write_str(r#"{"jsonrpc":"2.0","#)?;
        match self {
            Self::Request { id, method, params } => {
                write!(f, r#""id":{id},"method":{},"params":{params}"#, quoted(method))
            }
            Self::Notification { method, params } => {
                write!(f, r#""method":{},"params":{params}"#, quoted(method))
            }
            Self::Response { id, result: Ok(result) } => {
                write!(f, r#""id":{id},"result":{result}"#)
            }
            Self::Response { id, result: Err(RpcError { code, message, data }) } => {
                let error = json!({ "code": code, "message": message, "data": data });
                write!(f, r#""id":{id},"error":{error}"#)
            }
        }?;
        f.write_str("}")
    }
}

impl RpcError {
    pub(crate) fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Value::Null }
    }

    pub(crate) fn method_not_found() -> Self {
        Self::new(-32601, "Method not found")
    }

    #[cfg(any(feature = "acp", feature = "cmd"))]
    pub(crate) fn invalid_params(reason: impl fmt::Display) -> Self {
        Self::new(-32602, format!("Invalid params: {reason}"))
    }

    fn read(error: &Value) -> Self {
        Self {
            code: error["code"].as_i64().unwrap_or_default(),
            message: error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned),
            data: error["data"].clone(),
        }
    }
}

impl fmt::Display for RpcError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.data {
            Value::Null => f.write_str(&self.message),
            data => write!(f, "{} ({data})", self.message),
        }
    }
}
