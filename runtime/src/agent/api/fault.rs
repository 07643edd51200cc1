//! Sorts what can go wrong with a call by what to do about it. The status alone does not tell: a 429 may
//! be a rate limit that passes in a second, or a quota that is spent until next month.

use std::fmt;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unreachable,
    Untrusted,
    Dropped,
    RateLimit,
    Overload,
    /// A success that is not this API's answer.
    Garbled,
    BadKey,
    Quota,
    ContextTooLong,
    Rejected,
}

/// Why a call gave no answer.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) kind: Kind,
    /// How long the server asks to be left alone.
    pub(super) wait: Option<Duration>,
    status: Option<StatusCode>,
    detail: String,
}

/// Marks of a spent quota or balance: OpenAI's codes, then Anthropic's codes and wording.
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit",
    "usage_limit",
    "billing_hard_limit",
    "billing_error",
    "credit balance is too low",
    "api usage limits",
];

/// Marks of a request that does not fit: OpenAI's, Anthropic's, llama.cpp's and other servers'.
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "request too large",
    "prompt is too long",
    "exceed context limit",
    "exceed_context_size",
    "context length",
    "context window",
];

impl Fault {
    pub(super) fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self { kind, wait: None, status: None, detail: detail.into() }
    }

    /// The fault that an error response tells of.
    pub(super) fn of(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let lower = body.to_lowercase();
        let says = |marks: &[&str]| marks.iter().any(|mark| lower.contains(mark));
        let kind = match status.as_u16() {
            401 => Kind::BadKey,
            402 => Kind::Quota,
            413 => Kind::ContextTooLong,
            _ if says(QUOTA) => Kind::Quota,
            _ if says(TOO_LONG) => Kind::ContextTooLong,
            429 => Kind::RateLimit,
            _ if headers.get("x-should-retry").is_some_and(|retry| retry == "false") => {
                Kind::Rejected
            }
            // Some gateways put an upstream error in the body of a success.
            200..=299 | 408 | 409 | 500 | 502.. => Kind::Overload,
            _ => Kind::Rejected,
        };
        let location = headers.get("location").and_then(|location| location.to_str().ok());
        let detail = location.map_or_else(|| message(body), |to| format!("it has moved to {to}"));
        Self { kind, wait: retry_after(headers), status: Some(status), detail }
    }

    /// Whether the same call might succeed later.
    pub(super) fn may_pass(&self) -> bool {
        matches!(
            self.kind,
            Kind::Unreachable | Kind::Dropped | Kind::RateLimit | Kind::Overload | Kind::Garbled
        )
    }

    /// Whether the server turned the call down for its schema, or for the tools that a schema displaces.
    pub(super) fn blames_schema(&self) -> bool {
        let detail = self.detail.to_lowercase();
        let marks =
            ["schema", "response_format", "output_config", "output format", "grammar", "tools"];
        self.kind == Kind::Rejected && marks.iter().any(|mark| detail.contains(mark))
    }
}

/// Follows the server's name.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Unreachable => "cannot be reached",
            Kind::Untrusted => "is not trusted",
            Kind::Dropped => "dropped the connection",
            Kind::RateLimit => "reports a rate limit",
            Kind::Overload => "is overloaded or failing",
            Kind::Garbled => "sent something other than a model's answer",
            Kind::BadKey => "did not accept the key",
            Kind::Quota => "says that the quota is spent",
            Kind::ContextTooLong => "says that the request is too long for the model's context",
            Kind::Rejected => "refused the request",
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

/// The server's own words, on one line and cut between words.
pub(super) fn message(body: &str) -> String {
    const MOST_BYTES: usize = 600;
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    let text = places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body);
    let mut line = String::new();
    for word in text.split_whitespace() {
        if line.len() + word.len() > MOST_BYTES {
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
