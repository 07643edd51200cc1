//! Turns an agent's output into lines of progress, with credentials redacted.

use preflow_engine::agent::Session;
#[cfg(any(feature = "acp", feature = "model-api"))]
use preflow_engine::agent::TextStream;

use crate::shared::keys::Keys;

/// Passes on whole lines only, since a secret that was split in two would not be recognised.
pub(crate) struct Progress {
    session: Session,
    keys: Keys,
    line: Vec<u8>,
    /// The line has grown past [`Self::MAX_LINE_BYTES`], and the rest of it is dropped.
    overlong: bool,
}

impl Progress {
    const MAX_LINE_BYTES: usize = 4 << 10;

    pub(crate) fn new(session: &Session, keys: &Keys) -> Self {
        Self { session: session.handle(), keys: keys.clone(), line: Vec::new(), overlong: false }
    }

    /// Takes the next piece of a stream.
    pub(crate) fn push(&mut self, chunk: &[u8]) {
        for part in chunk.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let room = Self::MAX_LINE_BYTES - self.line.len();
            self.line.extend(part.iter().take(room));
            self.overlong |= part.len() > room;
            if matches!(part.last(), Some(b'\n' | b'\r')) {
                self.flush();
            }
        }
    }

    /// Sends a complete message, after any partial line.
    #[cfg(any(feature = "acp", feature = "model-api"))]
    pub(crate) fn message(&mut self, text: &str) {
        self.flush();
        self.push(text.as_bytes());
        self.flush();
    }

    /// A stream for one text of a model, which removes the same credentials.
    #[cfg(any(feature = "acp", feature = "model-api"))]
    pub(crate) fn stream(&self) -> TextStream {
        self.keys.removed_from(self.session.stream())
    }

    /// Sends the line so far.
    pub(crate) fn flush(&mut self) {
        let line = String::from_utf8_lossy(&self.line);
        let line = if std::mem::take(&mut self.overlong) {
            format!("{}…", line.trim_end_matches(|c: char| !c.is_whitespace()))
        } else {
            line.trim_end().to_owned()
        };
        if !line.is_empty() {
            self.session.progress(self.keys.redact(line));
        }
        self.line.clear();
    }
}
