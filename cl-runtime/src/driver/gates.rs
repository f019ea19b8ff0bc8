//! The user events of a context, and the releases that have to wait for them.
//!
//! While a command waits for a user event, releasing anything but an event is undefined: see the
//! specification of `clSetUserEventStatus`. Other code can put commands behind one, so each counts
//! from its creation or adoption. The rule is taken to hold per context.

use std::collections::VecDeque;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::Event;

/// Every object of a context shares it. What is still held when the last one is dropped leaks.
#[derive(Default)]
pub(crate) struct Gates(RwLock<State>);

#[derive(Default)]
struct State {
    /// Some may have been set since.
    events: VecDeque<Event>,
    /// In the order of their drops. There are none if there are no events.
    held: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl Gates {
    /// Holds back the releases from now until `event` has been set.
    pub fn add(&self, event: Event) {
        let mut state = self.write();
        state.sweep();
        state.events.push_back(event);
    }

    pub fn any_is_closed(&self) -> bool {
        !self.read().events.iter().all(is_open)
    }

    /// Calls `release` now, or once all gates are open.
    pub(super) fn release(&self, release: impl FnOnce() + Send + Sync + 'static) {
        // The lock keeps a gate from arriving during the call.
        if let state = self.read()
            && state.events.is_empty()
        {
            return release();
        }
        let mut state = self.write();
        state.held.push(Box::new(release));
        state.sweep();
    }

    /// Carries out the releases that were held back, if all gates are open by now.
    pub fn sweep(&self) {
        // A release can wait for the device, and a writer would wait for that.
        if !self.read().events.is_empty() {
            self.write().sweep();
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn sweep(&mut self) {
        while self.events.pop_front_if(|event| is_open(event)).is_some() {}
        if self.events.is_empty() {
            self.held.drain(..).for_each(|release| release());
        }
    }
}

/// A driver that does not tell has lost its device, and no command waits any more.
fn is_open(event: &Event) -> bool {
    event.has_ended().unwrap_or(true)
}
