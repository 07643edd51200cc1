//! Bounds what one attempt sends its driver, so that a flood fills neither a queue nor a store.

use std::mem::{replace, take};
use std::time::Duration;

use preflow_core::coordinator::AttemptEvent;
use preflow_core::protocol::Reply;
use preflow_core::types::Usage;
use tokio::time::Instant;

/// How many bytes of progress may come at once.
const BURST_BYTES: usize = 4_000_000;

/// How many may follow in each second.
const BYTES_PER_SECOND: usize = 8_000;

/// What a line counts as at the least, since its event takes room too.
const MIN_LINE_BYTES: usize = 400;

/// How many deltas and reports of usage are sent one by one.
const MAX_UNMERGED: usize = 10_000;

/// How often they are sent after that.
const MERGE_INTERVAL: Duration = Duration::from_millis(50);

/// Decides which of an attempt's lines of progress are sent.
pub(super) struct LineLimit {
    bytes_left: usize,
    refilled: Instant,
    dropped: u64,
}

impl Default for LineLimit {
    fn default() -> Self {
        Self { bytes_left: BURST_BYTES, refilled: Instant::now(), dropped: 0 }
    }
}

impl LineLimit {
    pub(super) fn admits(&mut self, line: &str) -> bool {
        // By whole seconds, so that a flood gives one note a second, and not one for each line.
        let seconds = self.refilled.elapsed().as_secs();
        self.refilled += Duration::from_secs(seconds);
        let refill = BYTES_PER_SECOND.saturating_mul(seconds as usize);
        self.bytes_left = self.bytes_left.saturating_add(refill).min(BURST_BYTES);

        let left = self.bytes_left.checked_sub(line.len().max(MIN_LINE_BYTES));
        match left {
            Some(left) => self.bytes_left = left,
            None => self.dropped += 1,
        }
        left.is_some()
    }

    /// Says how many lines were dropped since the last note, if any were.
    pub(super) fn take_note(&mut self) -> Option<String> {
        match take(&mut self.dropped) {
            0 => None,
            1 => Some("[1 line of progress was dropped]".to_owned()),
            lines => Some(format!("[{lines} lines of progress were dropped]")),
        }
    }
}

/// An attempt's deltas and usage that are yet to be sent. No usage is lost, and no text short of the limit
/// on a reply.
#[derive(Default)]
pub(super) struct Merger {
    text: String,
    usage: Option<Usage>,
    text_bytes: usize,
    added: usize,
    is_scheduled: bool,
}

impl Merger {
    pub(super) fn add_text(&mut self, text: &str) -> Due {
        self.text_bytes = self.text_bytes.saturating_add(text.len());
        if self.text_bytes <= Reply::LIMIT {
            self.text += text;
        }
        self.due()
    }

    pub(super) fn add_usage(&mut self, usage: Usage) -> Due {
        *self.usage.get_or_insert_default() += usage;
        self.due()
    }

    pub(super) fn drain(&mut self) -> impl Iterator<Item = AttemptEvent> + use<> {
        self.is_scheduled = false;
        let text = Some(take(&mut self.text)).filter(|text| !text.is_empty());
        text.map(AttemptEvent::Delta).into_iter().chain(self.usage.take().map(AttemptEvent::Spent))
    }

    fn due(&mut self) -> Due {
        self.added += 1;
        if self.added <= MAX_UNMERGED {
            Due::Now
        } else if replace(&mut self.is_scheduled, true) {
            Due::Scheduled
        } else {
            Due::After(MERGE_INTERVAL)
        }
    }
}

/// When to [`drain`](Merger::drain) what was just added.
pub(super) enum Due {
    Now,
    /// After this long, whether or not more is added.
    After(Duration),
    /// With what was added before it.
    Scheduled,
}
