//! Holds up the end of the process while a driver compiles on a thread of its own.
//!
//! PoCL makes a kernel's machine code when it first runs, and crashes if `exit` takes its compiler
//! apart meanwhile. Dropping a queue waits, but `process::exit` and a queue in a `static` drop nothing.
//!
//! `atexit` comes too late, since the compiler keeps registering destructors that then run first.
//! The exiting thread's locals go before all of those, and the main thread's go only then.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{process, thread};

use super::{Common, Schedule};
use crate::driver::poll_until;
use crate::sync::lock;

/// Compiling takes less, and a kernel that is only running does no harm.
const PATIENCE: Duration = Duration::from_secs(5);

static SCHEDULES: Mutex<Vec<Weak<Common>>> = Mutex::new(Vec::new());

/// It holds the id of its process. One that is forked from that has none of the driver's threads.
struct Doorkeeper(u32);

thread_local! {
    static DOORKEEPER: Doorkeeper = Doorkeeper(process::id());
}

impl Schedule {
    /// Has the process wait for these commands before it ends, if the main thread ever calls this.
    pub fn outlast_exit(&self) {
        let mut schedules = lock(&SCHEDULES);
        schedules.retain(|known| {
            known.strong_count() > 0 && known.as_ptr() != Arc::as_ptr(&self.common)
        });
        schedules.push(Arc::downgrade(&self.common));
        if thread::current().name() == Some("main") {
            let _ = DOORKEEPER.try_with(|_| {});
        }
    }
}

impl Drop for Doorkeeper {
    fn drop(&mut self) {
        if self.0 != process::id() {
            return;
        }
        let schedules = Vec::from_iter(lock(&SCHEDULES).iter().filter_map(Weak::upgrade));
        let open = schedules.iter().filter(|common| !common.gates.any_is_closed());
        let mut ends = Vec::from_iter(
            open.flat_map(|common| common.timelines()).flat_map(|timeline| timeline.fence()),
        );
        let _ = poll_until(PATIENCE, || {
            ends.retain(|end| !end.is_passed().unwrap_or(true));
            Ok(ends.is_empty())
        });
    }
}
