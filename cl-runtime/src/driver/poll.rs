//! Waiting by asking, with pauses that grow. A driver's own wait has no timeout, and may spin.

use std::thread;
use std::time::{Duration, Instant};

use crate::Result;

/// An eighth of the time waited so far, which is as much as the answer can come late.
pub(crate) fn pause(waited: Duration) -> Duration {
    (waited / 8).clamp(Duration::from_micros(50), Duration::from_millis(2))
}

/// Whether `is_done` came to hold within `timeout`.
pub(crate) fn poll_until(
    timeout: Duration,
    mut is_done: impl FnMut() -> Result<bool>,
) -> Result<bool> {
    let start = Instant::now();
    while !is_done()? {
        let waited = start.elapsed();
        if waited >= timeout {
            return Ok(false);
        }
        thread::sleep(pause(waited).min(timeout - waited));
    }
    Ok(true)
}
