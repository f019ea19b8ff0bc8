//! Events that the user ends.

use std::{fmt, mem};

use super::Event;
use crate::{Context, Result, driver};

/// An [`Event`] that happens when the host says so, to hold commands back until then.
///
/// Dropping it opens it too.
///
/// OpenCL forbids freeing anything while a command waits for a gate. So from when a queue
/// [waits for](crate::Queue::wait_for) it, or its [handle](Event::handle) is given out, what is dropped
/// of its context stays allocated until no such gate is closed.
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
        let raw = driver::Event::of_user(context.raw())?;
        Ok(Self { event: Event::of_user(context.clone(), raw)?, is_closed: true })
    }

    /// The event of its opening.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Lets the commands behind it run.
    ///
    /// If a queue was dropped while gates were closed, opening the last of them waits for its work.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn open(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        if mem::take(&mut self.is_closed) {
            self.event.raw().end(0)?;
            self.event.context.schedule().note_open_gate();
        }
        Ok(())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gate").field(&self.event).finish()
    }
}
