//! A model's text on its way to whoever is watching.

use std::sync::Arc;

use preflow_core::types::StreamRedactor;

use super::Listener;

/// Sends a text as `task_delta` events while it is being written. It comes from
/// [`Session::stream`](super::Session::stream).
///
/// Secrets are removed wherever the pieces end, so what could be the start of one is held back. Dropping
/// the stream discards that, and [`finish`](Self::finish) sends it.
///
/// ```
/// # let session = preflow::agent::Session::default();
/// let mut stream = session.stream().redact("sk-my-agents-own-key");
/// for piece in ["Once upon", " a time"] {
///     stream.push(piece);
/// }
/// stream.finish();
/// ```
#[must_use]
pub struct TextStream(Option<(Arc<dyn Listener>, StreamRedactor)>);

impl TextStream {
    pub(super) fn new(listener: Option<Arc<dyn Listener>>) -> Self {
        Self(listener.map(|listener| {
            let redactor = StreamRedactor::new(listener.redactor().clone());
            (listener, redactor)
        }))
    }

    /// Removes this text too, as it does the run's secret inputs.
    pub fn redact(mut self, secret: &str) -> Self {
        if let Some((_, redactor)) = &mut self.0 {
            redactor.add(secret);
        }
        self
    }

    /// Takes the next piece.
    pub fn push(&mut self, piece: &str) {
        if let Some((listener, redactor)) = &mut self.0 {
            send(&**listener, redactor.push(piece));
        }
    }

    /// Ends a text that is whole. One that was cut short is dropped instead.
    pub fn finish(self) {
        if let Some((listener, mut redactor)) = self.0 {
            send(&*listener, redactor.finish());
        }
    }
}

fn send(listener: &dyn Listener, text: String) {
    if !text.is_empty() {
        listener.delta(text);
    }
}

impl std::fmt::Debug for TextStream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TextStream").finish_non_exhaustive()
    }
}
