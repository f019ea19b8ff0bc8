//! Transfers that borrow their host memory and do not wait.

use std::marker::PhantomData;
use std::sync::Mutex;
use std::{fmt, mem};

use super::route::HostPtr;
use crate::memory::allocation::{Bytes, Readable, Writable};
use crate::sync::lock;
use crate::{ClType, Event, Queue, Result};

/// Runs `work`, in which transfers can borrow host memory without waiting. All those transfers have
/// ended when `scope` returns or unwinds.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let queue = Queue::best()?;
/// let (data, mut back) = ([1, 2, 3], [0; 3]);
/// let mut numbers = Buffer::zeroed(&queue, 3)?;
/// cl_runtime::scope(|scope| {
///     scope.write(&queue, &mut numbers, &data)?;
///     scope.read(&queue, &numbers, &mut back)
/// })?;
/// assert_eq!(back, data);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// The error of `work`, or else that of a command that has failed.
pub fn scope<'host, R>(work: impl FnOnce(&Scope<'host>) -> Result<R>) -> Result<R> {
    let scope = Scope { events: Mutex::default(), host: PhantomData };
    let outcome = work(&scope);
    let ended = scope.end();
    outcome.and_then(|value| ended.map(|()| value))
}

/// Starts transfers that borrow host memory for `'host`. From [`scope`].
pub struct Scope<'host> {
    events: Mutex<Vec<Event>>,
    /// Makes `'host` invariant, so that it cannot be shortened to fit a variable inside the
    /// closure.
    host: PhantomData<fn(&'host ()) -> &'host ()>,
}

impl<'host> Scope<'host> {
    /// Starts to copy `data` over the elements of `to`.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::write`](crate::Buffer::write).
    #[track_caller]
    pub fn write<T: ClType>(
        &self,
        queue: &Queue,
        to: &mut dyn Writable<T>,
        data: &'host [T],
    ) -> Result<()> {
        let bytes = to.region_mut().matching::<T>("the slice to write", data.len())?;
        // SAFETY: `matching` has checked that `data` has as many bytes, and `data` is borrowed for
        // `'host`.
        unsafe { self.start(queue, bytes, HostPtr::From(data.as_ptr().cast())) }
    }

    /// Starts to copy the elements of `from` into `out`.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::read`](crate::Buffer::read).
    #[track_caller]
    pub fn read<T: ClType>(
        &self,
        queue: &Queue,
        from: &dyn Readable<T>,
        out: &'host mut [T],
    ) -> Result<()> {
        let bytes = from.region().matching::<T>("the slice to read into", out.len())?;
        // SAFETY: `matching` has checked that `out` has as many bytes, and any bytes make a valid
        // `T`. `out` is borrowed mutably for `'host`.
        unsafe { self.start(queue, bytes, HostPtr::To(out.as_mut_ptr().cast())) }
    }

    /// # Safety
    ///
    /// `host` is valid for `bytes.size` bytes, which are borrowed for `'host`: mutably if the
    /// transfer writes them.
    #[track_caller]
    unsafe fn start(&self, queue: &Queue, bytes: Bytes, host: HostPtr) -> Result<()> {
        // SAFETY: the caller's borrow lasts for `'host`, and `scope` waits for the event before
        // `'host` can end. Users get only a reference to the `Scope`, so they cannot forget it.
        let event = unsafe { bytes.start(queue, host) }?;
        lock(&self.events).extend(event);
        Ok(())
    }

    fn end(&self) -> Result<()> {
        let events = mem::take(&mut *lock(&self.events));
        // Every transfer must let go of its host memory, so an error does not end the waiting.
        let outcomes: Vec<_> = events.iter().map(Event::outlast).collect();
        outcomes.into_iter().collect()
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
