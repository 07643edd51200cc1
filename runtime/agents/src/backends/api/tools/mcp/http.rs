//! An MCP server at an address, over streamable HTTP. Each request is a POST, whose response is one message or
//! a stream of them.

use std::collections::BTreeMap;
use std::io;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use preflow_engine::sys::http;
use preflow_engine::sys::process::Env;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use serde_json::Value;
use sse_stream::SseStream;

use crate::backends::api::error::server_message;
use crate::backends::api::lock::lock;
use crate::backends::api::receive::is_event_stream;
use crate::shared::exit::GRACE_PERIOD;
use crate::shared::rpc::Message;
use crate::shared::rpc::stdio::MAX_MESSAGE_BYTES;

const SESSION_ID: &str = "mcp-session-id";
const PROTOCOL_VERSION: &str = "mcp-protocol-version";

/// How long to wait before a stream is resumed, unless the server says.
const RESUME_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Http {
    client: reqwest::Client,
    url: Url,
    headers: HeaderMap,
    /// The headers that the handshake settles.
    session: Mutex<HeaderMap>,
}

pub(super) enum Failure {
    /// The server has forgotten the session, and wants a new handshake.
    SessionExpired,
    Other(String),
}

impl Http {
    pub(super) fn new(
        url: &str,
        configured: BTreeMap<String, String>,
        env: &Env,
    ) -> Result<Self, String> {
        let (url, mut headers) = (http::url(url)?, HeaderMap::new());
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        for (name, value) in configured {
            let invalid = || format!("the header `{name}` is not valid");
            let mut value = HeaderValue::try_from(value).map_err(|_| invalid())?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(&name).map_err(|_| invalid())?, value);
        }
        Ok(Self { client: http::client(&url, env)?, url, headers, session: Mutex::default() })
    }

    /// Makes the request that starts a session.
    pub(super) async fn initialize(&self, id: u64, request: &Message) -> Result<Value, Failure> {
        self.session().clear();
        let response = self.post(request).await?;
        if let Some(session) = response.headers().get(SESSION_ID) {
            self.session().insert(SESSION_ID, session.clone());
        }
        let server = self.result(id, response).await?;
        if let Some(Ok(version)) = server["protocolVersion"].as_str().map(HeaderValue::from_str) {
            self.session().insert(PROTOCOL_VERSION, version);
        }
        Ok(server)
    }

    pub(super) async fn request(&self, id: u64, request: &Message) -> Result<Value, Failure> {
        let response = self.post(request).await?;
        Ok(self.result(id, response).await?)
    }

    pub(super) async fn notify(&self, message: &Message) -> Result<(), Failure> {
        self.post(message).await.map(drop)
    }

    /// Lets the server free the session. It is not obliged to.
    pub(super) async fn close(self) {
        if self.session().contains_key(SESSION_ID) {
            _ = self.start(Method::DELETE).timeout(GRACE_PERIOD).send().await;
        }
    }

    /// Reads the result of the request `id`. A server may end a stream early, and have it resumed.
    async fn result(&self, id: u64, mut response: Response) -> Result<Value, String> {
        if !is_event_stream(&response) {
            let text = text(response).await?;
            let Some(Message::Response { result, .. }) = Message::parse(&text) else {
                return Err(format!("its answer is no MCP message: {}", server_message(&text)));
            };
            return result.map_err(|error| error.to_string());
        }
        let (mut last_event, mut delay) = (None, RESUME_DELAY);
        loop {
            let mut events = pin!(SseStream::from_bytes_stream(body(response)));
            let mut end = "it ended its stream before it answered".to_owned();
            while let Some(event) = events.next().await {
                let Ok(event) = event.inspect_err(|error| end = http::cause(error)) else { break };
                last_event = event.id.or(last_event);
                delay = event.retry.map_or(delay, Duration::from_millis);
                match event.data.as_deref().and_then(Message::parse) {
                    Some(Message::Response { id: answered, result }) if answered == id => {
                        return result.map_err(|error| error.to_string());
                    }
                    Some(Message::Request { id, method, .. }) => {
                        self.notify(&Message::pong_or_refusal(id, &method)).await?;
                    }
                    _ => {}
                }
            }
            let Some(last_event) = &last_event else { return Err(end) };
            tokio::time::sleep(delay).await;
            response =
                self.send(self.start(Method::GET).header("last-event-id", last_event)).await?;
        }
    }

    async fn post(&self, message: &Message) -> Result<Response, Failure> {
        let post = self.start(Method::POST).header(CONTENT_TYPE, "application/json");
        self.send(post.body(message.to_string())).await
    }

    fn start(&self, method: Method) -> RequestBuilder {
        let request = self.client.request(method, self.url.clone());
        request.headers(self.headers.clone()).headers(self.session().clone())
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        // The address may hold a key.
        let response = request.send().await.map_err(|error| http::cause(&error.without_url()))?;
        Err(match response.status() {
            status if status.is_success() => return Ok(response),
            StatusCode::NOT_FOUND if self.session().contains_key(SESSION_ID) => {
                Failure::SessionExpired
            }
            StatusCode::UNAUTHORIZED => {
                Failure::Other("it wants a key, or did not accept the one in its `headers`".into())
            }
            status => {
                let said = server_message(&text(response).await?);
                Failure::Other(format!("it answered {status} {said}").trim_end().to_owned())
            }
        })
    }

    fn session(&self) -> MutexGuard<'_, HeaderMap> {
        lock(&self.session)
    }
}

/// A response's body, which fails once it is too long.
fn body(response: Response) -> impl Stream<Item = io::Result<Bytes>> {
    let mut read = 0;
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(http::cause(&error.without_url())))?;
        read += chunk.len();
        if read > MAX_MESSAGE_BYTES {
            return Err(io::Error::other("its answer is too long"));
        }
        Ok(chunk)
    })
}

async fn text(response: Response) -> Result<String, String> {
    let bytes = body(response).map_ok(Vec::from).try_concat().await;
    Ok(String::from_utf8_lossy(&bytes.map_err(|error| error.to_string())?).into_owned())
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self::Other(reason)
    }
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::SessionExpired => "it has forgotten the session".into(),
            Failure::Other(reason) => reason,
        }
    }
}
