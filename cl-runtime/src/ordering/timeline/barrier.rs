//! Holds back a queue's later commands.
//!
//! OpenCL puts each command behind all earlier barriers. But two drivers break that rule on an
//! out-of-order queue: a barrier with a wait list overtakes earlier barriers on PoCL, and a marker
//! with a wait list does on Intel's CPU runtime. So on an out-of-order queue, every wait list that
//! is not empty also names the latest barrier.

use super::{State, Timeline};
use crate::Result;
use crate::driver::Event;
use crate::sync::lock;

impl Timeline {
    /// Holds back later commands until `event` has ended.
    pub fn hold_until(&self, event: &Event) -> Result<()> {
        self.common.failure.check()?;
        self.hold_back(Some(event))
    }

    /// As [`Timeline::hold_until`], but also after a failure. Without an event, later commands wait
    /// for all earlier commands of the queue.
    pub(in crate::ordering) fn hold_back(&self, until: Option<&Event>) -> Result<()> {
        self.add_barrier(&mut lock(&self.state), until)
    }

    pub(super) fn add_barrier(&self, state: &mut State, until: Option<&Event>) -> Result<()> {
        let mut wait_list = Vec::from_iter(until.map(Event::try_clone).transpose()?);
        self.list_barrier(&mut state.barrier, &mut wait_list)?;
        let ((), event) = self.with_event(None, &wait_list, |command| command.barrier())?;
        let latest = (!self.in_order).then(|| event.try_clone()).transpose();
        let mut backlog = lock(&self.backlog);
        backlog.sweep(2, self.in_order, &self.common.failure);
        // PoCL 3.1 aborts if a command fails whose event nobody holds.
        backlog.push(Some(event));
        latest.map(|latest| state.barrier = latest)
    }

    /// Adds the `latest` barrier to `wait_list`, unless the list is empty or the barrier has ended.
    pub(super) fn list_barrier(
        &self,
        latest: &mut Option<Event>,
        wait_list: &mut Vec<Event>,
    ) -> Result<()> {
        if !wait_list.is_empty() {
            if latest.take_if(|barrier| self.common.failure.has_ended(barrier)).is_some() {
                self.common.failure.check()?;
            }
            wait_list.extend(latest.as_ref().map(Event::try_clone).transpose()?);
        }
        Ok(())
    }
}
