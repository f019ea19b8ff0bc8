//! A queue's commands whose outcome has not been looked at.

use std::collections::VecDeque;

use super::Failure;
use crate::driver::Event;

/// How many commands can be under way before the next one waits for the oldest.
pub(super) const LIMIT: usize = 1 << 14;
/// How many events pile up before enqueueing starts to clear away the ended ones.
pub(super) const SWEEP_THRESHOLD: usize = 64;

/// Each has the number under which it was enqueued. In an in-order queue the oldest is first.
#[derive(Default)]
pub(super) struct Backlog {
    events: VecDeque<(u64, Event)>,
    /// The number of the next command.
    pub next: u64,
}

impl Backlog {
    pub fn reserve(&mut self) {
        self.events.reserve(LIMIT);
    }

    pub fn len(&self) -> usize {
        self.events.len()
    }

    pub fn push(&mut self, event: Event) {
        self.events.push_back((self.next, event));
        self.next += 1;
    }

    /// The first event, if its number is below `end`.
    pub fn first_before(&self, end: u64) -> Option<&Event> {
        self.events.front().filter(|(number, _)| *number < end).map(|(_, event)| event)
    }

    /// Whether each command with a number below `end` has ended, well or badly.
    pub fn has_ended_before(&self, end: u64) -> bool {
        self.events
            .iter()
            .all(|(number, event)| *number >= end || event.has_ended().unwrap_or(false))
    }

    /// Drops the first event if it is `event`, whose outcome is known.
    pub fn forget(&mut self, event: &Event) {
        self.events.pop_front_if(|(_, first)| first.is(event));
    }

    /// Looks at up to `most` events, and clears away those that have ended.
    pub fn sweep(&mut self, most: usize, in_order: bool, failure: &Failure) {
        for _ in 0..most.min(self.len()) {
            match self.events.pop_front_if(|(_, event)| event.has_ended().unwrap_or(false)) {
                Some((_, event)) => drop(failure.record(event.wait())),
                None if in_order => break,
                // One that is held up must not hide those behind it.
                None => self.events.rotate_left(1),
            }
        }
    }
}
