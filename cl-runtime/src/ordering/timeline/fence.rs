//! Tells when commands have let go of their memory, even after a failure.

use std::sync::{Arc, Mutex};

use super::{Stamp, Timeline};
use crate::Result;
use crate::driver::{self, Event};
use crate::ordering::backlog::Backlog;
use crate::sync::lock;

/// The end of one command, or of all commands that a queue has been given so far.
pub(in crate::ordering) enum Fence {
    Event(Event),
    Command(Stamp),
    /// A marker, and the commands that it stands for: those with numbers below `end`.
    Marker {
        event: Event,
        backlog: Arc<Mutex<Backlog>>,
        end: u64,
    },
}

impl Fence {
    pub fn is_passed(&self) -> Result<bool> {
        match self {
            Self::Event(event) => event.has_ended(),
            Self::Command(stamp) => Ok(stamp.has_ended()),
            // A marker fails as soon as one command before it does, while the others may run on.
            Self::Marker { event, backlog, end } => Ok(event.has_ended()?
                && (event.wait().is_ok() || lock(backlog).has_ended_before(*end))),
        }
    }

    /// Waits for the fence's event. A failed marker ends early, so check [`Fence::is_passed`]
    /// afterwards.
    pub fn wait(&self) -> Result<()> {
        match self {
            Self::Event(event) | Self::Marker { event, .. } => event.wait(),
            Self::Command(stamp) => stamp.wait(),
        }
    }
}

impl Timeline {
    /// The end of all the commands so far, whether or not one has failed.
    pub(in crate::ordering) fn fence(&self) -> Result<Fence> {
        // While `state` is locked, every command that has been enqueued also has its number.
        let end = {
            let _state = lock(&self.state);
            lock(&self.backlog).next
        };
        Ok(Fence::Marker { event: self.marker()?, backlog: self.backlog.clone(), end })
    }

    /// Enqueues a marker that ends after all the commands so far, and flushes the queue.
    pub(super) fn marker(&self) -> Result<Event> {
        let ((), event) =
            driver::insist(|| self.with_event(None, &[], |command| command.marker()))?;
        self.queue.flush().map(|()| event)
    }
}
