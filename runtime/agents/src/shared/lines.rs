//! Cuts a text that arrives in pieces into lines of progress.

use preflow_engine::agent::Session;

/// The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 4 << 10;

pub(crate) struct Lines {
    session: Session,
    line: String,
    is_cut: bool,
}

impl Lines {
    pub(crate) fn new(session: &Session) -> Self {
        Self { session: session.handle(), line: String::new(), is_cut: false }
    }

    /// Takes the next piece of a text that holds no secret.
    pub(crate) fn push(&mut self, piece: &str) {
        for part in piece.split_inclusive(['\n', '\r']) {
            if !self.is_cut {
                let fits = part.floor_char_boundary(MAX_LINE_BYTES - self.line.len());
                self.line += &part[..fits];
                self.is_cut = fits < part.len();
            }
            if part.ends_with(['\n', '\r']) {
                self.flush();
            }
        }
    }

    /// Sends the line so far.
    pub(crate) fn flush(&mut self) {
        if std::mem::take(&mut self.is_cut) {
            self.line.push('…');
        }
        if !self.line.trim_end().is_empty() {
            self.session.progress(self.line.trim_end());
        }
        self.line.clear();
    }
}
