//! Turns what an agent says along the way into lines of progress.

use super::Session;
use super::keys::Keys;

/// Passes on whole lines only, since a secret that was split in two would not be recognised.
pub(super) struct Progress {
    session: Session,
    keys: Keys,
    line: Vec<u8>,
    /// The line has grown past [`Self::LONGEST`], and the rest of it is dropped.
    overlong: bool,
}

impl Progress {
    const LONGEST: usize = 4 << 10;

    pub(super) fn new(session: &Session, keys: &Keys) -> Self {
        Self { session: session.handle(), keys: keys.clone(), line: Vec::new(), overlong: false }
    }

    /// Takes the next piece of a stream.
    pub(super) fn push(&mut self, piece: &[u8]) {
        for part in piece.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let room = Self::LONGEST - self.line.len();
            self.line.extend(part.iter().take(room));
            self.overlong |= part.len() > room;
            if matches!(part.last(), Some(b'\n' | b'\r')) {
                self.flush();
            }
        }
    }

    /// Sends a text that is complete.
    #[cfg(any(feature = "acp", feature = "model-api"))]
    pub(super) fn say(&mut self, text: &str) {
        self.flush();
        self.push(text.as_bytes());
        self.flush();
    }

    /// Sends the line so far.
    pub(super) fn flush(&mut self) {
        let line = String::from_utf8_lossy(&self.line);
        let line = if std::mem::take(&mut self.overlong) {
            format!("{}…", line.trim_end_matches(|c: char| !c.is_whitespace()))
        } else {
            line.trim_end().to_owned()
        };
        if !line.is_empty() {
            self.session.progress(self.keys.hide(line));
        }
        self.line.clear();
    }
}
