//! The host's waits for a queue's commands.

use std::iter;
use std::sync::Arc;

use super::{State, Timeline};
use crate::Result;
use crate::driver::{Command, Event};
use crate::ordering::Touch;
use crate::ordering::backlog::Backlog;
use crate::profile::Label;
use crate::sync::lock;

/// A command that has been sent to the device, and can be waited for.
pub(crate) struct Ticket {
    pub event: Event,
    pub(super) timeline: Arc<Timeline>,
    /// The commands that were enqueued before it have numbers below this.
    pub(super) number: u64,
}

impl Ticket {
    /// Waits, and fails if any command of the context has. Then this one may not have ended.
    pub fn wait(&self) -> Result<()> {
        self.timeline.await_backlog(self.number).and_then(|()| self.outlast())
    }

    /// Waits until it has ended, whatever has failed, so that its host memory is free.
    pub fn outlast(&self) -> Result<()> {
        self.timeline.report(self.event.wait())?;
        self.timeline.common.reap()
    }
}

impl Timeline {
    /// Runs a transfer, and returns once it is done with the host's memory.
    pub fn block_on(
        self: &Arc<Self>,
        label: Label,
        touch: Touch,
        enqueue: impl FnOnce(Command) -> Result<()>,
    ) -> Result<()> {
        self.await_conflicts(touch)?;
        if touch.history.is_split() {
            return self.start(label, iter::once(touch), enqueue)?.1.outlast();
        }
        // It needs no record, because it has ended when the caller's borrow does.
        if !self.is_tracked() {
            return self.unrecorded(enqueue(Command::new(&self.queue, &[], None).blocking()));
        }
        // A blocking write can return before the device has the data.
        let ((), event) =
            self.with_event(Some(label), &[], |command| enqueue(command.blocking()))?;
        self.report(event.wait()).inspect(|()| self.collect())
    }

    /// Waits for the commands that one on this queue would. In a wait list, PoCL would hang behind a failure.
    pub fn await_conflicts(self: &Arc<Self>, touch: Touch) -> Result<()> {
        if !self.is_tracked() {
            return self.await_backlog(u64::MAX);
        }
        let mut conflicts = Vec::new();
        touch.conflicts(|earlier| {
            if !self.follows(earlier) {
                conflicts.push((earlier.event.try_clone()?, earlier.timeline.clone()));
            }
            Ok(())
        })?;
        for (event, timeline) in &conflicts {
            timeline.queue.flush()?;
            self.report(event.wait())?;
        }
        if !conflicts.is_empty() {
            self.common.reap()?;
        }
        self.await_backlog(u64::MAX)
    }

    pub fn finish(&self) -> Result<()> {
        self.await_backlog(u64::MAX)?;
        self.queue.finish()?;
        // `clFinish` does not tell of a failed command.
        self.common.reap()
    }

    /// The driver's own wait, even if a command has failed.
    pub fn finish_unchecked(&self) -> Result<()> {
        self.queue.finish()
    }

    /// Waits in turn for what is numbered below `end` so far, and holds up the commands after it.
    fn await_backlog(&self, end: u64) -> Result<()> {
        let end = end.min(lock(&self.state).backlog.next);
        let lists: [fn(&mut State) -> &mut Backlog; 2] =
            [|state| &mut state.holds, |state| &mut state.backlog];
        for list in &lists[..1 + usize::from(self.in_order)] {
            let oldest = || list(&mut lock(&self.state)).first_before(end).map(Event::try_clone);
            while let Some(event) = oldest().transpose()? {
                // The wait flushes the queue.
                self.report(event.wait())?;
                list(&mut lock(&self.state)).forget(&event);
            }
        }
        // Nothing tells when an adopted user event is set. With one, every queue is tracked.
        if self.is_tracked() {
            self.common.gates.sweep();
        }
        self.common.failure.check()
    }
}
