//! Events that the user ends.

use std::sync::Arc;

use super::{Event, Origin};
use crate::{Context, Result, driver};

/// An [`Event`] that happens when the host says so, to hold commands back until then.
///
/// Dropping it opens it too. Dropping a queue waits for its work, so drop its gates first.
///
/// ```
/// use cl_runtime::{Gate, prelude::*};
///
/// let queue = Queue::best()?;
/// let gate = Gate::new(queue.context())?;
/// queue.wait_for(gate.event())?;
/// let done = queue.mark()?;
/// assert!(!done.is_complete()?);
/// gate.open()?;
/// done.wait()?;
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Gate {
    event: Event,
    is_closed: bool,
}

impl Gate {
    /// A closed gate.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn new(context: &Context) -> Result<Self> {
        // Otherwise a later queue would have to wait for all earlier work, and so for this gate.
        context.schedule().track()?;
        let origin = Arc::new(Origin::Gate(driver::Event::of_user(context.raw())?));
        context.schedule().count_gate(true);
        Ok(Self { event: Event { origin, context: context.clone() }, is_closed: true })
    }

    /// The event of its opening.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Lets the commands behind it run.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn open(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_closed) {
            self.event.origin.raw().end(0)?;
            self.event.context.schedule().count_gate(false);
        }
        Ok(())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
