//! One queue's commands: each is put after those that it conflicts with, and watched for failure.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::backlog::{self, Backlog};
use super::history::Use;
use super::{Common, Touch};
use crate::Result;
use crate::driver::{self, Command, Event};
use crate::error::fail;
use crate::profile::{self, Label, Recorder};
use crate::sync::lock;

mod barrier;
mod fence;
mod foreign;
mod wait;

pub(crate) use fence::Fence;
pub(crate) use wait::Ticket;

pub(crate) struct Timeline {
    in_order: bool,
    /// Whether commands leave events. It is never switched off.
    tracked: AtomicBool,
    common: Arc<Common>,
    state: Arc<Mutex<State>>,
    /// A timeline that has one is tracked.
    recorder: Option<Recorder>,
    queue: driver::Queue,
}

#[derive(Default)]
struct State {
    backlog: Backlog,
    /// The events of no timeline that later commands wait for, under the number of the first of those.
    holds: Backlog,
    /// The latest barrier of an out-of-order queue, until it is known to have ended.
    barrier: Option<Event>,
    /// Kept for its capacity.
    wait_list: Vec<Event>,
}

impl Timeline {
    pub(super) fn new(
        queue: driver::Queue,
        in_order: bool,
        tracked: bool,
        recorder: Option<Recorder>,
        common: Arc<Common>,
    ) -> Arc<Self> {
        let mut state = State::default();
        if tracked {
            state.backlog.reserve();
        }
        Arc::new(Self {
            in_order,
            tracked: tracked.into(),
            common,
            state: Arc::new(Mutex::new(state)),
            recorder,
            queue,
        })
    }

    /// Returns the event that ends the untracked work.
    pub(super) fn start_tracking(&self) -> Result<Event> {
        lock(&self.state).backlog.reserve();
        // This comes first, so a command that the driver gets after the marker sees it.
        self.tracked.store(true, Ordering::SeqCst);
        self.fence().map(|fence| fence.event)
    }

    /// Whether a new command here runs after `earlier` without being told to.
    pub(super) fn follows(self: &Arc<Self>, earlier: &Use) -> bool {
        self.in_order && Arc::ptr_eq(self, &earlier.timeline)
    }

    /// Whether one of its commands has ended. If it has failed, that is noted.
    pub(super) fn has_ended(&self, event: &Event) -> bool {
        let has_ended = event.has_ended().unwrap_or(false);
        if has_ended {
            let _ = self.report(event.wait());
        }
        has_ended
    }

