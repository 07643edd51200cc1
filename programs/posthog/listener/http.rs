//! Serves the listener. Any process or page on the machine can connect, so all that one can cost is bounded.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context as _, anyhow, ensure};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::assets::Assets;
use super::{Listener, Queries, Query, State, decode, items};

/// Where a listener that was started by hand takes a [`Query`].
pub const QUERY_PATH: &str = "/listener";

const MAX_BODY_BYTES: usize = 4 << 20;

/// Any more wait their turn.
const MAX_CONNECTIONS: usize = 32;

/// A connection serves one request, within this time.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(20);

/// How long to wait when a connection cannot be accepted, as when the process has too many open files.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

const JSON: &str = "application/json";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

type Answer = Response<Full<Bytes>>;

pub(super) async fn serve(socket: TcpListener, listener: Listener, queries: Queries) -> Infallible {
    let mut connections = JoinSet::new();
    loop {
        if connections.len() >= MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match socket.accept().await {
            Ok((stream, _)) => _ = connections.spawn(connection(stream, listener.clone(), queries)),
            Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

async fn connection(stream: TcpStream, listener: Listener, queries: Queries) {
    let service = service_fn(|request: Request<Incoming>| async {
        let (head, body) = request.into_parts();
        let body = Limited::new(body, MAX_BODY_BYTES).collect().await.map(|it| it.to_bytes());
        let body =
            body.map_err(|_| anyhow!("it broke off, or has over {} MiB", MAX_BODY_BYTES >> 20));
        let listener = listener.clone();
        // Unpacking and searching would hold up the run's other tasks.
        let answer = move || match queries {
            Queries::OverHttp if head.uri.path() == QUERY_PATH => query(&listener, &head, body),
            _ => allow_any_origin(&head, listener.state().answer(&head, body)),
        };
        tokio::task::spawn_blocking(answer).await
    });
    let served =
        http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service);
    // A connection that breaks is its client's to report.
    _ = tokio::time::timeout(CONNECTION_TIMEOUT, served).await;
}

impl State {
    /// Goes by the end of the path, since a reverse proxy may leave its own start on it.
    fn answer(&mut self, head: &Parts, body: anyhow::Result<Bytes>) -> Answer {
        if head.method == Method::OPTIONS {
            return reply(StatusCode::NO_CONTENT, TEXT, "");
        }
        let request = format!("{} {}", head.method, head.uri.path());
        self.log.requests.add(&request);
        let path = Vec::from_iter(head.uri.path().split('/').filter(|part| !part.is_empty()));
        let answer = match path[..] {
            [.., "static", name] | [.., "static", _, name] => {
                let assets = self.assets.clone().map_or_else(|| Assets::near(&self.dir), Ok);
                let script = assets.and_then(|assets| assets.script(name));
                script.map(|it| ok(SCRIPT, it)).map_err(|why| (StatusCode::NOT_FOUND, why))
            }
            [.., "array", _, "config"] => Ok(ok(JSON, self.settings.config().to_string())),
            [.., "array", token, "config.js"] => Ok(ok(SCRIPT, self.settings.config_script(token))),
            [.., last @ ("flags" | "decide")] => {
                let flags = self.settings.flags(last == "decide");
                self.keep(head, body, "flags").map(|()| ok(JSON, flags.to_string()))
            }
            _ if head.method != Method::POST => Ok(ok(JSON, "{}")),
            _ if text_of(head, header::CONTENT_TYPE).contains("protobuf") => {
                let kind = if path.last() == Some(&"metrics") { "metrics" } else { "logs" };
                self.keep(head, body, kind).map(|()| ok("application/x-protobuf", ""))
            }
            _ => {
                let taken = json!({"status": 1, "results": {}});
                self.keep(head, body, "other").map(|()| ok(JSON, taken.to_string()))
            }
        };
        answer.unwrap_or_else(|(status, why)| {
            self.log.faults.add(&format!("{request}: {why:#}"));
            reply(status, TEXT, format!("{why:#}\n"))
        })
    }

    fn keep(
        &mut self,
        head: &Parts,
        body: anyhow::Result<Bytes>,
        kind: &str,
    ) -> Result<(), (StatusCode, anyhow::Error)> {
        let encoding = text_of(head, header::CONTENT_ENCODING).to_ascii_lowercase();
        let json = body
            .and_then(|body| decode::body(&body, &encoding, text_of(head, header::CONTENT_TYPE)))
            .context("its body was not read, and is not searched")
            .map_err(|why| (StatusCode::BAD_REQUEST, why))?;
        items::split(json, kind, &mut |name, item| self.log.add(name, item));
        Ok(())
    }
}

fn query(listener: &Listener, head: &Parts, body: anyhow::Result<Bytes>) -> Answer {
    let report = body.and_then(|body| {
        // A page sends its origin, or else the name under which it made itself this address.
        let is_direct = listener.host() == format!("http://{}", text_of(head, header::HOST));
        ensure!(is_direct && !head.headers.contains_key(header::ORIGIN), "a page may not ask");
        listener.query(match body.trim_ascii() {
            [] => Query::default(),
            json => serde_json::from_slice(json).context("the query is wrong")?,
        })
    });
    report.map_or_else(
        |why| reply(StatusCode::BAD_REQUEST, TEXT, format!("{why:#}\n")),
        |report| ok(TEXT, report),
    )
}

/// The origin is echoed, since `*` does not hold for a request with credentials.
fn allow_any_origin(head: &Parts, mut answer: Answer) -> Answer {
    let headers = answer.headers_mut();
    for (asked, allowed) in [
        (header::ORIGIN, header::ACCESS_CONTROL_ALLOW_ORIGIN),
        (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ] {
        headers.extend(head.headers.get(asked).map(|value| (allowed, value.clone())));
    }
    headers.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
    answer
}

fn text_of(head: &Parts, name: HeaderName) -> &str {
    head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn ok(content_type: &'static str, body: impl Into<Bytes>) -> Answer {
    reply(StatusCode::OK, content_type, body)
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Answer {
    let mut answer = Response::new(Full::new(body.into()));
    *answer.status_mut() = status;
    answer.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    answer.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    answer
}
