//! Wakes futures by asking for their events' status.
//!
//! A driver's callbacks may run inline, late or never. They would also
//! run a waker, which is the user's code, on the driver's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, Weak};
use std::task::Waker;
use std::thread;
use std::time::Instant;

use crate::Result;
use crate::driver::{Event, pause};
use crate::error::fail;
use crate::sync::lock;

pub(super) struct Watch {
    event: Event,
    waker: Waker,
}

struct Watched {
    /// Those that the thread has not taken over yet.
    new: Vec<Weak<Watch>>,
    has_thread: bool,
}

static WATCHED: Mutex<Watched> = Mutex::new(Watched { new: Vec::new(), has_thread: false });
static ARRIVAL: Condvar = Condvar::new();

/// Wakes `waker` once `event` has ended, unless the result is dropped first.
pub(super) fn watch(event: &Event, waker: &Waker) -> Result<Arc<Watch>> {
    let watch = Arc::new(Watch { event: event.try_clone()?, waker: waker.clone() });
    let mut watched = lock(&WATCHED);
    if !watched.has_thread
        && let Err(error) = thread::Builder::new().name("cl-runtime events".into()).spawn(run)
    {
        fail!(OutOfMemory, "cannot start the thread that wakes futures: {error}");
    }
    watched.has_thread = true;
    watched.new.push(Arc::downgrade(&watch));
    ARRIVAL.notify_one();
    Ok(watch)
}

/// One thread serves all futures, and ends when none is left.
fn run() {
    let (mut watches, mut latest) = (Vec::new(), Instant::now());
    loop {
        let mut watched = lock(&WATCHED);
        if watched.new.is_empty() {
            let woken = ARRIVAL.wait_timeout(watched, pause(latest.elapsed()));
            (watched, _) = woken.unwrap_or_else(std::sync::PoisonError::into_inner);
        }
        if !watched.new.is_empty() {
            watches.append(&mut watched.new);
            latest = Instant::now();
        } else if watches.is_empty() {
            watched.has_thread = false;
            return;
        }
        drop(watched);
        // A waker that panics must not strand the other futures.
        watches
            .retain(|watch| catch_unwind(AssertUnwindSafe(|| is_waiting(watch))).unwrap_or(false));
    }
}

fn is_waiting(watch: &Weak<Watch>) -> bool {
    let Some(watch) = watch.upgrade() else { return false };
    // After an error, the future's own poll reports it.
    let has_ended = watch.event.has_ended().unwrap_or(true);
    if has_ended {
        watch.waker.wake_by_ref();
    }
    !has_ended
}
