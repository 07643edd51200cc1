//! A conversation in terms that fit every provider, and what a provider must do to speak it.

use preflow_engine::agent::Usage;
use serde_json::Value;

use crate::config::Price;

/// One provider's way of writing requests and answers.
pub(crate) trait Dialect: std::fmt::Debug + Send + Sync {
    fn provider(&self) -> &'static Provider;
    fn body(&self, call: &Call<'_>) -> Value;
    fn answer(&self, body: Value) -> Result<Answer, serde_json::Error>;
}

/// Where a provider is, and how it is given a key.
pub(crate) struct Provider {
    pub(super) name: &'static str,
    pub(super) url: &'static str,
    /// What follows `/v1`.
    pub(super) path: &'static str,
    pub(super) key_env: &'static str,
    /// The header that carries the key, and what stands before the key in it.
    pub(super) key_header: (&'static str, &'static str),
    pub(super) headers: &'static [(&'static str, &'static str)],
}

/// One call of a model.
pub(crate) struct Call<'a> {
    pub(super) model: &'a str,
    pub(super) effort: Option<&'a str>,
    pub(super) max_output_tokens: Option<u32>,
    pub(super) system: &'a str,
    pub(super) messages: &'a [Message],
    pub(super) tools: &'a [ToolSpec],
    /// The schema that the answer must fit. With one, no tool may be called.
    pub(super) schema: Option<&'a Value>,
}

pub(crate) enum Message {
    User(String),
    /// As the provider wrote it, since it wants its reasoning and signatures back unchanged.
    Assistant(Value),
    Results(Vec<ToolResult>),
}

pub(crate) struct ToolSpec {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) parameters: Value,
}

pub(crate) struct ToolCall {
    pub(super) id: String,
    pub(super) name: String,
    /// The error says why they cannot be parsed.
    pub(super) arguments: Result<Value, String>,
}

pub(crate) struct ToolResult {
    pub(super) id: String,
    pub(super) output: Result<String, String>,
}

pub(crate) struct Answer {
    /// What goes back in the next call, as [`Message::Assistant`].
    pub(super) message: Value,
    pub(super) text: String,
    pub(super) calls: Vec<ToolCall>,
    pub(super) stop: Stop,
    pub(super) tokens: Tokens,
}

/// Why a model stopped.
#[derive(PartialEq, Eq)]
pub(crate) enum Stop {
    Finished,
    /// At the limit on its tokens, or the end of its context.
    CutOff,
    /// The provider paused a long turn, and continues when the answer is sent back.
    Paused,
    Refused(String),
    /// The provider says that the answer is not to be used.
    Invalid(String),
}

/// The tokens of one call. No token is counted twice.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tokens {
    pub(super) uncached_input: u64,
    pub(super) cache_read: u64,
    pub(super) cache_write: u64,
    pub(super) output: u64,
}

impl Tokens {
    pub(super) fn usage(self, price: Option<&Price>) -> Usage {
        let input =
            self.uncached_input.saturating_add(self.cache_read).saturating_add(self.cache_write);
        let usage = Usage::tokens(input, self.output);
        let Some(price) = price else { return usage };
        let parts = [
            (self.uncached_input, price.input),
            (self.cache_read, price.cache_read.unwrap_or(price.input)),
            (self.cache_write, price.cache_write.unwrap_or(price.input)),
            (self.output, price.output),
        ];
        usage.costing(parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6)
    }
}

/// A count in a provider's `usage`, where any field may be missing or null.
pub(super) fn count(tokens: &Value) -> u64 {
    tokens.as_u64().unwrap_or(0)
}
