//! What becomes of the commands that are under way when their queue or their context is dropped.
//!
//! Dropping a queue waits for its commands, unless they may be stuck behind a gate: the thread that
//! drops the queue is often the one that would open the gate. The schedule then keeps the timeline
//! until its commands have ended, and the wait is made up for when the last gate opens.

use std::mem;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::{Rota, Schedule, Timeline};
use crate::driver::{self, poll_until};
use crate::sync::lock;

/// A context that is dropped waits five seconds for other code to set the user events that it has
/// adopted.
const USER_EVENT_TIMEOUT: Duration = Duration::from_secs(5);

impl Schedule {
    /// Called when the `Queue` of `timeline` is dropped. Waits for its commands, unless a gate is
    /// closed.
    pub fn leave(&self, timeline: &Arc<Timeline>) {
        if driver::is_forked() {
            return;
        }
        if self.common.gates.any_is_closed() {
            let _ = timeline.flush();
            lock(&self.unfinished).push(Arc::downgrade(timeline));
        } else {
            timeline.close();
        }
        self.release_idle_timelines(Some(timeline));
        self.free_retired();
    }

    /// Called when a gate opens. Carries out the launches, releases and waits that were put off for
    /// it.
    pub fn note_open_gate(&self) {
        Rota::advance_all();
        self.common.gates.sweep();
        if self.common.gates.any_is_closed() {
            return;
        }
        let unfinished = mem::take(&mut *lock(&self.unfinished));
        unfinished.iter().filter_map(Weak::upgrade).for_each(|timeline| timeline.close());
        // Retired memory can keep the context alive, and with its queues gone no later call may
        // free that memory.
        if !unfinished.is_empty() {
            self.free_retired();
        }
    }

    /// Releases the dropped queues that are idle, and the objects whose release waited for a gate.
    pub(super) fn tidy(&self) {
        self.release_idle_timelines(None);
        self.common.gates.sweep();
    }

    /// Drops each idle timeline that only the schedule holds. The `Queue` that is being dropped
    /// still holds the timeline `leaving`, and that reference does not count.
    fn release_idle_timelines(&self, leaving: Option<&Arc<Timeline>>) {
        let is_done = |timeline: &mut Arc<Timeline>| {
            let is_leaving = leaving.is_some_and(|leaving| Arc::ptr_eq(leaving, timeline));
            Arc::strong_count(timeline) == 1 + usize::from(is_leaving) && timeline.is_idle()
        };
        let done = Vec::from_iter(lock(&self.queues).extract_if(.., is_done));
        if !done.is_empty() {
            for timeline in &done {
                // An adopted event that the queue waited for may have failed, which must be
                // recorded.
                timeline.reap();
                timeline.prepare_release();
            }
            lock(&self.unfinished).retain(|timeline| timeline.strong_count() > 0);
            Rota::forget_ended();
        }
    }

    /// Waits for the commands that are left, before the context is released.
    ///
    /// If an adopted user event stays unset, the memory that those commands use is leaked.
    pub fn close(&self) {
        let are_all_open = || driver::check_process().map(|()| !self.common.gates.any_is_closed());
        let can_wait = poll_until(USER_EVENT_TIMEOUT, are_all_open).unwrap_or(false);
        if can_wait {
            for timeline in self.common.timelines() {
                match timeline.is_idle() {
                    true => timeline.prepare_release(),
                    false => timeline.close(),
                }
            }
            self.common.gates.sweep();
            Rota::forget_ended();
        }
        self.retired.close(can_wait);
    }
}
