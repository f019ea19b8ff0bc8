//! Tells when commands have let go of their memory, even after a failure.

use std::sync::{Arc, Mutex};

use super::{State, Timeline};
use crate::Result;
use crate::driver::{self, Event};
use crate::sync::lock;

/// The end of one command, or of all that a queue has been given so far.
pub(crate) struct Fence {
    pub(in crate::ordering) event: Event,
    /// For a marker, the commands that it stands for: those with numbers below this.
    earlier: Option<(Arc<Mutex<State>>, u64)>,
}

impl From<Event> for Fence {
    fn from(event: Event) -> Self {
        Self { event, earlier: None }
    }
}

impl Fence {
    pub fn is_passed(&self) -> Result<bool> {
        // A marker fails as soon as one command before it does, while the others may run on.
        let is_past = |(state, end): &(Arc<Mutex<State>>, u64)| {
            self.event.wait().is_ok() || lock(state).backlog.has_ended_before(*end)
        };
        Ok(self.event.has_ended()? && self.earlier.as_ref().is_none_or(is_past))
    }
}

impl Timeline {
    /// The end of all the commands so far, whether or not one has failed.
    pub fn fence(&self) -> Result<Fence> {
        let earlier = Some((self.state.clone(), lock(&self.state).backlog.next));
        let ((), event) =
            driver::insist(|| self.with_event(None, &[], |command| command.marker()))?;
        self.queue.flush().map(|()| Fence { event, earlier })
    }
}
