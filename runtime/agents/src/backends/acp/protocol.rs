//! What preflow reads of an agent's messages. As the protocol asks, an optional field that cannot be read counts
//! as absent, and an item that cannot be read is left out of its list.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

/// An agent's own additions to a message.
pub(super) type Meta = Map<String, Value>;

/// A block of a prompt that holds text.
pub(super) fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// The text of a block, if it is of that kind.
pub(super) fn text_of(block: &Value) -> Option<&str> {
    block["text"].as_str().filter(|_| block["type"] == "text")
}

/// A `session/update` of a kind that matters here.
pub(super) enum Update {
    Text(String),
    ToolCall(ToolCallUpdate),
    ToolCallUpdate(ToolCallUpdate),
    /// What the session has cost so far.
    Cost(f64),
}

impl Update {
    pub(super) fn read(update: &Value) -> Option<Self> {
        let call = || ToolCallUpdate::deserialize(update).ok();
        match update["sessionUpdate"].as_str()? {
            "agent_message_chunk" => Some(Self::Text(text_of(&update["content"])?.to_owned())),
            "tool_call" => call().map(Self::ToolCall),
            "tool_call_update" => call().map(Self::ToolCallUpdate),
            "usage_update" => update["cost"]["amount"].as_f64().map(Self::Cost),
            _ => None,
        }
    }
}

/// A call of a tool, after all its updates so far.
#[derive(Default)]
pub(super) struct ToolCall {
    pub(super) title: String,
    pub(super) name: Option<String>,
    pub(super) kind: ToolKind,
    pub(super) status: Status,
    pub(super) content: Vec<Content>,
    pub(super) locations: Vec<Location>,
    pub(super) raw_input: Option<Value>,
    pub(super) raw_output: Option<Value>,
    pub(super) meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolCallUpdate {
    pub(super) tool_call_id: String,
    #[serde(default, deserialize_with = "lenient")]
    pub(super) title: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    name: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    kind: Option<ToolKind>,
    #[serde(default, deserialize_with = "lenient")]
    status: Option<Status>,
    #[serde(default, deserialize_with = "lenient_list")]
    content: Option<Vec<Content>>,
    #[serde(default, deserialize_with = "lenient_list")]
    locations: Option<Vec<Location>>,
    raw_input: Option<Value>,
    raw_output: Option<Value>,
    #[serde(default, deserialize_with = "lenient", rename = "_meta")]
    pub(super) meta: Option<Meta>,
}

impl ToolCall {
    pub(super) fn update(&mut self, update: ToolCallUpdate) {
        fn replace<T>(field: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *field = value;
            }
        }
        replace(&mut self.title, update.title);
        replace(&mut self.name, update.name.map(Some));
        replace(&mut self.kind, update.kind);
        replace(&mut self.status, update.status);
        replace(&mut self.content, update.content);
        replace(&mut self.locations, update.locations);
        replace(&mut self.raw_input, update.raw_input.map(Some));
        replace(&mut self.raw_output, update.raw_output.map(Some));
        self.meta.extend(update.meta.unwrap_or_default());
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum ToolKind {
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Completed,
    Failed,
    #[default]
    #[serde(other)]
    Open,
}

/// What an agent shows of a call.
#[derive(Deserialize)]
#[serde(tag = "type")]
pub(super) enum Content {
    #[serde(rename = "content")]
    Block { content: Value },
    #[serde(rename = "diff")]
    Diff { path: PathBuf },
}

#[derive(Deserialize)]
pub(super) struct Location {
    pub(super) path: PathBuf,
}

/// The parameters of `session/request_permission`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionRequest {
    pub(super) tool_call: ToolCallUpdate,
    pub(super) options: Vec<PermissionOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionOption {
    pub(super) option_id: String,
    pub(super) kind: String,
}

/// The result of `session/prompt`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TurnEnd {
    pub(super) stop_reason: StopReason,
    #[serde(default, deserialize_with = "lenient")]
    pub(super) usage: Option<Tokens>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum StopReason {
    EndTurn,
    MaxTokens,
    MaxTurnRequests,
    Refusal,
    Cancelled,
}

#[derive(Deserialize)]
pub(super) struct Tokens {
    #[serde(rename = "totalTokens")]
    pub(super) total: u64,
    #[serde(rename = "inputTokens")]
    pub(super) input: u64,
    #[serde(rename = "outputTokens")]
    pub(super) output: u64,
}

fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    field: D,
) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(Value::deserialize(field)?).ok())
}

fn lenient_list<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    field: D,
) -> Result<Option<Vec<T>>, D::Error> {
    let Value::Array(items) = Value::deserialize(field)? else { return Ok(None) };
    Ok(Some(items.into_iter().filter_map(|item| T::deserialize(item).ok()).collect()))
}
