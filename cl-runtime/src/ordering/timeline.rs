//! One queue's commands: each is put after those that it conflicts with, and watched for failure.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::history::Use;
use super::{Access, Failure, History};
use crate::Result;
use crate::driver::{self, Command, Event};
use crate::sync::lock;

/// How many commands can be under way before keeping track of them allocates.
const USUAL_BACKLOG: usize = 1 << 14;
/// How many events pile up before enqueueing starts to clear away the ended ones.
const SWEEP_THRESHOLD: usize = 64;

pub(crate) struct Timeline {
    in_order: bool,
    /// Whether commands leave events. It is never switched off.
    tracked: AtomicBool,
    failure: Arc<Failure>,
    state: Mutex<State>,
    queue: driver::Queue,
}

#[derive(Default)]
struct State {
    /// Commands whose outcome has not been looked at, oldest first.
    pending: VecDeque<Event>,
    /// Kept for its capacity.
    wait_list: Vec<Event>,
}

impl Timeline {
    pub(super) fn new(
        queue: driver::Queue,
        in_order: bool,
        tracked: bool,
        failure: Arc<Failure>,
    ) -> Arc<Self> {
        let pending = VecDeque::with_capacity(if tracked { USUAL_BACKLOG } else { 0 });
        let state = Mutex::new(State { pending, wait_list: Vec::new() });
        Arc::new(Self { in_order, tracked: tracked.into(), failure, state, queue })
    }

    /// Returns the event that ends the untracked work.
    pub(super) fn start_tracking(&self) -> Result<Option<Event>> {
        lock(&self.state).pending.reserve(USUAL_BACKLOG);
        // This comes first, so a command that the driver gets after the barrier sees it.
        self.tracked.store(true, Ordering::SeqCst);
        let mut handover = None;
        Command::new(&self.queue, &[], Some(&mut handover)).barrier()?;
        self.queue.flush()?;
        Ok(handover)
    }

    #[inline]
    fn is_tracked(&self) -> bool {
        self.tracked.load(Ordering::SeqCst)
    }

    /// Enqueues a command without an event, and without a lock.
    #[inline]
    fn untracked<T>(&self, enqueue: impl FnOnce(Command) -> Result<T>) -> Result<T> {
        let outcome = enqueue(Command::new(&self.queue, &[], None));
        // If a second queue has arrived meanwhile, the handover may not cover this command.
        if self.is_tracked() {
            self.report(self.queue.finish())?;
        }
        outcome
    }

    /// Whether a new command here runs after `earlier` without being told to.
    pub(super) fn follows(self: &Arc<Self>, earlier: &Use) -> bool {
        self.in_order && Arc::ptr_eq(self, &earlier.timeline)
    }

    /// Enqueues a command that does not block, and that uses the allocations in `touched`.
    #[inline]
    pub fn submit<'a>(
        self: &Arc<Self>,
        touched: impl Iterator<Item = (&'a History, Access)> + Clone,
        enqueue: impl FnOnce(Command) -> Result<()>,
    ) -> Result<()> {
        // PoCL can hang on a command that waits for a failed one.
        self.failure.check()?;
        if self.is_tracked() { self.tracked(touched, enqueue) } else { self.untracked(enqueue) }
    }

    fn tracked<'a>(
        self: &Arc<Self>,
        touched: impl Iterator<Item = (&'a History, Access)> + Clone,
        enqueue: impl FnOnce(Command) -> Result<()>,
    ) -> Result<()> {
        let state = &mut *lock(&self.state);

        state.wait_list.clear();
        for (history, access) in touched.clone() {
            history.conflicts(access, |earlier| {
                if !self.follows(earlier) {
                    // An event of another queue may never end unless that queue is flushed.
                    earlier.timeline.queue.flush()?;
                    state.wait_list.push(earlier.event.try_clone()?);
                }
                Ok(())
            })?;
        }
        let mut event = None;
        enqueue(Command::new(&self.queue, &state.wait_list, Some(&mut event)))?;
        state.wait_list.clear();
        let Some(event) = event else { return Ok(()) };

        for (history, access) in touched {
            match event.try_clone() {
                Ok(event) => history.record(access, Use { event, timeline: self.clone() }),
                // What has ended needs no record.
                Err(_) => self.failure.record(event.wait())?,
            }
        }
        state.pending.push_back(event);
        if state.pending.len() > SWEEP_THRESHOLD {
            self.sweep(state, 2)?;
        }
        Ok(())
    }

    /// Runs a command that blocks until the host is done with an allocation, or has it mapped.
    ///
    /// It leaves no record, because it has ended when the caller's borrow does.
    pub fn block_on<T>(
        &self,
        history: &History,
        access: Access,
        enqueue: impl FnOnce(Command) -> Result<T>,
    ) -> Result<T> {
        self.failure.check()?;
        if !self.is_tracked() {
            return self.untracked(enqueue);
        }
        // The waiting is done here and not in a wait list, where PoCL would hang behind a failure.
        let mut conflicts = Vec::new();
        history.conflicts(access, |earlier| {
            conflicts.push(Use {
                event: earlier.event.try_clone()?,
                timeline: earlier.timeline.clone(),
            });
            Ok(())
        })?;
        for Use { event, timeline } in conflicts {
            timeline.queue.flush()?;
            self.failure.record(event.wait())?;
            timeline.sweep(&mut lock(&timeline.state), usize::MAX)?;
        }
        if self.in_order {
            self.await_pending()?;
        }

        let mut event = None;
        let value = enqueue(Command::new(&self.queue, &[], Some(&mut event)))?;
        self.failure.record(event.map_or(Ok(()), |event| event.wait()))?;
        Ok(value)
    }

    pub fn flush(&self) -> Result<()> {
        self.queue.flush()
    }

    pub fn finish(&self) -> Result<()> {
        self.await_pending()?;
        self.queue.finish()
    }

    /// Notes that data may have been lost, where there is no caller to tell.
    pub fn report(&self, outcome: Result<()>) -> Result<()> {
        self.failure.record(outcome)
    }

    /// Waits for each command that is pending now. `clFinish` would not tell of a failed one.
    fn await_pending(&self) -> Result<()> {
        let count = lock(&self.state).pending.len();
        if count > 0 {
            self.queue.flush()?;
        }
        for _ in 0..count {
            let Some(oldest) =
                lock(&self.state).pending.front().map(Event::try_clone).transpose()?
            else {
                break;
            };
            self.failure.record(oldest.wait())?;
            lock(&self.state).pending.pop_front_if(|event| event.is(&oldest));
        }
        self.failure.check()
    }

    /// Looks at the outcome of the oldest commands, as far as they have ended.
    fn sweep(&self, state: &mut State, most: usize) -> Result<()> {
        for _ in 0..most {
            match state.pending.pop_front_if(|event| event.has_ended().unwrap_or(false)) {
                Some(event) => self.failure.record(event.wait())?,
                None => break,
            }
        }
        Ok(())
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
        let failed = Event::failed(queue.context().raw()).unwrap();
        lock(&queue.timeline().state).pending.push_back(failed);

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
        assert!(lock(&queue.timeline().state).pending.len() <= SWEEP_THRESHOLD);
    }
}
