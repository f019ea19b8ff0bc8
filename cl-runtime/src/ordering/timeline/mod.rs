//! One queue's commands: each is put after those that it conflicts with, and watched for failure.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::backlog::{self, Backlog};
use super::{Common, Touch};
use crate::Result;
use crate::driver::{self, Command, Event};
use crate::error::fail;
use crate::profile::{self, Label, Recorder};
use crate::sync::lock;

mod barrier;
mod chain;
mod fence;
mod foreign;
mod stamp;
mod turns;
mod wait;

pub(super) use fence::Fence;
pub(crate) use stamp::Stamp;
pub(crate) use turns::{Rota, Turn};
pub(crate) use wait::Ticket;

/// How a queue and its driver behave.
#[derive(Clone, Copy, Default)]
pub(crate) struct Habits {
    pub in_order: bool,
    /// Whether each command must leave an event even if ordering needs none, as for profiling.
    pub wants_events: bool,
    /// Whether the queue needs a `clFinish` before its release, even if all its commands have
    /// ended.
    pub must_finish_before_release: bool,
}

pub(crate) struct Timeline {
    in_order: bool,
    must_finish_before_release: bool,
    /// Whether commands leave events and stamps. It is cleared only while the queue is alone in its context.
    tracked: AtomicBool,
    common: Arc<Common>,
    /// Locked while a command is enqueued and recorded.
    state: Mutex<State>,
    /// The backlog has its own lock, because other timelines look up this queue's commands while
    /// they hold their own `state`.
    backlog: Arc<Mutex<Backlog>>,
    /// Times the commands. A timeline that has a recorder is always tracked.
    recorder: Option<Recorder>,
    queue: driver::Queue,
}

#[derive(Default)]
struct State {
    /// The events from outside any timeline, such as gates, that this queue has been told to wait
    /// for. Each is filed under the number of the first command that it holds up.
    holds: Backlog,
    /// The latest barrier of an out-of-order queue, until it is known to have ended.
    barrier: Option<Event>,
    /// Reused for each command, so that enqueueing does not allocate.
    wait_list: Vec<Event>,
}

impl Timeline {
    pub(super) fn new(
        queue: driver::Queue,
        habits: Habits,
        recorder: Option<Recorder>,
        common: Arc<Common>,
    ) -> Arc<Self> {
        let mut backlog = Backlog::default();
        if habits.wants_events {
            backlog.reserve();
        }
        Arc::new(Self {
            in_order: habits.in_order,
            must_finish_before_release: habits.must_finish_before_release,
            tracked: habits.wants_events.into(),
            common,
            state: Mutex::default(),
            backlog: Arc::new(Mutex::new(backlog)),
            recorder,
            queue,
        })
    }

    /// Switches tracking on, and returns a marker that ends after the untracked commands.
    pub(super) fn start_tracking(&self) -> Result<Event> {
        lock(&self.backlog).reserve();
        // The flag is set before the marker is enqueued. So a thread whose untracked command
        // reaches the driver after the marker sees the flag in `unrecorded`, and waits for that
        // command.
        self.tracked.store(true, Ordering::SeqCst);
        self.marker()
    }

    pub(super) fn stop_tracking(&self) {
        self.tracked.store(false, Ordering::SeqCst);
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.in_order
    }

