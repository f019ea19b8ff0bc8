//! Buffers over memory that the host brings along.

use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use super::allocation::{Allocation, Raw};
use super::block::{Block, Owner};
use super::{Buffer, Memory};
use crate::driver::{Tether, poll_until};
use crate::error::fail;
use crate::ordering::Access;
use crate::{ClType, Context, Error, ErrorKind, Queue, Refused, Result};

/// How long a driver is given to destroy a buffer that no command uses.
const PATIENCE: Duration = Duration::from_secs(2);

impl<T: ClType> Buffer<T> {
    /// A buffer of [`Memory::Host`] that takes over the memory of `vec`.
    ///
    /// Kernels count on a buffer starting at a multiple of [`slice_alignment`](crate::DeviceLimits)
    /// bytes. A `Vec` that does not is copied, which [`Buffer::holds_vec`] tells. One of a type with
    /// that `repr(align)` never is.
    ///
    /// ```
    /// use cl_runtime::prelude::*;
    ///
    /// let queue = Queue::best()?;
    /// let mut numbers = Buffer::from_vec(&queue, vec![1, 2, 3])?;
    /// numbers.slice_mut(1..).fill(&queue, 0)?;
    /// assert_eq!(numbers.into_vec(&queue)?, [1, 0, 0]);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Buffer::from_slice`].
    #[track_caller]
    pub fn from_vec(queue: &Queue, vec: Vec<T>) -> Result<Self, Refused<Vec<T>>> {
        if vec.is_empty() || !vec.as_ptr().addr().is_multiple_of(alignment(queue.context())) {
            return Self::from_slice_in(queue, &vec, Memory::Host)
                .map_err(|error| Refused::new(error, vec));
        }
        let (len, block) = (vec.len(), Arc::new(Block::of_vec(vec)));
        // SAFETY: the block starts with that many elements, and is the buffer's alone if there is one.
        let buffer = unsafe { Self::over(queue, block.clone(), len) };
        // SAFETY: the block came from a `Vec` of that many `T`, and no command has had it.
        buffer.map_err(|error| Refused::new(error, unsafe { Block::into_vec(block, len) }))
    }

    /// Whether it uses the memory of the `Vec` that [`Buffer::from_vec`] was given, and not a copy.
    pub fn holds_vec(&self) -> bool {
        matches!(&self.allocation.raw, Raw::Host(host) if matches!(host.1.owner, Owner::Vec(_)))
    }

    /// The elements, once the buffer's commands have ended.
    ///
    /// They are copied unless it [holds a `Vec`](Buffer::holds_vec), and while a [`Gate`](crate::Gate) of its context is closed.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`].
    #[track_caller]
    pub fn into_vec(mut self, queue: &Queue) -> Result<Vec<T>, Refused<Self>> {
        if !self.holds_vec() || self.allocation.context.raw().gates().any_is_closed() {
            self.allocation.reclaim_maps();
            return self.to_vec(queue).map_err(|error| Refused::new(error, self));
        }
        if let Err(error) = self.bring_home(queue) {
            return Err(Refused::new(error, self));
        }
        let len = self.len();
        let block = self.into_block(queue).expect("it holds a `Vec`");
        // SAFETY: the block came from a `Vec` of that many `T`, and any bytes make a valid one.
        Ok(unsafe { Block::into_vec(block, len) })
    }

    /// A buffer of [`Memory::Host`] over the `len` elements at `first`.
    ///
    /// # Safety
    ///
    /// The elements are initialized, and valid for reads and writes. They stay so, and nothing but
    /// the buffer uses them, until [`Buffer::release`] has succeeded. If that fails, or it is
    /// dropped instead, that is until each queue of its context has then been finished without an
    /// error, and the context is gone. A buffer that `release` gives back can be released again.
    ///
    /// # Errors
    ///
    /// If `first` is not a multiple of [`slice_alignment`](crate::DeviceLimits), or the device has no room.
    #[track_caller]
    pub unsafe fn from_raw_parts(queue: &Queue, first: NonNull<T>, len: usize) -> Result<Self> {
        if len == 0 {
            return Self::zeroed_in(queue, 0, Memory::Host);
        }
        check_address(queue.context(), first.addr().get())?;
        let block = Arc::new(Block { bytes: first.cast(), owner: Owner::Caller });
        // SAFETY: the caller lends the elements for as long as the driver can have them.
        unsafe { Self::over(queue, block, len) }
    }

    /// Drops a buffer from [`Buffer::from_raw_parts`], once its memory is up to date and the caller's again.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`], and if a [`Gate`](crate::Gate) of its context stays closed.
    /// That shows only once the buffer has been dropped, so that error does not give it back.
    #[track_caller]
    pub fn release(mut self, queue: &Queue) -> Result<(), Refused<Option<Self>>> {
        if let Err(error) = self.bring_home(queue) {
            return Err(Refused::new(error, Some(self)));
        }
        if self.into_block(queue).is_some_and(|block| Arc::strong_count(&block) > 1) {
            let message = format!(
                "{} still holds the buffer; is a gate closed, or was an image over it forgotten?",
                queue.device()
            );
            return Err(Refused::new(Error::new(ErrorKind::Driver, message), None));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Raw::over`], with `len` elements, of which there are some.
    unsafe fn over(queue: &Queue, block: Arc<Block>, len: usize) -> Result<Self> {
        let options = Memory::Host.into();
        // SAFETY: the caller's promise is the same.
        let create = |size| unsafe { Raw::over(queue.context(), options, block, size) };
        let mut allocation = Allocation::buffer::<T>(queue, options, len, create)?;
        allocation.check_placement(align_of::<T>())?;
        Ok(Self::new(allocation, len))
    }

    /// Brings its host memory, if it has some, up to date, and waits for its commands.
    #[track_caller]
    fn bring_home(&mut self, queue: &Queue) -> Result<()> {
        self.allocation.reclaim_maps();
        let Raw::Host(_) = self.allocation.raw else { return Ok(()) };
        // A device may work on a copy, which a map brings back.
        self.map(queue)?.unmap()?;
        queue.timeline().await_conflicts(self.allocation.history.touch(Access::Write))?;
        queue.finish()
    }

    /// Its host memory, if it has some. The driver has been given time to let go of it.
    fn into_block(self, queue: &Queue) -> Option<Arc<Block>> {
        let Raw::Host(host) = &self.allocation.raw else { return None };
        let block = host.1.clone();
        drop(self);
        let _ = poll_until(PATIENCE, || {
            queue.context().schedule().free_retired();
            Tether::sweep();
            Ok(Arc::strong_count(&block) == 1)
        });
        Some(block)
    }
}

/// Checks that host memory at `address` can be a buffer's storage.
pub(super) fn check_address(context: &Context, address: usize) -> Result<()> {
    let alignment = alignment(context);
    if !address.is_multiple_of(alignment) {
        fail!(
            InvalidInput,
            "the address {address:#x} is not a multiple of {alignment}, as a buffer's must be; copy it with `from_slice_in`"
        );
    }
    Ok(())
}

fn alignment(context: &Context) -> usize {
    context.devices().iter().map(|device| device.limits().slice_alignment).max().unwrap_or(1)
}
