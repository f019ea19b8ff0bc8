//! Notices that this process is a fork of the one that loaded the driver.
//!
//! A fork has the driver's memory and none of its threads, so a command there would never run, and
//! a lock may be held for good. Every call is refused instead.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::error::fail;

static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Has every later fork of this process marked as one.
#[cfg(unix)]
pub(super) fn watch() {
    type Handler = Option<extern "C" fn()>;
    // SAFETY: POSIX gives it this signature.
    unsafe extern "C" {
        safe fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> i32;
    }
    extern "C" fn mark() {
        IS_FORKED.store(true, Ordering::Relaxed);
    }
    pthread_atfork(None, None, Some(mark));
}

#[cfg(not(unix))]
pub(super) fn watch() {}

#[inline]
pub(crate) fn is_forked() -> bool {
    IS_FORKED.load(Ordering::Relaxed)
}

/// Fails in a fork. Call it before taking a lock that another thread could have held at the fork.
#[inline]
pub(crate) fn check_process() -> Result<()> {
    if is_forked() { refuse() } else { Ok(()) }
}

#[cold]
fn refuse() -> Result<()> {
    fail!(
        Forked,
        "this process was forked after its parent had started OpenCL, and the driver's threads do not \
         survive a fork; fork before the first use of OpenCL, or start the child with `exec`"
    )
}
