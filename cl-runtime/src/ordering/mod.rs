//! Turns borrows into the order of commands.
//!
//! A command that reads an allocation runs after its last writer, and one that writes it runs
//! after its readers too. Each allocation's [`History`] remembers those as events, and each
//! queue's [`Timeline`] turns them into a wait list.
//!
//! One in-order queue needs none of this, and on NVIDIA an event makes a launch 40% slower. So
//! the first queue of a context starts *untracked*. When a second one arrives, the [`Schedule`]
//! switches tracking on, and makes every later queue wait for the work that went unrecorded.
//!
//! Locks are taken in the order schedule, timeline, history, and none is held during a wait.

use std::sync::{Arc, Mutex, OnceLock};

use crate::driver::{self, Command, Event};
use crate::sync::lock;
use crate::{Error, Result};

mod history;
mod timeline;

pub(crate) use history::{Access, History};
pub(crate) use timeline::Timeline;

/// What the queues of one context share.
#[derive(Default)]
pub(crate) struct Schedule {
    phase: Mutex<Phase>,
    failure: Arc<Failure>,
}

#[derive(Default)]
enum Phase {
    #[default]
    NoQueue,
    Untracked(Arc<Timeline>),
    /// The event ends the work that was enqueued untracked, if there was any.
    Tracked(Option<Event>),
}

impl Schedule {
    /// Takes in a new queue. `wants_events` asks for tracking even if ordering needs none.
    pub fn admit(
        &self,
        queue: driver::Queue,
        in_order: bool,
        wants_events: bool,
    ) -> Result<Arc<Timeline>> {
        let mut phase = lock(&self.phase);
        match &*phase {
            Phase::NoQueue if in_order && !wants_events => {
                let timeline = Timeline::new(queue, in_order, false, self.failure.clone());
                *phase = Phase::Untracked(timeline.clone());
                return Ok(timeline);
            }
            Phase::NoQueue => *phase = Phase::Tracked(None),
            Phase::Untracked(first) => *phase = Phase::Tracked(first.start_tracking()?),
            Phase::Tracked(_) => {}
        }
        if let Phase::Tracked(Some(handover)) = &*phase {
            Command::new(&queue, std::slice::from_ref(handover), None).barrier()?;
        }
        Ok(Timeline::new(queue, in_order, true, self.failure.clone()))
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
        self.0.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}
