//! Makes one call of a model over HTTP, and makes it again while the fault may pass.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Url};
use serde_json::Value;

use super::ModelApiBuilder;
use super::dialect::{Answer, Dialect, Provider};
use super::fault::{self, Fault, Kind};
use crate::agent::progress::Progress;
use crate::agent::{Error, Reply};
use crate::http;

const FIRST_WAIT: Duration = Duration::from_millis(500);

/// A server that asks for a longer wait than this fails the task. The run can be resumed later.
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);

/// A server that is not there is seldom about to be.
const UNREACHABLE_RETRIES: u32 = 2;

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
        let url = address(options.url.as_deref().unwrap_or(provider.url), provider)?;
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
    ) -> Result<Answer, Fault> {
        let mut retries = 0;
        loop {
            let fault = match self.call_once(body).await {
                Ok(answer) => return Ok(answer),
                Err(fault) => fault,
            };
            let Some(wait) = self.wait(&fault, retries) else { return Err(fault) };
            progress.say(&format!("trying again in {wait:.1?}: {} {fault}", self.name()));
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    /// What a fault that has outlasted its retries means for the attempt.
    pub(super) fn error(&self, fault: &Fault) -> Error {
        let message = format!("{} {fault}", self.name());
        match fault.wait {
            _ if !fault.may_pass() => Error::permanent(message),
            Some(wait) if wait > LONGEST_WAIT => Error::permanent(format!(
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
    fn wait(&self, fault: &Fault, retries: u32) -> Option<Duration> {
        let allowed = match fault.kind {
            Kind::Unreachable | Kind::Garbled => self.max_retries.min(UNREACHABLE_RETRIES),
            _ => self.max_retries,
        };
        let wait = fault.wait.unwrap_or(FIRST_WAIT * (1 << retries.min(6)));
        // Tasks that were turned away together should not come back together.
        let jitter = wait.min(Duration::from_secs(8)).mul_f32(fastrand::f32() / 4.0);
        (fault.may_pass() && retries < allowed && wait <= LONGEST_WAIT).then(|| wait + jitter)
    }

    async fn call_once(&self, body: &Value) -> Result<Answer, Fault> {
        let broken = |error: reqwest::Error| {
            let (connecting, cause) = (error.is_connect(), http::cause(&error.without_url()));
            let kind = match connecting {
                true if cause.contains("certificate") => Kind::Untrusted,
                true => Kind::Unreachable,
                false => Kind::Dropped,
            };
            Fault::new(kind, cause)
        };
        let request = self.client.post(self.url.clone()).headers(self.headers.clone());
        let mut response = request.body(body.to_string()).send().await.map_err(broken)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            // JSON's escapes make a body larger than the reply in it.
            if bytes.len() + chunk.len() > 4 * Reply::LIMIT {
                return Err(Fault::new(Kind::Garbled, "it is far larger than a reply may be"));
            }
            bytes.extend_from_slice(&chunk);
        }

        let text = || String::from_utf8_lossy(&bytes);
        let json = serde_json::from_slice::<Value>(&bytes);
        if !response.status().is_success()
            || json.as_ref().is_ok_and(|json| !json["error"].is_null())
        {
            return Err(Fault::of(response.status(), response.headers(), &text()));
        }
        json.and_then(|json| self.dialect.answer(json)).map_err(|error| {
            Fault::new(Kind::Garbled, format!("{error}, in: {}", fault::message(&text())))
        })
    }
}

/// People give a server's address bare, up to its version, or in full.
fn address(text: &str, provider: &Provider) -> Result<Url, String> {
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
