//! How often a running attempt shows that it is alive, and how long a silence means that its worker is dead.
//!
//! The answer to a heartbeat is also the only way in which an attempt hears of a cancellation. So a longer
//! interval sends fewer of the calls that Temporal Cloud bills, and lets a cancelled agent spend for longer.

use std::time::Duration;

pub(crate) const MIN_INTERVAL: Duration = Duration::from_secs(1);
pub(crate) const MAX_INTERVAL: Duration = Duration::from_secs(600);

/// The longest that fits [`MIN_TIMEOUT`].
pub(crate) const DEFAULT_INTERVAL: Duration = Duration::from_secs(5);

/// Also the timeout of a run that release 0.1.0 took, which names none.
pub(crate) const MIN_TIMEOUT: Duration = Duration::from_secs(15);

/// So that one heartbeat that is lost or late does not end an attempt.
const BEATS_PER_TIMEOUT: u32 = 3;

/// The timeout for the runs that a worker with this interval takes, unless it is [`MIN_TIMEOUT`].
pub(crate) fn longer_timeout(interval: Duration) -> Option<Duration> {
    Some(interval * BEATS_PER_TIMEOUT).filter(|timeout| *timeout > MIN_TIMEOUT)
}

/// A worker's interval, shortened to fit the timeout of a run that another worker took.
pub(crate) fn interval_within(interval: Duration, timeout: Option<Duration>) -> Duration {
    interval.min(timeout.unwrap_or(MIN_TIMEOUT).max(MIN_TIMEOUT) / BEATS_PER_TIMEOUT)
}
