//! Transfers and maps that have been started, and not waited for.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::bytes::Host;
use super::{Mapped, Region};
use crate::{ClType, Event, EventFuture, Queue, Refused, Result};

/// A `T` that the host gets once a command has ended: a map's guard, or a transfer's host memory.
///
/// Wait for it, or await it on any executor. Dropping or forgetting it is harmless, and does not
/// wait: the command still runs, and its memory lives until then.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let queue = Queue::best()?;
/// let mut numbers = Buffer::zeroed(&queue, 3)?;
/// let upload = numbers.start_write(&queue, vec![1, 2, 3])?;
/// let download = numbers.start_read(&queue, vec![0; 3])?;
/// assert_eq!(download.wait()?, upload.wait()?);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[must_use = "wait for it or await it to get the value"]
pub struct Pending<T> {
    /// It is there until it is given out.
    value: Option<T>,
    /// There is no command if there were no bytes.
    event: Option<(Event, EventFuture)>,
    /// Called once the command has ended.
    make_ready: unsafe fn(&T),
    /// Called instead, if the value is not waited for.
    abandon: fn(T, &Event),
}

impl<T> Pending<T> {
    /// A guard, which undoes its map if it is dropped.
    pub(super) fn guard(guard: T, event: Option<Event>, make_ready: unsafe fn(&T)) -> Self {
        let event = event.map(|event| (event.clone(), event.into_future()));
        Self { value: Some(guard), event, make_ready, abandon: |_, _| {} }
    }

    /// The end of the command, unless there was nothing to do.
    pub fn event(&self) -> Option<&Event> {
        self.event.as_ref().map(|(event, _)| event)
    }

    /// Waits for the command.
    ///
    /// # Errors
    ///
    /// If a command of its context has failed.
    pub fn wait(mut self) -> Result<T> {
        self.event().map_or(Ok(()), Event::wait)?;
        Ok(self.take())
    }

    /// The command has ended.
    fn take(&mut self) -> T {
        let value = self.value.take().expect("a `Pending` was polled after it was ready");
        // SAFETY: the command has ended, and nobody has had the value yet.
        unsafe { (self.make_ready)(&value) };
        value
    }
}

impl<T> Unpin for Pending<T> {}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let Some((_, future)) = &mut self.event {
            ready!(Pin::new(future).poll(context))?;
        }
        Poll::Ready(Ok(self.take()))
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        if let (Some(value), Some((event, _))) = (self.value.take(), &self.event) {
            (self.abandon)(value, event);
        }
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

/// Host memory that a transfer can own: a `Vec<T>`, an `Arc<[T]>` or a [`Mapped`]. It is sealed.
///
/// The elements of these stay where they are when their owner is moved or forgotten.
#[diagnostic::on_unimplemented(
    message = "a transfer that does not wait cannot own `{Self}`",
    note = "give it a `Vec`, an `Arc<[T]>` or a `Mapped`; to lend it a slice, use `cl_runtime::scope`"
)]
pub trait HostMemory<T>: Deref<Target = [T]> + Send + 'static + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! host_memory {
    ($($owner:ty),+) => {$(
        impl<T> sealed::Sealed for $owner {}
        impl<T: ClType> HostMemory<T> for $owner {}
    )+};
}
host_memory!(Vec<T>, Arc<[T]>, Mapped<T>);

impl Region<'_> {
    #[track_caller]
    pub(super) fn start_read<T: ClType, H: HostMemory<T> + DerefMut>(
        self,
        queue: &Queue,
        mut out: H,
    ) -> Result<Pending<H>, Refused<H>> {
        let (len, host) = (out.len(), Host::To(out.as_mut_ptr().cast()));
        self.start_owned(queue, host, len, out)
    }

    #[track_caller]
    pub(super) fn start_write<T: ClType, H: HostMemory<T>>(
        self,
        queue: &Queue,
        data: H,
    ) -> Result<Pending<H>, Refused<H>> {
        self.start_owned(queue, Host::From(data.as_ptr().cast()), data.len(), data)
    }

    /// `host` points to the elements of `owner`, which has `len`.
    #[track_caller]
    fn start_owned<T: ClType, H: HostMemory<T>>(
        self,
        queue: &Queue,
        host: Host,
        len: usize,
        owner: H,
    ) -> Result<Pending<H>, Refused<H>> {
        let bytes = self.matching::<T>("the host's memory", len);
        // The owner is retired if the transfer is not waited for.
        let started = match queue.context().schedule().make_room().and(bytes) {
            // SAFETY: the lengths are equal. The owner is given out, or dropped, only after the
            // event, or if no command has started.
            Ok(bytes) => unsafe { bytes.start_transfer(queue, host) },
            Err(error) => Err(error),
        };
        let event = match started {
            Ok(event) => event,
            Err(error) => return Err(Refused::new(error, owner)),
        };
        let mut pending = Pending::guard(owner, event, |_| {});
        pending.abandon = |owner, event| event.retire(size_of_val(&*owner), Box::new(owner));
        Ok(pending)
    }
}
