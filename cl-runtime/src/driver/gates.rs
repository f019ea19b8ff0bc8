//! The user events of a context, and the releases that have to wait for them.
//!
//! While a command waits for a user event, releasing anything but an event is undefined: see the
//! specification of `clSetUserEventStatus`. A user event counts from when a command may wait for it:
//! once a queue is told to, or once other code has its handle. The rule is taken to hold per context.

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::{Busy, Event, is_forked};
use crate::sync::lock;

/// Every object of a context shares it. What is still held when the last one is dropped leaks.
#[derive(Default)]
pub(crate) struct Gates {
    state: Mutex<State>,
    progress: Condvar,
    /// The context's pool, once it has one.
    pub spares: OnceLock<Weak<dyn Spares>>,
}

/// Memory that is kept for reuse.
pub(crate) trait Spares: Send + Sync + RefUnwindSafe {
    /// Releases it, and says how many bytes that were.
    fn release(&self) -> usize;
}

#[derive(Default)]
struct State {
    /// Some may have been set since.
    events: Vec<Arc<Event>>,
    /// In the order of their drops, which is kept: a buffer has to go before the SVM under it.
    held: VecDeque<Box<dyn FnOnce() + Send>>,
    /// Whether some thread is working through those.
    is_draining: bool,
    /// How many releases are in the driver now.
    releasing: usize,
    /// Whether a thread waits for those, or for the draining to end.
    is_awaited: bool,
}

type Locked<'a> = MutexGuard<'a, State>;

thread_local! {
    /// A destructor callback that drops something must not wait for the draining that has run it.
    static IS_DRAINING: Cell<bool> = const { Cell::new(false) };
}

impl Gates {
    /// Releases the spares unless a gate would hold that back, and says whether the driver has got some memory.
    pub fn release_spares(&self) -> bool {
        let spares = self.spares.get().and_then(Weak::upgrade);
        !self.any_is_closed() && spares.is_some_and(|spares| spares.release() > 0)
    }

    /// Holds back the releases until `event` has been set. None is under way when this returns.
    pub fn add(&self, event: Arc<Event>) {
        let mut state = lock(&self.state);
        let events = &mut state.events;
        if events.len() == events.capacity() {
            events.retain(|event| !is_open(event));
            // Room for as many again keeps the cost of these sweeps constant per gate.
            events.reserve(events.len());
        }
        events.push(event);
        drop(self.wait_while(state, |state| state.releasing > 0 && !state.events.is_empty()));
    }

    /// Whether a command may be waiting for a user event.
    pub fn any_is_closed(&self) -> bool {
        !lock(&self.state).are_all_open()
    }

    /// Calls `release` now, or once all gates are open. A fork releases nothing.
    pub(super) fn release(&self, release: impl FnOnce() + Send + 'static) {
        if is_forked() {
            return;
        }
        // Otherwise other threads could keep the one that drains busy for good.
        let mut state =
            self.wait_while(lock(&self.state), |state| state.is_draining && !IS_DRAINING.get());
        if state.events.is_empty() && state.held.is_empty() && !state.is_draining {
            return drop(self.call(state, release));
        }
        state.held.push_back(Box::new(release));
        self.drain(state);
    }

    /// Carries out the releases that were held back, if all gates are open by now.
    pub fn sweep(&self) {
        self.drain(lock(&self.state));
    }

    fn drain<'a>(&'a self, mut state: Locked<'a>) {
        if mem::replace(&mut state.is_draining, true) {
            return;
        }
        let is_nested = IS_DRAINING.replace(true);
        while state.are_all_open()
            && let Some(release) = state.held.pop_front()
        {
            state = self.call(state, release);
        }
        IS_DRAINING.set(is_nested);
        state.is_draining = false;
        self.notify(&mut state);
    }

    /// It unlocks meanwhile. A release can wait for the device, or run a callback that drops more.
    fn call<'a>(&'a self, mut state: Locked<'a>, release: impl FnOnce()) -> Locked<'a> {
        state.releasing += 1;
        drop(state);
        // Releasing a program or a context reaches into the compiler, which an exit takes apart.
        match Busy::unless_exiting() {
            Some(_busy) => release(),
            None => mem::forget(release),
        }
        let mut state = lock(&self.state);
        state.releasing -= 1;
        self.notify(&mut state);
        state
    }

    fn wait_while<'a>(&self, mut state: Locked<'a>, waits: impl Fn(&State) -> bool) -> Locked<'a> {
        while waits(&state) {
            state.is_awaited = true;
            state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state
    }

    /// The flag saves each release a system call.
    fn notify(&self, state: &mut State) {
        if mem::take(&mut state.is_awaited) {
            self.progress.notify_all();
        }
    }
}

impl State {
    fn are_all_open(&mut self) -> bool {
        while self.events.pop_if(|event| is_open(event)).is_some() {}
        self.events.is_empty()
    }
}

/// A driver that does not tell has lost its device, and no command waits any more.
fn is_open(event: &Event) -> bool {
    event.has_ended().unwrap_or(true)
}
