//! An HTTP server on loopback, for handlers that take JSON and answer with JSON or with events.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use serde_json::Value;

pub(crate) enum Response {
    Json(Value),
    /// Server-sent events, each named by its `type` if it has one.
    Events(Vec<Value>),
    Status(u16),
}

/// Serves until the process ends, and returns the URL. `handle` gets the method and the path, and the body.
pub(crate) fn serve(handle: impl Fn(&str, Value) -> Response + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let handle = Arc::new(handle);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let handle = Arc::clone(&handle);
            thread::spawn(move || answer(&stream, &*handle));
        }
    });
    url
}

fn answer(mut stream: &TcpStream, handle: impl Fn(&str, Value) -> Response) -> io::Result<()> {
    let mut input = BufReader::new(stream);
    let lines = input.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let Some(target) = head.first() else { return Ok(()) };
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    input.read_exact(&mut body)?;

    let (status, kind, body) =
        match handle(target, serde_json::from_slice(&body).unwrap_or_default()) {
            Response::Json(value) => (200, "application/json", value.to_string()),
            Response::Events(events) => {
                (200, "text/event-stream", events.iter().map(event).collect())
            }
            Response::Status(status) => (status, "text/plain", String::new()),
        };
    let headers =
        format!("content-type: {kind}\r\ncontent-length: {}\r\nconnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{body}").as_bytes())
}

fn event(data: &Value) -> String {
    match data["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    }
}
