//! Orders a queue's commands with the events and commands of other code.

use std::iter;
use std::sync::Arc;

use super::{State, Timeline};
use crate::Result;
use crate::driver::{self, Command, Event};
use crate::ordering::Touch;
use crate::profile::Label;
use crate::sync::lock;

impl Timeline {
    /// As [`Timeline::hold_until`], for an event whose failure nobody else would notice.
    pub fn hold_until_foreign(&self, event: &Event) -> Result<()> {
        if event.has_ended()? {
            return event.wait().map_err(|error| error.during("the event to wait for has failed"));
        }
        let kept = event.try_clone()?;
        let State { backlog, holds, .. } = &mut *lock(&self.state);
        self.common.failure.check()?;
        // PoCL 3.1 aborts if a command fails whose event nobody holds.
        let ((), barrier) =
            self.with_event(None, std::slice::from_ref(event), |command| command.barrier())?;
        holds.sweep(usize::MAX, true, &self.common.failure);
        holds.next = backlog.next;
        holds.push(kept);
        backlog.push(barrier);
        Ok(())
    }

    /// Puts the commands that other code enqueues next after those that `touch` conflicts with.
    pub fn start_loan(self: &Arc<Self>, label: Label, touch: Touch) -> Result<()> {
        match self.is_tracked() {
            true => self.submit(label, iter::once(touch), |command| command.barrier()),
            false => self.common.failure.check(),
        }
    }

    /// Records that all commands so far, which other code may have enqueued, have `touched` these.
    pub fn end_loan(self: &Arc<Self>, label: Label, touched: &[Touch]) -> Result<()> {
        if !self.is_tracked() {
            return Ok(());
        }
        // A marker that has a wait list waits for nothing else, unless it is behind a barrier.
        let touched = touched.iter().map(|touch| touch.despite_maps());
        let outcome = Command::new(&self.queue, &[], None)
            .barrier()
            .and_then(|()| self.submit(label, touched, |command| command.marker()));
        self.report(outcome)
    }

    pub fn handle(&self) -> driver::Handle {
        self.queue.handle()
    }
}
