//! Memory that its owner has dropped, and that a command may still use.

use std::mem;
use std::sync::Mutex;

use crate::Result;
use crate::driver::Event;
use crate::sync::lock;

#[derive(Default)]
pub(super) struct Retired(Mutex<Vec<Piece>>);

/// The events that must end first, and the memory.
type Piece = (Vec<Event>, Box<dyn Send>);

impl Retired {
    pub fn add(&self, events: Result<Vec<Event>>, memory: Box<dyn Send>) {
        match events {
            Ok(events) => lock(&self.0).push((events, memory)),
            // Nothing will tell when it is free.
            Err(_) => mem::forget(memory),
        }
        self.sweep();
    }

    pub fn sweep(&self) {
        let is_free = |(events, _): &mut (Vec<Event>, _)| has_ended(events);
        let free: Vec<_> = lock(&self.0).extract_if(.., is_free).collect();
        // Dropping one can retire another, so the lock is released first.
        drop(free);
    }
}

fn has_ended(events: &[Event]) -> bool {
    events.iter().all(|event| event.has_ended().unwrap_or(false))
}

impl Drop for Retired {
    fn drop(&mut self) {
        // Each queue has waited for its work, so what is left is a marker or an unmap.
        for (events, memory) in lock(&self.0).drain(..) {
            events.iter().for_each(|event| drop(event.wait()));
            if !has_ended(&events) {
                mem::forget(memory);
            }
        }
    }
}
