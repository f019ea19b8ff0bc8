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

/// How long a context that is dropped waits for other code to set the user events that it has adopted.
const PATIENCE: Duration = Duration::from_secs(5);

impl Schedule {
    /// Notes that the `Queue` of `timeline` is being dropped.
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
        self.dismiss(Some(timeline));
        self.free_retired();
    }

    /// Carries out what a gate that has been opened was holding back.
    pub fn note_open_gate(&self) {
        Rota::advance_all();
        self.common.gates.sweep();
        if self.common.gates.any_is_closed() {
            return;
        }
        let unfinished = mem::take(&mut *lock(&self.unfinished));
        unfinished.iter().filter_map(Weak::upgrade).for_each(|timeline| timeline.close());
        // Retired memory can hold the context, which nothing else might be left to free.
        if !unfinished.is_empty() {
            self.free_retired();
        }
    }

    /// Releases the queues that have left and are idle, and what open gates have held back.
    pub(super) fn tidy(&self) {
        self.dismiss(None);
        self.common.gates.sweep();
    }

    /// Lets go of each idle timeline that nothing else holds, but for the queue that is `leaving`.
    fn dismiss(&self, leaving: Option<&Arc<Timeline>>) {
        let is_done = |timeline: &mut Arc<Timeline>| {
            let is_leaving = leaving.is_some_and(|leaving| Arc::ptr_eq(leaving, timeline));
            Arc::strong_count(timeline) == 1 + usize::from(is_leaving) && timeline.is_idle()
        };
        let done = Vec::from_iter(lock(&self.queues).extract_if(.., is_done));
        if !done.is_empty() {
            for timeline in &done {
                // An adopted event that it waited for may have failed.
                timeline.reap();
                timeline.prepare_release();
            }
            lock(&self.unfinished).retain(|timeline| timeline.strong_count() > 0);
            Rota::forget_ended();
        }
    }

    /// Waits for the commands that are left, before the context is released.
    ///
    /// If an adopted user event stays unset, what those commands use is leaked.
    pub fn close(&self) {
        let are_all_open = || driver::check_process().map(|()| !self.common.gates.any_is_closed());
        let can_wait = poll_until(PATIENCE, are_all_open).unwrap_or(false);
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