    /// Enqueues a command that nobody waits for by itself.
    #[inline]
    pub fn submit<'a>(
        self: &Arc<Self>,
        label: Label,
        touched: impl Iterator<Item = Touch<'a>> + Clone,
        enqueue: impl FnOnce(Command) -> Result<()>,
    ) -> Result<()> {
        // PoCL can hang on a command that waits for a failed one.
        self.common.failure.check()?;
        if self.is_tracked() || touched.clone().any(|touch| touch.history.is_split()) {
            return self.ordered(label, touched, false, enqueue).map(drop);
        }
        self.unrecorded(enqueue(Command::new(&self.queue, &[], None)))
    }

    /// Enqueues a command and sends it to the device. If this fails, the command does not run.
    pub fn start<'a, T>(
        self: &Arc<Self>,
        label: Label,
        touched: impl Iterator<Item = Touch<'a>> + Clone,
        enqueue: impl FnOnce(Command) -> Result<T>,
    ) -> Result<(T, Ticket)> {
        self.common.failure.check()?;
        let (value, Some(ticket)) = self.ordered(label, touched, true, enqueue)? else {
            unreachable!("a ticket was asked for")
        };
        let _ = self.report(self.queue.flush());
        Ok((value, ticket))
    }

    pub fn flush(&self) -> Result<()> {
        self.queue.flush()
    }

    /// Notes that data may have been lost, where there is no caller to tell.
    pub fn report(&self, outcome: Result<()>) -> Result<()> {
        self.common.failure.record(outcome)
    }

    pub(super) fn is_idle(&self) -> bool {
        let backlog = &mut lock(&self.state).backlog;
        // As for an in-order queue, it stops at the first that is under way.
        backlog.sweep(usize::MAX, true, &self.common.failure);
        backlog.len() == 0
    }

    pub(super) fn reap(&self) {
        {
            let State { backlog, holds, .. } = &mut *lock(&self.state);
            holds.sweep(usize::MAX, true, &self.common.failure);
            backlog.sweep(usize::MAX, self.in_order, &self.common.failure);
        }
        self.collect();
    }

    pub fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_ref()
    }

    /// It follows each wait, so that a trace is whole even if the queue is never dropped.
    fn collect(&self) {
        self.recorder.iter().for_each(Recorder::collect);
    }

    #[inline]
    fn is_tracked(&self) -> bool {
        self.tracked.load(Ordering::SeqCst)
    }

    /// Passes on the outcome of enqueueing a command that left no record.
    #[inline]
    fn unrecorded<T>(&self, outcome: Result<T>) -> Result<T> {
        // If a second queue has arrived meanwhile, the handover may not cover this command.
        if self.is_tracked() {
            let _ = self.report(self.queue.finish());
        }
        outcome
    }

    fn with_event<T>(
        &self,
        label: Option<Label>,
        after: &[Event],
        enqueue: impl FnOnce(Command) -> Result<T>,
    ) -> Result<(T, Event)> {
        let (mut event, start) = (None, self.recorder.as_ref().map(|_| profile::now()));
        let value = enqueue(Command::new(&self.queue, after, Some(&mut event)))?;
        let Some(event) = event else { fail!(Driver, "no command was enqueued") };
        if let (Some(recorder), Some(label), Some(start)) = (&self.recorder, label, start) {
            recorder.add(label, start, event.try_clone().ok());
        }
        Ok((value, event))
    }

    /// Enqueues a command after its conflicts, and records it. Nothing fails once it is enqueued.
    fn ordered<'a, T>(
        self: &Arc<Self>,
        label: Label,
        touched: impl Iterator<Item = Touch<'a>> + Clone,
        wants_ticket: bool,
        enqueue: impl FnOnce(Command) -> Result<T>,
    ) -> Result<(T, Option<Ticket>)> {
        self.make_room()?;
        let is_split = touched.clone().any(|touch| touch.history.is_split());
        let _one_step = is_split.then(|| lock(&self.common.split));
        for touch in touched.clone().filter(|touch| is_split && !touch.ignores_maps) {
            touch.history.check_maps(touch.access)?;
        }
        let State { backlog, barrier, wait_list, .. } = &mut *lock(&self.state);
        let is_tracked = self.is_tracked();
        if !is_tracked && !wants_ticket {
            return self
                .unrecorded(enqueue(Command::new(&self.queue, &[], None)))
                .map(|value| (value, None));
        }

        wait_list.clear();
        for touch in touched.clone() {
            touch.conflicts(|earlier| {
                if !self.follows(earlier) {
                    // An event of another queue may never end unless that queue is flushed.
                    earlier.timeline.queue.flush()?;
                    wait_list.push(earlier.event.try_clone()?);
                }
                Ok(())
            })?;
        }
        self.list_barrier(barrier, wait_list)?;
        let outcome = self.with_event(Some(label), wait_list, enqueue);
        let (value, event) = if is_tracked { outcome } else { self.unrecorded(outcome) }?;
        wait_list.clear();

        let number = backlog.next;
        // If the event cannot be kept, the command is waited for. What has ended needs no record.
        let keep = || event.try_clone().inspect_err(|_| drop(self.report(event.wait()))).ok();
        for touch in touched.filter(|_| is_tracked) {
            keep().into_iter().for_each(|event| touch.record(event, self));
        }
        if !wants_ticket {
            backlog.push(event);
            return Ok((value, None));
        }
        is_tracked.then(keep).flatten().into_iter().for_each(|event| backlog.push(event));
        Ok((value, Some(Ticket { event, timeline: self.clone(), number })))
    }

    /// Keeps the backlog short, and within its limit unless a gate may be what holds it up.
    fn make_room(&self) -> Result<()> {
        let oldest = {
            let backlog = &mut lock(&self.state).backlog;
            if backlog.len() >= backlog::SWEEP_THRESHOLD {
                backlog.sweep(2, self.in_order, &self.common.failure);
            }
            let is_full = backlog.len() >= backlog::LIMIT - 1 && !self.common.gates.any_is_closed();
            backlog.first_before(u64::MAX).filter(|_| is_full).map(Event::try_clone).transpose()?
        };
        self.report(oldest.map_or(Ok(()), |oldest| oldest.wait()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buffer, Context, Device, Queue};

    /// A queue that uses events on any device.
    fn tracked_queue() -> Queue {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        drop(Queue::new(&context).unwrap());
        Queue::new(&context).unwrap()
    }

    #[test]
    fn a_failed_command_is_reported_by_every_later_read_map_and_wait() {
        let queue = tracked_queue();
        let buffer = Buffer::from_slice(&queue, &[1u32, 2]).unwrap();
        let failed = Event::of_user(queue.context().raw()).unwrap();
        failed.end(-5).unwrap();
        lock(&queue.timeline().state).backlog.push(failed);

        let errors = [buffer.to_vec(&queue).err(), buffer.map(&queue).err(), queue.finish().err()];
        for error in errors {
            assert!(error.unwrap().to_string().starts_with("a command failed on the device"));
        }
    }

    #[test]
    fn events_of_ended_commands_do_not_pile_up() {
        let queue = tracked_queue();
        let mut buffer = Buffer::from_slice(&queue, &[0u32]).unwrap();
        for round in 0..1000 {
            buffer.fill(&queue, round).unwrap();
            queue.timeline().queue.finish().unwrap();
        }
        assert!(lock(&queue.timeline().state).backlog.len() <= backlog::SWEEP_THRESHOLD);
    }
}
