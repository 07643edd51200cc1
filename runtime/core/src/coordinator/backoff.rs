//! The waits before retries. The coordinator says how long each is, and the driver keeps the time.

use std::time::Duration;

use super::{Coordinator, EventKind};
use crate::schedule::InstanceId;

impl Coordinator {
    /// The next task that waits before a retry, and for how long.
    pub fn poll_backoff(&mut self) -> Option<(InstanceId, Duration)> {
        self.backoffs.pop_front()
    }

    /// Says that a wait from [`poll_backoff`](Self::poll_backoff) has passed.
    pub fn handle_backoff_over(&mut self, instance: InstanceId) {
        self.scheduler.handle_backoff_over(instance);
    }

    /// Whether, with nothing running, a retry will move it on.
    pub fn awaits_retries(&self) -> bool {
        self.scheduler.backing_off() > 0 && !self.stopping && self.halted.is_none()
    }

    pub(super) fn back_off(&mut self, instance: InstanceId, backoff: Duration, cause: &str) {
        let (task, attempt) = (self.scheduler.id(instance), self.scheduler.attempts(instance));
        let wait = with_jitter(backoff, &format!("{} {task} {attempt}", self.run));
        self.backoffs.push_back((instance, wait));
        self.events.put(|| EventKind::TaskBackoff {
            task,
            cause: cause.to_owned(),
            seconds: wait.as_secs_f64(),
        });
    }
}

/// Adds up to a half, in whole milliseconds, so that tasks which failed together do not come back together.
/// It is a hash, since a replay of a Temporal history must come to the same timer.
fn with_jitter(backoff: Duration, seed: &str) -> Duration {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let hash = seed.bytes().fold(0, |hash: u64, byte| {
        (hash.rotate_left(29) ^ u64::from(byte)).wrapping_mul(GOLDEN_RATIO)
    });
    let extra = backoff.as_millis() * u128::from(hash >> 48) / (2 << 16);
    backoff.saturating_add(Duration::from_millis(extra.try_into().unwrap_or(u64::MAX)))
}
