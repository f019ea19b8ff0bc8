//! Transfers and maps that have been started, and not waited for.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::route::HostPtr;
use crate::memory::allocation::Region;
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
    /// `None` once the value has been given out.
    value: Option<T>,
    /// The end of the command. `None` if there were no bytes, and so no command.
    event: Option<(Event, EventFuture)>,
    /// Called on the value after the command has ended, just before the value is given out.
    make_ready: unsafe fn(&T),
    /// Takes the value if the `Pending` is dropped, while the command may still run.
    abandon: fn(T, &Event),
}

impl<T> Pending<T> {
    /// A `Pending` that simply drops `value` if nobody waits. That suits a guard, whose drop undoes
    /// its map.
    pub(crate) fn new(value: T, event: Option<Event>, make_ready: unsafe fn(&T)) -> Self {
        let event = event.map(|event| (event.clone(), event.into_future()));
        Self { value: Some(value), event, make_ready, abandon: |_, _| {} }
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

    /// Gives out the value. Call this only after the command has ended.
    fn take(&mut self) -> T {
        let value = self.value.take().expect("a `Pending` was polled after it was ready");
        // SAFETY: `wait` and `poll` come here only after the command has ended. The value was still
        // in `self`, so the host has not used it.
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

/// Host memory that a transfer can own: a `Vec<T>`, an `Arc<[T]>` or a [`Mapped`](crate::Mapped).
/// It is sealed.
///
/// The elements of each of these types stay at their address when the value is moved or forgotten.
#[diagnostic::on_unimplemented(
    message = "a transfer that does not wait cannot own `{Self}`",
    note = "give it a `Vec`, an `Arc<[T]>` or a `Mapped`; to lend it a slice, use `cl_runtime::scope`"
)]
pub trait HostMemory<T>: Deref<Target = [T]> + Send + 'static + sealed::Sealed {}

pub(super) mod sealed {
    pub trait Sealed {}
}

impl<T> sealed::Sealed for Vec<T> {}
impl<T: ClType> HostMemory<T> for Vec<T> {}
impl<T> sealed::Sealed for Arc<[T]> {}
impl<T: ClType> HostMemory<T> for Arc<[T]> {}

impl Region<'_> {
    #[track_caller]
    pub(crate) fn start_read<T: ClType, H: HostMemory<T> + DerefMut>(
        self,
        queue: &Queue,
        mut out: H,
    ) -> Result<Pending<H>, Refused<H>> {
        let (len, host) = (out.len(), HostPtr::To(out.as_mut_ptr().cast()));
        self.start_owned(queue, host, len, out)
    }

    #[track_caller]
    pub(crate) fn start_write<T: ClType, H: HostMemory<T>>(
        self,
        queue: &Queue,
        data: H,
    ) -> Result<Pending<H>, Refused<H>> {
        self.start_owned(queue, HostPtr::From(data.as_ptr().cast()), data.len(), data)
    }

    /// Starts a transfer that keeps `owner` until it has ended. `host` points to the elements of
    /// `owner`.
    #[track_caller]
    fn start_owned<T: ClType, H: HostMemory<T>>(
        self,
        queue: &Queue,
        host: HostPtr,
        len: usize,
        owner: H,
    ) -> Result<Pending<H>, Refused<H>> {
        let bytes = self.matching::<T>("the host's memory", len);
        // Dropping the `Pending` retires `owner`, so retired memory has to be within its budget
        // first.
        let started = match queue.context().schedule().make_room().and(bytes) {
            // SAFETY: `matching` has checked that `owner` has as many bytes, and they stay in place
            // when `owner` moves. The `Pending` gives out or frees `owner` only after the event has
            // ended. If `start` fails, no command runs.
            Ok(bytes) => unsafe { bytes.start(queue, host) },
            Err(error) => Err(error),
        };
        let mut pending = match started {
            Ok(event) => Pending::new(owner, event, |_| {}),
            Err(error) => return Err(Refused::new(error, owner)),
        };
        pending.abandon = |owner, event| event.retire(size_of_val(&*owner), Box::new(owner));
        Ok(pending)
    }
}