    /// Enqueues a command after its conflicts, and gives the caller no event for it.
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
            return self.ordered(label, touched, Wants::Nothing, enqueue).map(drop);
        }
        self.unrecorded(enqueue(Command::new(&self.queue, &[], None)))
    }

    /// As [`Timeline::submit`], for a launch on PoCL, whose queues are always tracked.
    pub fn submit_compiling<'a>(
        self: &Arc<Self>,
        label: Label,
        touched: impl Iterator<Item = Touch<'a>> + Clone,
        turn: Option<Turn>,
        enqueue: impl FnOnce(Command) -> Result<()>,
    ) -> Result<()> {
        self.common.failure.check()?;
        self.ordered(label, touched, Wants::Compiling(turn), enqueue).map(drop)
    }

    /// Enqueues a command, flushes the queue, and returns a ticket to wait for. After an error, the
    /// command does not run.
    pub fn start<'a, T>(
        self: &Arc<Self>,
        label: Label,
        touched: impl Iterator<Item = Touch<'a>> + Clone,
        enqueue: impl FnOnce(Command) -> Result<T>,
    ) -> Result<(T, Ticket)> {
        self.common.failure.check()?;
        let (value, Some(ticket)) = self.ordered(label, touched, Wants::Ticket, enqueue)? else {
            unreachable!("a ticket was asked for")
        };
        let _ = self.report(self.queue.flush());
        Ok((value, ticket))
    }

    pub fn flush(&self) -> Result<()> {
        self.queue.flush()
    }

    /// Records an error in `outcome` as a failure of the context, which every later wait, read and
    /// map reports. Use it when data may have been lost. It fails if the context has any failure.
    pub fn report(&self, outcome: Result<()>) -> Result<()> {
        self.common.failure.record(outcome)
    }

    pub(super) fn is_idle(&self) -> bool {
        let backlog = &mut lock(&self.backlog);
        // One command that is under way settles the answer, so any queue is swept as if it were in
        // order.
        backlog.sweep(usize::MAX, true, &self.common.failure);
        backlog.len() == 0
    }

    /// Forgets the commands that have ended, and records any failure among them.
    pub(super) fn reap(&self) {
        lock(&self.state).holds.sweep(usize::MAX, true, &self.common.failure);
        lock(&self.backlog).sweep(usize::MAX, self.in_order, &self.common.failure);
        self.collect();
    }

    /// Whether the queue has a command that is running, or that will run without a gate being
    /// opened.
    pub(super) fn is_active(&self) -> bool {
        let is_gated = self.common.gates.any_is_closed();
        let is_active = |event: &Event| match is_gated {
            true => event.is_on_device().unwrap_or(false),
            false => !event.has_ended().unwrap_or(true),
        };
        lock(&self.backlog).events().any(is_active)
    }

    pub(super) fn is_running(&self) -> bool {
        lock(&self.backlog).events().any(|event| event.is_running().unwrap_or(false))
    }

    pub fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_ref()
    }

    /// Collects the times of ended commands. Each wait calls this, so that a trace is complete even
    /// if the queue is never dropped.
    fn collect(&self) {
        self.recorder.iter().for_each(Recorder::collect);
    }

    #[inline]
    pub fn is_tracked(&self) -> bool {
        self.tracked.load(Ordering::SeqCst)
    }

    /// Passes on the outcome of enqueueing a command that left no record.
    #[inline]
    fn unrecorded<T>(&self, outcome: Result<T>) -> Result<T> {
        // If a second queue has arrived meanwhile, this command may have come after the handover
        // marker. Then no other queue would wait for the command, so the host does.
        if self.is_tracked() {
            let _ = self.report(self.queue.finish());
        }
        outcome
    }

    /// Enqueues a command with the wait list `after`, and returns its event. With a `label` it is
    /// timed.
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

    /// Enqueues a command after its conflicts, and records it in the history of each allocation
    /// that it touches. On a tracked queue, no step fails after the command has been enqueued.
    fn ordered<'a, T>(
        self: &Arc<Self>,
        label: Label,
        touched: impl Iterator<Item = Touch<'a>> + Clone,
        wants: Wants,
        enqueue: impl FnOnce(Command) -> Result<T>,
    ) -> Result<(T, Option<Ticket>)> {
        self.make_room()?;
        let _busy = matches!(wants, Wants::Compiling(_)).then(driver::Busy::start);
        let is_split = touched.clone().any(|touch| touch.history.is_split());
        let _one_step = is_split.then(|| lock(&self.common.split));
        for touch in touched.clone().filter(|touch| is_split && !touch.ignores_maps) {
            touch.history.check_maps(touch.access)?;
        }
        let State { barrier, wait_list, .. } = &mut *lock(&self.state);
        let (is_tracked, wants_ticket) = (self.is_tracked(), matches!(wants, Wants::Ticket));
        if !is_tracked && !wants_ticket {
            let outcome = self.unrecorded(enqueue(Command::new(&self.queue, &[], None)));
            return outcome.map(|value| (value, None));
        }

        wait_list.clear();
        for touch in touched.clone() {
            touch.conflicts(|earlier| {
                if !earlier.precedes(self) {
                    wait_list.extend(earlier.event()?.map(|(_, event)| event));
                }
                Ok(())
            })?;
        }
        self.cut_chain(wait_list)?;
        self.list_barrier(barrier, wait_list)?;
        let send = |after: &[Event]| self.with_event(Some(label), after, enqueue);
        let outcome = match wants {
            Wants::Compiling(Some(turn)) => {
                turns::take(turn, self, barrier.as_ref(), wait_list, send)
            }
            _ => send(wait_list),
        };
        wait_list.clear();
        let (value, event) = if is_tracked { outcome } else { self.unrecorded(outcome) }?;

        let (kept, given) = match wants_ticket {
            false => (Some(event), None),
            // If the event cannot be kept, the command is waited for, and then counts as ended.
            true => {
                let keep = || event.try_clone().inspect_err(|_| drop(self.report(event.wait())));
                (is_tracked.then(keep).and_then(Result::ok), Some(event))
            }
        };
        let stamp = Stamp::new(self, lock(&self.backlog).push(kept));
        touched.filter(|_| is_tracked).for_each(|touch| touch.record(stamp.clone(), self));
        Ok((value, given.map(|event| Ticket { event, timeline: self.clone(), stamp })))
    }

    /// Now and then drops ended events from the backlog. If the backlog is full, it waits for the
    /// oldest command, unless that command may be stuck behind a gate.
    fn make_room(&self) -> Result<()> {
        let oldest = {
            let backlog = &mut lock(&self.backlog);
            if backlog.len() >= backlog::LIMIT - 1 {
                backlog.sweep(2, self.in_order, &self.common.failure);
            } else if backlog.next.is_multiple_of(backlog::SWEEP_PERIOD as u64) {
                backlog.sweep(2 * backlog::SWEEP_PERIOD, self.in_order, &self.common.failure);
            }
            let is_full = backlog.len() >= backlog::LIMIT - 1 && !self.common.gates.any_is_closed();
            backlog.first_before(u64::MAX).filter(|_| is_full).map(Event::try_clone).transpose()?
        };
        self.report(oldest.map_or(Ok(()), |oldest| oldest.wait()))
    }
}

/// What a command needs besides its place in the order.
#[derive(Clone, Copy)]
enum Wants<'a> {
    Nothing,
    Ticket,
    /// The command is a launch that the driver may compile on a thread of its own. With a `Turn`,
    /// the launch also waits for its turn among the launches of its kernel.
    Compiling(Option<Turn<'a>>),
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
        lock(&queue.timeline().backlog).push(Some(failed));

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
        assert!(lock(&queue.timeline().backlog).len() <= backlog::SWEEP_PERIOD);
    }
}
