//! The host's waits for a queue's commands.

use std::iter;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Stamp, Timeline};
use crate::Result;
use crate::driver::{Command, Event, check_process, poll_until};
use crate::ordering::Touch;
use crate::ordering::backlog::Backlog;
use crate::profile::Label;
use crate::sync::lock;

/// A command that has been sent to the device, and can be waited for.
pub(crate) struct Ticket {
    pub event: Event,
    pub(super) timeline: Arc<Timeline>,
    pub stamp: Stamp,
}

impl Ticket {
    /// Waits, and fails if any command of the context has. Then this one may not have ended.
    pub fn wait(&self) -> Result<()> {
        self.timeline.await_backlog(self.stamp.number).and_then(|()| self.outlast())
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
        self.report(event.wait()).inspect(|()| self.collect())?;
        // What was read may derive from a command that has failed, which only that one's event tells.
        if self.common.is_concurrent.load(Ordering::Relaxed) { self.common.reap() } else { Ok(()) }
    }

    /// Waits for the commands that one on this queue would. In a wait list, PoCL would hang behind a failure.
    pub fn await_conflicts(self: &Arc<Self>, touch: Touch) -> Result<()> {
        if !self.is_tracked() {
            return self.await_backlog(u64::MAX);
        }
        let mut conflicts = Vec::new();
        touch.conflicts(|earlier| {
            conflicts.extend((!earlier.precedes(self)).then(|| earlier.clone()));
            Ok(())
        })?;
        conflicts.iter().try_for_each(Stamp::wait)?;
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

    /// Waits for its commands as far as a failure allows, since nobody else is going to.
    pub(in crate::ordering) fn close(&self) {
        if self.finish().is_err()
            && let Ok(end) = self.fence()
            // After a failure a driver may never finish, so this wait is bounded.
            && poll_until(Duration::from_secs(2), || end.is_passed()).unwrap_or(false)
        {
            self.prepare_release();
        }
    }

    /// Makes a queue whose commands have ended, well or badly, safe to release.
    pub(in crate::ordering) fn prepare_release(&self) {
        if self.must_finish_before_release {
            let _ = self.queue.finish();
        }
    }

    /// Waits in turn for what is numbered below `end` so far, and holds up the commands after it.
    fn await_backlog(&self, end: u64) -> Result<()> {
        check_process()?;
        let end = end.min(lock(&self.backlog).next);
        self.await_each(end, |visit| visit(&mut lock(&self.state).holds))?;
        if self.in_order {
            self.await_each(end, |visit| visit(&mut lock(&self.backlog)))?;
        }
        // Nothing tells when an adopted user event is set. With one, every queue is tracked.
        if self.is_tracked() {
            self.common.gates.sweep();
        }
        self.common.failure.check()
    }

    /// Waits for the events below `end` of the list that `with_list` locks. No lock is held meanwhile.
    fn await_each(&self, end: u64, with_list: impl Fn(&mut dyn FnMut(&mut Backlog))) -> Result<()> {
        loop {
            let mut oldest = None;
            with_list(&mut |list| oldest = list.first_before(end).map(Event::try_clone));
            let Some(event) = oldest.transpose()? else { return Ok(()) };
            // The wait flushes the queue.
            self.report(event.wait())?;
            with_list(&mut |list| list.forget(&event));
        }
    }
}
