//! Turns borrows into the order of commands.
//!
//! A command that reads an allocation runs after its last writer, and one that writes it runs
//! after its readers too. Each allocation's [`History`] remembers those as [`Stamp`]s, and each
//! queue's [`Timeline`] turns them into a wait list. OpenCL lets two commands use one buffer at
//! once only through sub-buffers that do not overlap, so those are the [`Span`]s that are compared.
//!
//! One in-order queue needs none of this, and on NVIDIA an event makes a launch a third slower. So
//! there the first queue of a context starts *untracked*. When a second one arrives, the [`Schedule`]
//! switches tracking on, and makes every later queue wait for the work that went unrecorded.
//!
//! Locks are taken in this order:
//!
//! 1. an allocation's `Mappings` or `Parts`
//! 2. `Schedule::phase`
//! 3. `Common::split` or `Retired::pieces`
//! 4. `Timeline::state`
//! 5. `History::uses`, or the lines in `timeline::turns`
//! 6. `Schedule::queues` or `Schedule::unfinished`
//! 7. `Timeline::backlog` or `Recorder::state`
//! 8. `Gates::state`

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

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
pub(crate) use timeline::{Habits, Rota, Stamp, Ticket, Timeline, Turn};

/// What the queues of one context share.
pub(crate) struct Schedule {
    retired: retired::Retired,
    phase: Mutex<Phase>,
    /// Keeps each timeline until nothing else holds it and its commands have ended.
    queues: Mutex<Vec<Arc<Timeline>>>,
    /// The timelines whose queues were dropped without a wait, because a gate was closed.
    unfinished: Mutex<Vec<Weak<Timeline>>>,
    /// The end of the work that was enqueued untracked, once tracking is on and if there was any.
    handover: OnceLock<Event>,
    common: Arc<Common>,
}

#[derive(Default)]
enum Phase {
    #[default]
    NoQueue,
    Untracked(Arc<Timeline>),
    Tracked,
}

/// The part of a schedule that its timelines hold on to.
#[derive(Default)]
struct Common {
    failure: Failure,
    timelines: Mutex<Vec<Weak<Timeline>>>,
    /// Whether two of its commands can run at once.
    is_concurrent: AtomicBool,
    /// While one is closed, enqueueing never waits for older commands.
    gates: Arc<Gates>,
    /// Makes checking, enqueueing and recording one step, where borrows do not: on a split allocation.
    split: Mutex<()>,
    /// Whether the driver's events keep the events of their wait lists, so that chains must be cut.
    events_keep_wait_lists: bool,
}

impl Common {
    fn timelines(&self) -> Vec<Arc<Timeline>> {
        lock(&self.timelines).iter().filter_map(Weak::upgrade).collect()
    }

    /// Looks at the outcome of every command that has ended.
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
        Self {
            retired: retired::Retired::new(devices),
            phase,
            queues,
            unfinished,
            handover,
            common,
        }
    }

    /// Takes in a new queue.
    pub fn admit(
        &self,
        queue: driver::Queue,
        habits: Habits,
        recorder: Option<Recorder>,
    ) -> Result<Arc<Timeline>> {
        let mut phase = lock(&self.phase);
        let is_alone = habits.in_order && lock(&self.common.timelines).is_empty();
        self.hand_over(&mut phase)?;
        let is_tracked = habits.wants_events || !is_alone || matches!(*phase, Phase::Tracked);
        let habits = Habits { wants_events: is_tracked, ..habits };
        let timeline = Timeline::new(queue, habits, recorder, self.common.clone());
        if let Some(handover) = self.handover.get() {
            timeline.hold_back(Some(handover))?;
            // Otherwise a queue that is never used would never be idle.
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
        if let Phase::NoQueue = *phase {
            *phase = Phase::Tracked;
        }
        self.hand_over(&mut phase)
    }

    fn hand_over(&self, phase: &mut Phase) -> Result<()> {
        if let Phase::Untracked(first) = phase {
            let _ = self.handover.set(first.start_tracking()?);
            *phase = Phase::Tracked;
        }
        Ok(())
    }

    /// Fails if a command of the context is known to have failed.
    pub fn check(&self) -> Result<()> {
        self.common.failure.check()
    }

    /// Whether there is anything to gain from reaching a part of a buffer through a sub-buffer.
    #[inline]
    pub fn is_concurrent(&self) -> bool {
        self.common.is_concurrent.load(Ordering::Relaxed)
    }

    /// Calls `release` once no command uses the allocation of `history`, which this waits for.
    ///
    /// It does neither while commands may be stuck behind a gate.
    pub fn release_when_idle(&self, history: &History, release: impl FnOnce()) -> Result<()> {
        let untracked = match &*lock(&self.phase) {
            Phase::Untracked(timeline) => Some(timeline.clone()),
            _ => None,
        };
        untracked.map_or(Ok(()), |timeline| timeline.finish())?;
        self.handover.get().map_or(Ok(()), Event::wait)?;
        history.when_idle(&self.common.gates, release)
    }

    /// Fails if some command of the context has failed so far.
    pub fn reap(&self) -> Result<()> {
        self.common.gates.sweep();
        self.common.reap()
    }
}

/// The first command of a context that failed after it was enqueued.
///
/// It is kept for good: nothing says which buffers it left stale, or where that data went next.
#[derive(Default)]
struct Failure(OnceLock<Error>);

impl Failure {
    fn record(&self, outcome: Result<()>) -> Result<()> {
        if let Err(error) = outcome {
            let advice = "a command failed on the device, so the buffers of its context may be stale; \
                carry on in a new context";
            self.0.get_or_init(|| error.during(advice));
        }
        self.check()
    }

    #[inline]
    fn check(&self) -> Result<()> {
        driver::check_process()?;
        self.0.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}
