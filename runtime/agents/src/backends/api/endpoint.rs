//! Makes one call of a model over HTTP, and retries it after a transient error.

use std::time::Duration;

use preflow_engine::agent::{Error, Reply};
use preflow_engine::sys::http;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Url};
use serde_json::Value;

use super::ModelApiBuilder;
use super::dialect::{Answer, Dialect, Provider};
use super::error::{CallError, ErrorKind, server_message};
use crate::shared::progress::Progress;

const INITIAL_RETRY_DELAY: Duration = Duration::from_millis(500);

/// A server that asks for a longer wait than this fails the task. The run can be resumed later.
const MAX_RETRY_DELAY: Duration = Duration::from_secs(5 * 60);

/// An unreachable server seldom comes up soon, so it gets fewer retries.
const MAX_UNREACHABLE_RETRIES: u32 = 2;

/// A server, and the pool of connections to it that all tasks share.
#[derive(Debug)]
pub(super) struct Endpoint {
    dialect: &'static dyn Dialect,
    client: Client,
    url: Url,
    headers: HeaderMap,
    max_retries: u32,
}

impl Endpoint {
    pub(super) fn new(options: &ModelApiBuilder) -> Result<Self, String> {
        let provider = options.dialect.provider();
        let url = endpoint_url(options.url.as_deref().unwrap_or(provider.url), provider)?;
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for &(name, value) in provider.headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        if let Some(key) = &options.key {
            let (name, scheme) = provider.key_header;
            let mut value = HeaderValue::try_from(format!("{scheme}{}", key.expose().trim()))
                .map_err(|_| "the key holds a line break or another control character")?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let client = http::client(&url, &options.toolbox.env)?;
        Ok(Self {
            dialect: options.dialect,
            client,
            url,
            headers,
            max_retries: options.max_retries,
        })
    }

    pub(super) async fn call(
        &self,
        body: &Value,
        progress: &mut Progress,
    ) -> Result<Answer, CallError> {
        let mut retries = 0;
        loop {
            let error = match self.call_once(body).await {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let Some(wait) = self.retry_delay(&error, retries) else { return Err(error) };
            progress.message(&format!("trying again in {wait:.1?}: {} {error}", self.name()));
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    /// The attempt's error for a call that will not be retried.
    pub(super) fn agent_error(&self, error: &CallError) -> Error {
        let message = format!("{} {error}", self.name());
        match error.retry_after {
            _ if !error.is_transient() => Error::permanent(message),
            Some(wait) if wait > MAX_RETRY_DELAY => Error::permanent(format!(
                "{message}; it asks to wait {} minutes",
                wait.as_secs() / 60
            )),
            _ => Error::new(message),
        }
    }

    /// The address without its user and its query, where keys may be.
    fn name(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// How long to wait before trying again, unless it is time to give up.
    fn retry_delay(&self, error: &CallError, retries: u32) -> Option<Duration> {
        let allowed = match error.kind {
            ErrorKind::Unreachable | ErrorKind::InvalidResponse => {
                self.max_retries.min(MAX_UNREACHABLE_RETRIES)
            }
            _ => self.max_retries,
        };
        let wait = error.retry_after.unwrap_or(INITIAL_RETRY_DELAY * (1 << retries.min(6)));
        // Tasks that failed together should not all retry together.
        let jitter = wait.min(Duration::from_secs(8)).mul_f32(fastrand::f32() / 4.0);
        (error.is_transient() && retries < allowed && wait <= MAX_RETRY_DELAY)
            .then(|| wait + jitter)
    }

    async fn call_once(&self, body: &Value) -> Result<Answer, CallError> {
        let transport_error = |error: reqwest::Error| {
            let (connecting, cause) = (error.is_connect(), http::cause(&error.without_url()));
            let kind = match connecting {
                true if cause.contains("certificate") => ErrorKind::Untrusted,
                true => ErrorKind::Unreachable,
                false => ErrorKind::Disconnected,
            };
            CallError::new(kind, cause)
        };
        let request = self.client.post(self.url.clone()).headers(self.headers.clone());
        let mut response = request.body(body.to_string()).send().await.map_err(transport_error)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_error)? {
            // JSON's escapes make a body larger than the reply in it.
            if bytes.len() + chunk.len() > 4 * Reply::LIMIT {
                return Err(CallError::new(
                    ErrorKind::InvalidResponse,
                    "it is far larger than a reply may be",
                ));
            }
            bytes.extend_from_slice(&chunk);
        }

        let text = || String::from_utf8_lossy(&bytes);
        let json = serde_json::from_slice::<Value>(&bytes);
        if !response.status().is_success()
            || json.as_ref().is_ok_and(|json| !json["error"].is_null())
        {
            return Err(CallError::from_response(response.status(), response.headers(), &text()));
        }
        json.and_then(|json| self.dialect.answer(json)).map_err(|error| {
            CallError::new(
                ErrorKind::InvalidResponse,
                format!("{error}, in: {}", server_message(&text())),
            )
        })
    }
}

/// People give a server's address bare, up to its version, or in full.
fn endpoint_url(text: &str, provider: &Provider) -> Result<Url, String> {
    let mut url = http::url(text)?;
    let base = url.path().trim_end_matches('/').to_owned();
    if !base.ends_with(provider.path) {
        // A provider whose own address stops short of the version has clients that always add it.
        let adds_version =
            base.is_empty() || !provider.url.ends_with("/v1") && !base.ends_with("/v1");
        url.set_path(&format!("{base}{}/{}", if adds_version { "/v1" } else { "" }, provider.path));
    }
    Ok(url)
}
