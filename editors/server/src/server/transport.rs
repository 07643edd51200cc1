//! Messages on stdin and stdout. A message that cannot be read is answered, and does not end the session.

use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message};
use serde_json::json;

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
        loop {
            let event = match Message::read(&mut stdin) {
                Ok(Some(message)) => Event::Message(message),
                Err(why) if why.kind() == ErrorKind::InvalidData => {
                    Event::Unreadable(why.to_string())
                }
                Ok(None) | Err(_) => break,
            };
            if events.send(event).is_err() {
                break;
            }
        }
        _ = events.send(Event::Closed);
    });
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
