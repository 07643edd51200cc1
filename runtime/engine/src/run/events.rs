//! Delivers a run's events to its host and to `tracing`.

use preflow_core::coordinator::{Event, EventKind};
use preflow_core::types::RunId;
use tokio::sync::mpsc;

/// A channel sets room aside for 32 messages, so large ones are boxed.
pub(super) type EventReceiver = mpsc::UnboundedReceiver<Box<Event>>;

/// Where a driver sends the events of one run.
pub struct EventSender {
    run: RunId,
    channel: mpsc::UnboundedSender<Box<Event>>,
}

impl EventSender {
    pub(super) fn new(run: RunId) -> (Self, EventReceiver) {
        let (channel, receiver) = mpsc::unbounded_channel();
        (Self { run, channel }, receiver)
    }

    /// Whether anybody would receive an event.
    pub fn is_watched(&self) -> bool {
        !self.channel.is_closed() || is_traced()
    }

    /// Sends an event to the host, and to `tracing` with the whole of its JSON as the field `json`. Deltas go
    /// to the host alone, since a log would store them.
    pub fn send(&self, event: Event) {
        if is_traced() && !matches!(event.kind, EventKind::TaskDelta { .. }) {
            let json = serde_json::to_value(&event).unwrap_or_default();
            let (name, task) = (json["event"].as_str(), event.task().map(tracing::field::display));
            tracing::info!(target: "preflow::event", event = name, run = %self.run, task, %json);
        }
        // The host may have stopped listening.
        let _ = self.channel.send(Box::new(event));
    }
}

fn is_traced() -> bool {
    tracing::enabled!(target: "preflow::event", tracing::Level::INFO)
}
