//! Events, and the gates that users make of them.

use std::pin::Pin;
use std::sync::{Arc, Once};
use std::task::{self, Poll};
use std::time::Duration;
use std::{fmt, iter};

use crate::driver::poll_until;
use crate::error::fail;
use crate::ordering::Ticket;
use crate::profile::{CommandKind, Label};
use crate::verdicts::Awaited;
use crate::{Context, Queue, Result, driver};

mod gate;
mod watcher;

pub use gate::Gate;

/// A point in a queue's work, from [`Queue::mark`], or the opening of a [`Gate`]. Cheap to clone.
///
/// Borrows order commands without it. It is for the host, to learn how far a device has come. It
/// can be awaited on any executor.
///
/// ```
/// use std::time::Duration;
/// use cl_runtime::prelude::*;
///
/// let queue = Queue::best()?;
/// let _numbers = Buffer::<u32>::zeroed(&queue, 1000)?;
/// let zeroed = queue.mark()?;
/// assert!(zeroed.wait_timeout(Duration::from_secs(60))?);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Event {
    origin: Arc<Origin>,
    context: Context,
}

enum Origin {
    Command(Ticket),
    /// That of a command which other code has enqueued.
    Foreign(driver::Event),
    /// A gate's, or a user event of other code. The `Once` is spent when a command may wait for it.
    User(Arc<driver::Event>, Once),
}

impl Event {
    pub(crate) fn new(queue: &Queue, ticket: Ticket) -> Self {
        Self { origin: Arc::new(Origin::Command(ticket)), context: queue.context().clone() }
    }

    pub(crate) fn foreign(context: Context, raw: driver::Event) -> Self {
        Self { origin: Arc::new(Origin::Foreign(raw)), context }
    }

    /// An event that the host ends. It holds nothing back until it is [exposed](Self::expose).
    pub(crate) fn of_user(context: Context, raw: driver::Event) -> Result<Self> {
        // Otherwise a later queue would have to wait for all earlier work, and so for this event.
        context.schedule().track()?;
        Ok(Self { origin: Arc::new(Origin::User(Arc::new(raw), Once::new())), context })
    }

    /// The driver's event, for which commands may be made to wait from now on.
    pub(crate) fn expose(&self) -> &driver::Event {
        if let Origin::User(raw, once) = &*self.origin {
            once.call_once(|| self.context.raw().gates().add(raw.clone()));
        }
        self.raw()
    }

    /// Waits until it has happened. Some drivers keep a core busy meanwhile.
    ///
    /// # Errors
    ///
    /// If a command of its context has failed, or a checked kernel has had a [fault](crate::Fault).
    pub fn wait(&self) -> Result<()> {
        self.context.judged(Awaited::Less, || match &*self.origin {
            Origin::Command(ticket) => ticket.wait(),
            _ => self.raw().wait().and_then(|()| self.context.schedule().reap()),
        })
    }

    /// Sleeps until it has happened or the time is up, and says whether it has happened.
    ///
    /// # Errors
    ///
    /// As for [`Event::wait`].
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        poll_until(timeout, || self.is_complete())
    }

    /// Whether it has happened. This does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Event::wait`].
    pub fn is_complete(&self) -> Result<bool> {
        match self.raw().has_ended()? {
            true => self.wait().map(|()| true),
            false => self.context.schedule().check().map(|()| false),
        }
    }

    fn raw(&self) -> &driver::Event {
        match &*self.origin {
            Origin::Command(Ticket { event, .. }) | Origin::Foreign(event) => event,
            Origin::User(event, _) => event,
        }
    }

    /// Waits until its command has ended, even if another has failed.
    pub(crate) fn outlast(&self) -> Result<()> {
        match &*self.origin {
            Origin::Command(ticket) => self.context.judged(Awaited::Less, || ticket.outlast()),
            _ => self.wait(),
        }
    }

    /// Drops `memory`, which has `bytes`, some time after it has happened.
    pub(crate) fn retire(&self, bytes: usize, memory: Box<dyn Send>) {
        self.context.schedule().retire_after(self.raw(), bytes, memory);
    }
}

impl Queue {
    /// An event for the queue's work so far. This sends that work to the device.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    #[track_caller]
    pub fn mark(&self) -> Result<Event> {
        let label = Label::new(CommandKind::Marker, 0);
        let ((), ticket) =
            self.timeline().start(label, iter::empty(), |command| command.marker())?;
        Ok(Event::new(self, ticket))
    }

    /// Holds back the queue's later commands until `event` has happened. This does not wait.
    ///
    /// # Errors
    ///
    /// If the event is of another context, or a command has failed.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        if event.context != *self.context() {
            fail!(
                Context,
                "the event belongs to another context than the queue; have the host wait for it"
            );
        }
        match &*event.origin {
            Origin::Command(ticket) => self.timeline().hold_until(&ticket.event),
            _ => self.timeline().hold_until_foreign(event.expose()),
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("context", &self.context).finish_non_exhaustive()
    }
}

/// What awaiting an [`Event`] polls.
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture {
    event: Event,
    watch: Option<Arc<watcher::Watch>>,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture { event: self, watch: None }
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        self.clone().into_future()
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Result<()>> {
        if self.event.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        // This calls off the watch for an earlier waker.
        self.watch = Some(watcher::watch(self.event.raw(), context.waker())?);
        Poll::Pending
    }
}

impl fmt::Debug for EventFuture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EventFuture").field(&self.event).finish()
    }
}
