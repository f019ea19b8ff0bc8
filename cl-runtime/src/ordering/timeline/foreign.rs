//! Orders a queue's commands with the events and commands of other code.

use std::iter;
use std::sync::Arc;

use super::Timeline;
use crate::Result;
use crate::driver::{self, Event};
use crate::ordering::Touch;
use crate::profile::Label;
use crate::sync::lock;

impl Timeline {
    /// As [`Timeline::hold_until`], for an event that is in no timeline's backlog. The timeline
    /// keeps the event, since otherwise nothing would notice its failure.
    pub fn hold_until_foreign(&self, event: &Event) -> Result<()> {
        if event.has_ended()? {
            return event.wait().map_err(|error| error.during("the event to wait for has failed"));
        }
        let kept = event.try_clone()?;
        let state = &mut *lock(&self.state);
        self.common.failure.check()?;
        let number = lock(&self.backlog).next;
        self.add_barrier(state, Some(event))?;
        state.holds.sweep(usize::MAX, true, &self.common.failure);
        state.holds.next = number;
        state.holds.push(Some(kept));
        Ok(())
    }

    /// Makes the commands that other code enqueues next wait for the commands that `touch`
    /// conflicts with.
    pub fn start_loan(self: &Arc<Self>, label: Label, touch: Touch) -> Result<()> {
        if !self.is_tracked() {
            return self.common.failure.check();
        }
        if self.in_order {
            return self.submit(label, iter::once(touch), |command| command.barrier());
        }
        let ((), ready) = self.start(label, iter::once(touch), |command| command.marker())?;
        self.hold_until(&ready.event)
    }

    /// Records a marker as the user of the `touched` allocations. The marker ends after all
    /// commands on the queue so far, including those that other code has enqueued.
    pub fn end_loan(self: &Arc<Self>, label: Label, touched: &[Touch]) -> Result<()> {
        if !self.is_tracked() {
            return Ok(());
        }
        // A marker that has a wait list waits only for that list, so a barrier goes before the
        // marker.
        let touched = touched.iter().map(|touch| touch.despite_maps());
        let mark = |()| self.submit(label, touched, |command| command.marker());
        self.report(self.hold_back(None).and_then(mark))
    }

    pub fn handle(&self) -> driver::Handle {
        self.queue.handle()
    }
}
