//! Turns borrows into the order of commands.
//!
//! A command that reads an allocation runs after the allocation's last writer, and a command that
//! writes it runs after its readers too. Each allocation's [`History`] remembers those commands as
//! [`Stamp`]s, and each queue's [`Timeline`] turns the stamps into a wait list. OpenCL lets two
//! commands use one buffer at once only through sub-buffers that do not overlap, so commands are
//! compared by the [`Span`]s of their sub-buffers.
//!
//! A single in-order queue needs none of this, and on NVIDIA an event makes a launch a third
//! slower. So on NVIDIA the first queue of a context starts *untracked*: its commands leave no
//! events and no stamps. When a second queue arrives, the [`Schedule`] switches tracking on, and
//! makes every later queue wait for the commands that went unrecorded.
//!
//! A thread that holds one of these locks may take only locks that are further down the list:
//!
//! 1. `Allocation::maps` or `Allocation::sub_buffers`
//! 2. `Schedule::phase`
//! 3. `Common::split` or `Retired::pieces`
//! 4. `Timeline::state`
//! 5. `History::uses` or `turns::LINES`
//! 6. `Schedule::queues`, `Schedule::unfinished` or `Schedule::handover`
//! 7. `Timeline::backlog` or `Recorder::state`
//! 8. `Gates::state`

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use crate::driver::{self, Event, Gates};
use crate::profile::Recorder;
use crate::sync::lock;
use crate::{Device, Error, Result};

mod backlog;
mod exit;
mod history;
mod leaving;
mod retired;
mod timeline;

pub(crate) use history::{Access, History, Span, Touch};
use retired::Retired;
pub(crate) use timeline::{Habits, Rota, Stamp, Ticket, Timeline, Turn};

/// What the queues of one context share.
pub(crate) struct Schedule {
    retired: Retired,
    phase: Mutex<Phase>,
    /// Keeps each timeline alive until nothing else holds it and its commands have ended.
    queues: Mutex<Vec<Arc<Timeline>>>,
    /// The timelines whose queues were dropped without a wait, because a gate was closed.
    unfinished: Mutex<Vec<Weak<Timeline>>>,
    /// A marker after the commands that were enqueued untracked. It is set when an untracked queue
    /// starts tracking.
    handover: Mutex<Option<Arc<Event>>>,
    common: Arc<Common>,
}

/// Whether a context's commands are tracked. A context only moves down this list, except in [`Schedule::with_second_queue`].
#[derive(Default)]
enum Phase {
    #[default]
    NoQueue,
    Untracked(Arc<Timeline>),
    Tracked,
    /// Tracked, and an event of other code's has been adopted.
    TrackedForGood,
}

/// The part of a schedule that its timelines hold on to. It holds them weakly, so there is no
/// cycle.
#[derive(Default)]
struct Common {
    failure: Failure,
    timelines: Mutex<Vec<Weak<Timeline>>>,
    /// Whether two commands can run at once: the context has had several queues, or one out of
    /// order.
    is_concurrent: AtomicBool,
    /// While a gate is closed, enqueueing never waits for older commands, which may be stuck behind
    /// it.
    gates: Arc<Gates>,
    /// Held while a command on a split allocation is checked, enqueued and recorded. Borrows do not
    /// keep two threads apart there, since each thread can hold a mutable slice of the allocation.
    split: Mutex<()>,
    /// Whether the driver's events keep the events of their wait lists alive. See
    /// `timeline::chain`.
    events_keep_wait_lists: bool,
}

impl Common {
    fn timelines(&self) -> Vec<Arc<Timeline>> {
        lock(&self.timelines).iter().filter_map(Weak::upgrade).collect()
    }

    /// Forgets the commands that have ended, and fails if any command of the context has failed.
    fn reap(&self) -> Result<()> {
        self.timelines().iter().for_each(|timeline| timeline.reap());
        self.failure.check()
    }
}

impl Schedule {
    pub fn new(gates: Arc<Gates>, devices: &[Device]) -> Self {
        let (phase, queues, unfinished, handover) = Default::default();
        let events_keep_wait_lists =
            devices.iter().any(|device| device.quirks().events_keep_wait_lists);
        let common = Arc::new(Common { gates, events_keep_wait_lists, ..Common::default() });
        Self { retired: Retired::new(devices), phase, queues, unfinished, handover, common }
    }

    /// Makes the timeline of a new queue. If the context has an untracked queue, tracking starts
    /// there.
    pub fn admit(
        &self,
        queue: driver::Queue,
        habits: Habits,
        recorder: Option<Recorder>,
    ) -> Result<Arc<Timeline>> {
        let mut phase = lock(&self.phase);
        let is_alone = habits.in_order && lock(&self.common.timelines).is_empty();
        self.hand_over(&mut phase)?;
        let is_tracked = habits.wants_events
            || !is_alone
            || matches!(*phase, Phase::Tracked | Phase::TrackedForGood);
        let habits = Habits { wants_events: is_tracked, ..habits };
        let timeline = Timeline::new(queue, habits, recorder, self.common.clone());
        if let Some(handover) = self.handover() {
            timeline.hold_back(Some(&handover))?;
            // Without a flush the barrier might never end, so a queue that is never used would
            // never be idle.
            timeline.flush()?;
        }
        if let Phase::NoQueue = *phase {
            *phase = if is_tracked { Phase::Tracked } else { Phase::Untracked(timeline.clone()) };
        }
        self.common.is_concurrent.store(!is_alone, Ordering::Relaxed);
        lock(&self.queues).push(timeline.clone());
        let mut timelines = lock(&self.common.timelines);
        timelines.retain(|other| other.strong_count() > 0);
        timelines.push(Arc::downgrade(&timeline));
        Ok(timeline)
    }

