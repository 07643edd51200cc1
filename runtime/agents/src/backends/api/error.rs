//! Classifies the errors of a call by what to do about them. The status alone does not tell: a 429 may
//! be a rate limit that passes in a second, or a quota that is spent until next month.

use std::fmt;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ErrorKind {
    Unreachable,
    Untrusted,
    Disconnected,
    RateLimit,
    Overloaded,
    /// A success that is not this API's answer.
    InvalidResponse,
    BadKey,
    Quota,
    ContextTooLong,
    Rejected,
}

/// Why a call gave no answer.
#[derive(Debug)]
pub(super) struct CallError {
    pub(super) kind: ErrorKind,
    /// How long the server asks the client to wait.
    pub(super) retry_after: Option<Duration>,
    status: Option<StatusCode>,
    detail: String,
}

/// Text that signals a spent quota or balance: OpenAI's codes, then Anthropic's codes and wording.
const QUOTA_PATTERNS: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit",
    "usage_limit",
    "billing_hard_limit",
    "billing_error",
    "credit balance is too low",
    "api usage limits",
];

/// Text that signals too long a request: OpenAI's, Anthropic's, llama.cpp's and other servers'.
const TOO_LONG_PATTERNS: &[&str] = &[
    "context_length_exceeded",
    "request too large",
    "prompt is too long",
    "exceed context limit",
    "exceed_context_size",
    "context length",
    "context window",
];

impl CallError {
    pub(super) fn new(kind: ErrorKind, detail: impl Into<String>) -> Self {
        Self { kind, retry_after: None, status: None, detail: detail.into() }
    }

    /// Classifies an error response.
    pub(super) fn from_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let lower = body.to_lowercase();
        let mentions = |patterns: &[&str]| patterns.iter().any(|pattern| lower.contains(pattern));
        let kind = match status.as_u16() {
            401 => ErrorKind::BadKey,
            402 => ErrorKind::Quota,
            413 => ErrorKind::ContextTooLong,
            _ if mentions(QUOTA_PATTERNS) => ErrorKind::Quota,
            _ if mentions(TOO_LONG_PATTERNS) => ErrorKind::ContextTooLong,
            429 => ErrorKind::RateLimit,
            _ if headers.get("x-should-retry").is_some_and(|retry| retry == "false") => {
                ErrorKind::Rejected
            }
            // Some gateways put an upstream error in the body of a success.
            200..=299 | 408 | 409 | 500 | 502.. => ErrorKind::Overloaded,
            _ => ErrorKind::Rejected,
        };
        let location = headers.get("location").and_then(|location| location.to_str().ok());
        let detail =
            location.map_or_else(|| server_message(body), |to| format!("it has moved to {to}"));
        Self { kind, retry_after: retry_after(headers), status: Some(status), detail }
    }

    /// Whether the same call might succeed later.
    pub(super) fn is_transient(&self) -> bool {
        matches!(
            self.kind,
            ErrorKind::Unreachable
                | ErrorKind::Disconnected
                | ErrorKind::RateLimit
                | ErrorKind::Overloaded
                | ErrorKind::InvalidResponse
        )
    }

    /// Whether the server rejected the call for its schema, or for the tools that a schema displaces.
    pub(super) fn rejects_schema(&self) -> bool {
        let detail = self.detail.to_lowercase();
        let patterns =
            ["schema", "response_format", "output_config", "output format", "grammar", "tools"];
        self.kind == ErrorKind::Rejected && patterns.iter().any(|pattern| detail.contains(pattern))
    }
}

/// The rest of a sentence that starts with the server's name.
impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            ErrorKind::Unreachable => "cannot be reached",
            ErrorKind::Untrusted => "is not trusted",
            ErrorKind::Disconnected => "dropped the connection",
            ErrorKind::RateLimit => "reports a rate limit",
            ErrorKind::Overloaded => "is overloaded or failing",
            ErrorKind::InvalidResponse => "sent something other than a model's answer",
            ErrorKind::BadKey => "did not accept the key",
            ErrorKind::Quota => "says that the quota is spent",
            ErrorKind::ContextTooLong => {
                "says that the request is too long for the model's context"
            }
            ErrorKind::Rejected => "refused the request",
        })?;
        if let Some(status) = self.status {
            write!(f, " (HTTP {})", status.as_u16())?;
        }
        if !self.detail.is_empty() {
            write!(f, ": {}", self.detail)?;
        }
        Ok(())
    }
}

/// The server's error message, on one line and cut between words.
pub(super) fn server_message(body: &str) -> String {
    const MAX_BYTES: usize = 600;
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let pointers = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    let text = pointers.iter().find_map(|pointer| json.pointer(pointer)?.as_str()).unwrap_or(body);
    let mut line = String::new();
    for word in text.split_whitespace() {
        if line.len() + word.len() > MAX_BYTES {
            return line + "…";
        }
        line.extend([word, " "]);
    }
    line.trim_end().to_owned()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    if let Some(wait) = header("retry-after-ms").and_then(seconds) {
        return Some(wait / 1000);
    }
    let text = header("retry-after")?;
    let until = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    seconds(text).or_else(until)
}
