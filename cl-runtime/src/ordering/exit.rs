//! Tells the exit handler whether a driver may still be compiling on a thread of its own.
//!
//! PoCL makes a kernel's machine code when the kernel first runs, so any active command may be
//! compiling. `driver::exit` explains why the process must not end meanwhile.

use std::sync::{Arc, Mutex, Weak};

use super::{Common, Schedule};
use crate::driver;
use crate::sync::lock;

static SCHEDULES: Mutex<Vec<Weak<Common>>> = Mutex::new(Vec::new());

impl Schedule {
    /// Makes the process wait for the commands of this schedule before it exits.
    pub fn outlast_exit(&self) {
        let mut schedules = lock(&SCHEDULES);
        schedules.retain(|known| {
            known.strong_count() > 0 && known.as_ptr() != Arc::as_ptr(&self.common)
        });
        schedules.push(Arc::downgrade(&self.common));
        driver::hold_exit_while(any_is_active);
    }
}

/// A command that is stuck behind a gate is not active, and so does not hold up the exit.
fn any_is_active() -> bool {
    let schedules = Vec::from_iter(lock(&SCHEDULES).iter().filter_map(Weak::upgrade));
    schedules.iter().flat_map(|common| common.timelines()).any(|timeline| timeline.is_active())
}