    /// Switches tracking on.
    pub fn track(&self) -> Result<()> {
        let mut phase = lock(&self.phase);
        self.hand_over(&mut phase).map(|()| *phase = Phase::TrackedForGood)
    }

    /// Runs `work`, which makes a queue and drops it. If the context's one queue is then alone again, it gets back its cheaper commands.
    pub fn with_second_queue<R>(&self, work: impl FnOnce() -> R) -> R {
        let untracked = self.untracked();
        let outcome = work();
        let mut phase = lock(&self.phase);
        // A timeline lives until its commands have ended, so none of the second queue's is left.
        if let [only] = &self.common.timelines()[..]
            && only.is_in_order()
        {
            self.common.is_concurrent.store(false, Ordering::Relaxed);
            if let (Phase::Tracked, Some(first)) =
                (&*phase, untracked.filter(|first| Arc::ptr_eq(first, only)))
            {
                first.stop_tracking();
                *phase = Phase::Untracked(first);
            }
        }
        outcome
    }

    fn untracked(&self) -> Option<Arc<Timeline>> {
        if let Phase::Untracked(timeline) = &*lock(&self.phase) {
            Some(timeline.clone())
        } else {
            None
        }
    }

    fn handover(&self) -> Option<Arc<Event>> {
        lock(&self.handover).clone()
    }

    /// Starts tracking on the untracked queue, if there is one, and keeps the end of its commands
    /// so far.
    fn hand_over(&self, phase: &mut Phase) -> Result<()> {
        if let Phase::Untracked(first) = phase {
            let mut handover = lock(&self.handover);
            *handover = Some(Arc::new(first.start_tracking()?));
            *phase = Phase::Tracked;
        }
        Ok(())
    }

    /// Fails if a command of the context is known to have failed.
    pub fn check(&self) -> Result<()> {
        self.common.failure.check()
    }

    /// Whether two commands of the context can run at once. Only then is it worth reaching a part
    /// of a buffer through a sub-buffer, which leaves the rest of the buffer to other commands.
    #[inline]
    pub fn is_concurrent(&self) -> bool {
        self.common.is_concurrent.load(Ordering::Relaxed)
    }

    /// Waits until no command uses the allocation of `history`, and then calls `release`.
    ///
    /// While a gate is closed, it skips the commands in `history` and does not call `release`.
    pub fn release_when_idle(&self, history: &History, release: impl FnOnce()) -> Result<()> {
        self.untracked().map_or(Ok(()), |timeline| timeline.finish())?;
        self.handover().map_or(Ok(()), |marker| marker.wait())?;
        history.when_idle(&self.common.gates, release)
    }

    /// Whether all commands so far have ended, as far as their events tell.
    pub fn is_known_idle(&self) -> bool {
        // The marker is looked at last: a timeline that has just started tracking has one by then.
        self.common.timelines().iter().all(|timeline| timeline.is_tracked() && timeline.is_idle())
            && self.handover().is_none_or(|marker| marker.has_ended().unwrap_or(false))
    }

    /// Waits for the commands so far, less those that a closed gate holds up.
    ///
    /// A driver may call those submitted too. So once nothing has run for `patience`, all that is left counts as held up.
    pub fn await_active(&self, patience: Duration) -> Result<()> {
        driver::check_process()?;
        let timelines = self.common.timelines();
        if !self.common.gates.any_is_closed() {
            return timelines.iter().try_for_each(|timeline| timeline.finish());
        }
        timelines.iter().try_for_each(|timeline| timeline.flush())?;
        let mut last_run = Instant::now();
        let mut is_done = || {
            if timelines.iter().any(|timeline| timeline.is_running()) {
                last_run = Instant::now();
            }
            Ok(last_run.elapsed() > patience || !timelines.iter().any(|one| one.is_active()))
        };
        while !driver::poll_until(Duration::from_secs(1), &mut is_done)? {}
        self.check()
    }

    /// Fails if some command of the context has failed so far.
    pub fn reap(&self) -> Result<()> {
        self.common.gates.sweep();
        self.common.reap()
    }
}

/// The first command of a context that failed after it was enqueued.
///
/// The error is never cleared, because nothing tells which buffers the command left stale, or which
/// later commands have read those.
#[derive(Default)]
struct Failure(OnceLock<Error>);

impl Failure {
    /// Keeps the error of `outcome` if it is the first, and fails if the context has any failure.
    fn record(&self, outcome: Result<()>) -> Result<()> {
        if let Err(error) = outcome {
            let advice = "a command failed on the device, so the buffers of its context may be stale; \
                carry on in a new context";
            self.0.get_or_init(|| error.during(advice));
        }
        self.check()
    }

    /// Whether the command of `event` has ended. If the command has failed, that is recorded.
    fn has_ended(&self, event: &Event) -> bool {
        let has_ended = event.has_ended().unwrap_or(false);
        if has_ended {
            let _ = self.record(event.wait());
        }
        has_ended
    }

    #[inline]
    fn check(&self) -> Result<()> {
        driver::check_process()?;
        self.0.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}
