//! A server's rate limit holds back every call to it, and not only the one that met it.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::lock::lock;
use crate::shared::progress::Progress;
use crate::wrappers::rate::RateLimits;

/// When calls may go on.
#[derive(Debug, Default)]
pub(super) struct Pause(Mutex<Option<Instant>>);

impl Pause {
    pub(super) fn extend(&self, wait: Duration) {
        let mut end = lock(&self.0);
        *end = end.max(Some(Instant::now() + wait));
    }

    /// Waits until both the server and the agent's own limits allow a call, and counts it.
    pub(super) async fn admit(&self, limits: &mut RateLimits, progress: &mut Progress) {
        loop {
            limits.book(progress.run()).await;
            let end = *lock(&self.0);
            let Some(end) = end.filter(|end| *end > Instant::now()) else { return limits.used() };
            let wait = end - Instant::now();
            progress.message(&format!("waiting {wait:.1?}: the server has reported a rate limit"));
            sleep_until(end + jitter(wait)).await;
        }
    }
}

/// What to add to a wait, so that those who waited together do not all call together.
pub(super) fn jitter(wait: Duration) -> Duration {
    wait.min(Duration::from_secs(8)).mul_f32(fastrand::f32() / 4.0)
}
