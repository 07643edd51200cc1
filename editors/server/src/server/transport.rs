//! Messages on stdin and stdout. A message that cannot be read is answered, and does not end the session.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message};
use serde_json::json;

const MAX_MESSAGE_BYTES: u64 = 256 << 20;

/// What the server waits for.
pub(super) enum Event {
    Message(Message),
    /// Why some input was no message.
    Unreadable(String),
    DiskChanged,
    /// The editor has closed stdin.
    Closed,
}

/// Reads stdin on a thread of its own, until it ends.
pub(super) fn listen(events: Sender<Event>) {
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(body) = read_body(&mut stdin) {
            let message =
                body.and_then(|body| serde_json::from_slice(&body).map_err(|why| why.to_string()));
            if events.send(message.map_or_else(Event::Unreadable, Event::Message)).is_err() {
                break;
            }
        }
        _ = events.send(Event::Closed);
    });
}

/// Gives nothing at the end of the input. `Message::read` would reserve whatever length a header claims.
fn read_body(input: &mut impl BufRead) -> Option<Result<Vec<u8>, String>> {
    let mut length = None;
    for line in input.by_ref().split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).trim().to_ascii_lowercase();
        // After a message of the wrong length, its rest stands before the next header.
        if let Some((_, claimed)) = line.rsplit_once("content-length:") {
            length = Some(claimed.trim().parse().ok().filter(|&it| it <= MAX_MESSAGE_BYTES));
        } else if let Some(length) = length.filter(|_| line.is_empty()) {
            let Some(length) = length else {
                return Some(Err(format!(
                    "a Content-Length is a number up to {MAX_MESSAGE_BYTES}"
                )));
            };
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| Ok(body));
        }
    }
    None
}

/// If the editor has gone, stdin ends too, and so does the server.
pub(super) fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

/// Its `id` is null, which a [`Message`] cannot say.
pub(super) fn refuse_unreadable(why: &str) {
    const MAX_QUOTED_BYTES: usize = 200;
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": why[..why.floor_char_boundary(MAX_QUOTED_BYTES)] });
    let text = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut stdout = io::stdout().lock();
    _ = write!(stdout, "Content-Length: {}\r\n\r\n{text}", text.len())
        .and_then(|()| stdout.flush());
}
