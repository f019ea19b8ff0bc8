//! One time axis for the host and all devices.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::driver::{self, Command, DeviceId};
use crate::sync::lock;

/// The host's time.
pub(crate) fn now() -> Duration {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed()
}

/// The nanoseconds by which the host's clock is ahead of a device's.
///
/// OpenCL 1.2 cannot read that clock, but it stamps a command while the host enqueues it. The lead
/// is measured once, so that the distances between the device's times stay exact.
#[derive(Clone, Default)]
pub(super) struct Clock(Arc<OnceLock<i128>>);

impl Clock {
    /// Without an idle queue that profiles, the lead comes from the first command.
    pub fn of(device: DeviceId, idle: Option<&driver::Queue>) -> Self {
        static CLOCKS: LazyLock<Mutex<HashMap<DeviceId, Clock>>> = LazyLock::new(Mutex::default);
        let clock = lock(&CLOCKS).entry(device).or_default().clone();
        let sample = |_| {
            let (before, mut event) = (now(), None);
            Command::new(idle?, &[], Some(&mut event)).marker().ok()?;
            let [queued, ..] = event.filter(|event| event.wait().is_ok())?.times()?;
            Some(lead(before, queued))
        };
        // The stamp comes some time after the host's, so the largest lead is nearest the truth.
        if clock.0.get().is_none()
            && let Some(lead) = (0..4).filter_map(sample).max()
        {
            clock.0.get_or_init(|| lead);
        }
        clock
    }

    /// The device's `times` of a command that the host began to enqueue at `enqueued`.
    pub fn translate(&self, enqueued: Duration, times: [u64; 4]) -> [Duration; 4] {
        let lead = self.0.get_or_init(|| lead(enqueued, times[0]));
        times.map(|time| Duration::from_nanos((i128::from(time) + lead).try_into().unwrap_or(0)))
    }
}

fn lead(host: Duration, device: u64) -> i128 {
    host.as_nanos() as i128 - i128::from(device)
}
