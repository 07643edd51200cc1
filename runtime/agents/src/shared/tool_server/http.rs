//! Streamable HTTP behind a bearer token. Any process on the machine can connect, so all that it can cost
//! without the token is bounded. The token also says whose call it is, so there are no sessions.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use subtle::ConstantTimeEq;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinSet;

use super::handler::Handler;
use crate::shared::rpc::Message;

const MAX_BODY_BYTES: usize = 4 << 20;

/// Any more wait their turn.
const MAX_CONNECTIONS: usize = 64;

/// How long a client has to send its headers, and then a body that will be refused.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// How long to wait when a connection cannot be accepted, as when the process has too many open files.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

/// How long a server stays to tell late callers that its attempt is over.
const LINGER: Duration = Duration::from_secs(30);

/// Each one that stays holds a socket, and a process has few.
static LINGERING: Semaphore = Semaphore::const_new(32);

type Answer = Response<Full<Bytes>>;

enum Gate {
    Open { token: String, handler: Handler },
    Closed,
}

/// Serves until the sender of `over` is dropped, which closes every connection.
pub(super) async fn serve(
    listener: TcpListener,
    token: String,
    handler: Handler,
    over: oneshot::Receiver<Infallible>,
) {
    tokio::select! {
        biased;
        _ = over => {}
        () = accept(&listener, Gate::Open { token, handler }) => {}
    }
    if let Ok(_place) = LINGERING.try_acquire() {
        _ = tokio::time::timeout(LINGER, accept(&listener, Gate::Closed)).await;
    }
}

async fn accept(listener: &TcpListener, gate: Gate) {
    let (gate, mut connections) = (Arc::new(gate), JoinSet::new());
    loop {
        if connections.len() >= MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match listener.accept().await {
            Ok((stream, _)) => _ = connections.spawn(Arc::clone(&gate).connection(stream)),
            Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

impl Gate {
    async fn connection(self: Arc<Self>, stream: TcpStream) {
        let service =
            service_fn(|request| async { Ok::<_, Infallible>(self.answer(request).await) });
        let mut http = http1::Builder::new();
        // An idle connection would hold one of the few places.
        http.keep_alive(false).timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
        // A connection that breaks is its client's to report.
        _ = http.serve_connection(TokioIo::new(stream), service).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Answer {
        let header = request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok());
        let bearer = header.and_then(|it| it.split_once(' '));
        let given = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let refusal = match (self, given.map(|(_, token)| token.trim().as_bytes())) {
            (Self::Open { token, handler }, Some(given))
                if given.ct_eq(token.as_bytes()).into() =>
            {
                return exchange(handler, request).await;
            }
            (Self::Open { .. }, Some(_)) => {
                unauthorized("the token is not this attempt's; each attempt has its own\n")
            }
            (Self::Open { .. }, None) => unauthorized(
                "the request has no token; send `Authorization: Bearer $PREFLOW_MCP_TOKEN`\n",
            ),
            (Self::Closed, _) => {
                text(StatusCode::GONE, "the task's attempt is over, so its tools are closed\n")
            }
        };
        // To close a connection with unread input resets it, and the client would never see the reason.
        let mut body = Limited::new(request.into_body(), MAX_BODY_BYTES);
        let discard = async { while let Some(Ok(_)) = body.frame().await {} };
        _ = tokio::time::timeout(READ_TIMEOUT, discard).await;
        refusal
    }
}

/// Answers one message from a client that has the token.
async fn exchange(handler: &Handler, request: Request<Incoming>) -> Answer {
    if request.method() != Method::POST {
        let mut answer = text(StatusCode::METHOD_NOT_ALLOWED, "this server opens no stream\n");
        answer.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        return answer;
    }
    let body = match Limited::new(request.into_body(), MAX_BODY_BYTES).collect().await {
        Ok(body) => body.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => {
            return text(StatusCode::PAYLOAD_TOO_LARGE, "a request may have 4 MiB\n");
        }
        Err(_) => return text(StatusCode::BAD_REQUEST, "the body was cut off\n"),
    };
    match str::from_utf8(&body).ok().and_then(Message::parse) {
        Some(Message::Request { id, method, params }) => {
            let response = Message::Response { id, result: handler.answer(&method, &params).await };
            let mut answer = Response::new(Full::from(response.to_string()));
            answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            answer
        }
        Some(_) => text(StatusCode::ACCEPTED, ""),
        None => text(StatusCode::BAD_REQUEST, "the body is not one JSON-RPC message\n"),
    }
}

fn unauthorized(reason: &'static str) -> Answer {
    let mut answer = text(StatusCode::UNAUTHORIZED, reason);
    answer.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    answer
}

fn text(status: StatusCode, text: &'static str) -> Answer {
    let mut answer = Response::new(Full::from(text));
    *answer.status_mut() = status;
    answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    answer
}
