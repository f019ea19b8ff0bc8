//! The events of a queue's commands, kept until each command is seen to have ended or failed.

use std::collections::VecDeque;

use super::Failure;
use crate::driver::Event;

/// How many commands can be under way before the next one waits for the oldest.
pub(super) const LIMIT: usize = 1 << 14;
/// Enqueueing clears away the ended events once in so many commands. Doing so at each one would
/// keep asking about the event that the driver's thread is working on, and contend for its lock.
pub(super) const SWEEP_PERIOD: usize = 256;

/// Each command gets the next number when it is enqueued, and the events are sorted by that number.
#[derive(Default)]
pub(super) struct Backlog {
    events: VecDeque<(u64, Event)>,
    /// The number of the next command.
    pub next: u64,
    /// The index in `events` at which the next sweep of an out-of-order queue starts.
    cursor: usize,
}

impl Backlog {
    pub fn reserve(&mut self) {
        self.events.reserve(LIMIT);
    }

    pub fn len(&self) -> usize {
        self.events.len()
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().map(|(_, event)| event)
    }

    /// Gives a command its number. A command without an event counts as ended.
    pub fn push(&mut self, event: Option<Event>) -> u64 {
        let number = self.next;
        self.events.extend(event.map(|event| (number, event)));
        self.next += 1;
        number
    }

    /// The event of the command with this number, unless the command is known to have ended.
    pub fn get(&self, number: u64) -> Option<&Event> {
        self.index_of(number).map(|index| &self.events[index].1)
    }

    /// The first event, if its number is below `end`.
    pub fn first_before(&self, end: u64) -> Option<&Event> {
        self.events.front().filter(|(number, _)| *number < end).map(|(_, event)| event)
    }

    /// Whether each command with a number below `end` has ended, in success or in failure.
    pub fn has_ended_before(&self, end: u64) -> bool {
        let mut earlier = self.events.iter().filter(|(number, _)| *number < end);
        earlier.all(|(_, event)| event.has_ended().unwrap_or(false))
    }

    /// Whether the command with this number has ended. If it has failed, `failure` records that.
    pub fn has_ended(&mut self, number: u64, failure: &Failure) -> bool {
        self.index_of(number).is_none_or(|index| self.clear_if_ended(index, failure))
    }

    /// Drops the first event if it is `event`, which the caller has waited for.
    pub fn forget(&mut self, event: &Event) {
        self.events.pop_front_if(|(_, first)| first.is(event));
    }

    /// Looks at up to `most` events, and drops those that have ended. With `in_order`, it stops at
    /// the first event that has not ended.
    pub fn sweep(&mut self, most: usize, in_order: bool, failure: &Failure) {
        for _ in 0..most.min(self.len()) {
            if in_order || self.cursor >= self.len() {
                self.cursor = 0;
            }
            match self.clear_if_ended(self.cursor, failure) {
                true => {}
                false if in_order => break,
                // Out of order, later commands can end while this one is held up.
                false => self.cursor += 1,
            }
        }
    }

    fn index_of(&self, number: u64) -> Option<usize> {
        self.events.binary_search_by_key(&number, |(number, _)| *number).ok()
    }

    fn clear_if_ended(&mut self, index: usize, failure: &Failure) -> bool {
        let has_ended = failure.has_ended(&self.events[index].1);
        if has_ended {
            self.events.remove(index);
        }
        has_ended
    }
}
