//! Waits for what another process does.

use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(120);

/// Polls until `found` gives something. After two minutes the test fails, naming `what`.
#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < TIMEOUT, "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// [`eventually`], for a condition.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}
