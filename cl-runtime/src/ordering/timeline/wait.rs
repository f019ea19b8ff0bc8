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
    /// Waits for the command, and fails if any command of the context has failed. After an error
    /// this command may still be running.
    pub fn wait(&self) -> Result<()> {
        self.timeline.await_backlog(self.stamp.number).and_then(|()| self.outlast())
    }

    /// Waits until the command has ended, even if others have failed, so that its host memory is
    /// free.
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
        // The transfer needs no stamp, because it ends before the caller's borrow of the allocation
        // does.
        if !self.is_tracked() {
            return self.unrecorded(enqueue(Command::new(&self.queue, &[], None).blocking()));
        }
        // A blocking write can return before the device has the data.
        let ((), event) =
            self.with_event(Some(label), &[], |command| enqueue(command.blocking()))?;
        self.report(event.wait()).inspect(|()| self.collect())?;
        // The data that was read may come from a failed command on another queue. Only the event of
        // that command tells of the failure, so all ended commands are looked at.
        if self.common.is_concurrent.load(Ordering::Relaxed) { self.common.reap() } else { Ok(()) }
    }

    /// Makes the host wait for the commands that a new command with this `touch` would come after.
    ///
    /// A wait list would not do, because PoCL hangs if a command in the list has failed.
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

    /// Waits for the commands of a queue that has been dropped, and prepares the queue for release.
    pub(in crate::ordering) fn close(&self) {
        if self.finish().is_err()
            && let Ok(end) = self.fence()
            // After a failure a driver may never finish, so give up after two seconds.
            && poll_until(Duration::from_secs(2), || end.is_passed()).unwrap_or(false)
        {
            self.prepare_release();
        }
    }

    /// Makes the queue safe to release. Its commands have all ended, in success or in failure.
    pub(in crate::ordering) fn prepare_release(&self) {
        if self.must_finish_before_release {
            let _ = self.queue.finish();
        }
    }

    /// Waits for what holds up the command with the number `end`: the outside events that the queue
    /// was told to wait for, and on an in-order queue all earlier commands. `u64::MAX` means the
    /// next command.
    fn await_backlog(&self, end: u64) -> Result<()> {
        check_process()?;
        let end = end.min(lock(&self.backlog).next);
        self.await_each(end, |visit| visit(&mut lock(&self.state).holds))?;
        if self.in_order {
            self.await_each(end, |visit| visit(&mut lock(&self.backlog)))?;
        }
        // No callback tells when other code sets an adopted user event, so look now. An untracked
        // queue can skip this, because adopting a user event switches tracking on.
        if self.is_tracked() {
            self.common.gates.sweep();
        }
        self.common.failure.check()
    }

    /// Waits for each event numbered below `end` in the list that `with_list` locks. The list is
    /// not locked during a wait.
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
