//! Reads the answer to one call, whether it is streamed or comes whole.

use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use preflow_engine::agent::{Reply, TextStream};
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::Value;
use sse_stream::SseStream;
use tokio::time::timeout;

use super::dialect::{Answer, Dialect, Step, Stop};
use super::error::{CallError, ErrorKind, server_message};

/// JSON's escapes make a body larger than the reply in it.
const MAX_BODY_BYTES: usize = 4 * Reply::LIMIT;

/// A stream wraps every few letters in an event of some hundred bytes.
const MAX_STREAM_BYTES: usize = 16 * Reply::LIMIT;

/// A connection is used again only if it was read to its end, which a server sends at once or never.
const END_TIMEOUT: Duration = Duration::from_millis(100);

/// A server may stream or not, whatever it was asked, so its content type decides.
pub(super) async fn receive(
    response: Response,
    dialect: &dyn Dialect,
    stall_timeout: Duration,
    mut shown: TextStream,
) -> Result<Answer, CallError> {
    let answer = if is_event_stream(&response) && response.status().is_success() {
        streamed(response, dialect, stall_timeout, &mut shown).await?
    } else {
        let answer = whole(response, dialect).await?;
        shown.push(&answer.text);
        answer
    };
    if answer.stop == Stop::Finished {
        shown.finish();
    }
    Ok(answer)
}

pub(super) fn is_event_stream(response: &Response) -> bool {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    content_type.is_some_and(|it| it.to_lowercase().starts_with("text/event-stream"))
}

async fn whole(mut response: Response, dialect: &dyn Dialect) -> Result<Answer, CallError> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MAX_BODY_BYTES {
            return Err(CallError::oversized());
        }
        bytes.extend_from_slice(&chunk);
    }
    let text = || String::from_utf8_lossy(&bytes);
    let json = serde_json::from_slice::<Value>(&bytes);
    if !response.status().is_success() || json.as_ref().is_ok_and(is_error) {
        return Err(CallError::from_response(response.status(), response.headers(), &text()));
    }
    json.and_then(|json| dialect.answer(json)).map_err(|error| {
        let detail = format!("{error}, in: {}", server_message(&text()));
        CallError::new(ErrorKind::InvalidResponse, detail)
    })
}

async fn streamed(
    response: Response,
    dialect: &dyn Dialect,
    stall_timeout: Duration,
    shown: &mut TextStream,
) -> Result<Answer, CallError> {
    let status = response.status();
    let reported = |data: &str| CallError::from_response(status, &HeaderMap::new(), data);
    let invalid = |detail: String| CallError::new(ErrorKind::InvalidStream, detail);

    let chunks = stream::try_unfold((response, 0), |(mut response, read)| async move {
        let stalled = |_| CallError::stalled(stall_timeout);
        match timeout(stall_timeout, response.chunk()).await.map_err(stalled)?? {
            Some(chunk) if read + chunk.len() > MAX_STREAM_BYTES => Err(CallError::oversized()),
            Some(chunk) => {
                let read = read + chunk.len();
                Ok(Some((chunk, (response, read))))
            }
            None => Ok(None),
        }
    });
    let mut events = pin!(SseStream::from_bytes_stream(chunks).map_err(|error| match error {
        sse_stream::Error::Body(cause) => match cause.downcast::<CallError>() {
            Ok(error) => *error,
            Err(cause) => invalid(cause.to_string()),
        },
        malformed => invalid(malformed.to_string()),
    }));

    let (mut assembler, mut text_bytes, mut ended) = (dialect.assembler(), 0, false);
    while !ended && let Some(event) = events.try_next().await? {
        let Some(data) = event.data.filter(|data| !data.trim().is_empty()) else { continue };
        let json = serde_json::from_str::<Value>(&data);
        if event.event.is_some_and(|name| name == "error") || json.as_ref().is_ok_and(is_error) {
            return Err(reported(&data));
        }
        let step = match json {
            Err(_) if data.trim() == "[DONE]" => Ok(Step::End),
            json => json.and_then(|json| assembler.push(json)),
        };
        match step.map_err(|error| invalid(format!("{error}, in: {}", server_message(&data))))? {
            Step::Text(text) if text_bytes + text.len() > Reply::LIMIT => {
                return Err(CallError::oversized());
            }
            Step::Text(text) => {
                text_bytes += text.len();
                shown.push(&text);
            }
            Step::End => ended = true,
        }
    }
    if ended {
        let _ = timeout(END_TIMEOUT, events.next()).await;
    }

    let body = assembler.finish().ok_or_else(|| match ended {
        true => invalid("it does not say why the model stopped".into()),
        false => CallError::new(ErrorKind::Disconnected, "the stream ended before the answer did"),
    })?;
    if is_error(&body) {
        return Err(reported(&serde_json::json!({ "error": body["error"] }).to_string()));
    }
    dialect.answer(body).map_err(|error| invalid(error.to_string()))
}

fn is_error(json: &Value) -> bool {
    !json["error"].is_null() || json["type"] == "error"
}
