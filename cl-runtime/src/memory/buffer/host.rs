//! Buffers over host memory that the caller provides: a `Vec`, or a pointer.

use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use super::owned::Buffer;
use crate::driver::{Tether, poll_until};
use crate::error::fail;
use crate::memory::allocation::{Allocation, Backing, Block, Memory, Owner};
use crate::ordering::Access;
use crate::{ClType, Context, Error, ErrorKind, Queue, Refused, Result};

/// How long a driver is given to destroy a buffer that no command uses.
const DESTROY_TIMEOUT: Duration = Duration::from_secs(2);

impl<T: ClType> Buffer<T> {
    /// A buffer of [`Memory::Host`] that takes over the memory of `vec`.
    ///
    /// Kernels count on a buffer starting at a multiple of [`slice_alignment`](crate::DeviceLimits)
    /// bytes. A `Vec` that starts elsewhere is copied, and [`Buffer::holds_vec`] tells which
    /// happened. To rule out the copy, give the element type that alignment with `repr(align)`.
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
        // SAFETY: the block starts with `len` elements, and `len` is not 0. This function uses its
        // own reference to the block only if no buffer is made.
        let buffer = unsafe { Self::over(queue, block.clone(), len) };
        // SAFETY: the block came from a `Vec` of `len` elements of `T`, and no command has used it.
        buffer.map_err(|error| Refused::new(error, unsafe { Block::into_vec(block, len) }))
    }

    /// Whether the buffer uses the memory of the `Vec` that [`Buffer::from_vec`] was given, and not
    /// a copy.
    pub fn holds_vec(&self) -> bool {
        self.allocation.backing.block().is_some_and(|block| matches!(block.owner, Owner::Vec(_)))
    }

    /// The elements, once the buffer's commands have ended.
    ///
    /// The elements are copied unless the buffer [holds a `Vec`](Buffer::holds_vec). They are also
    /// copied while a [`Gate`](crate::Gate) of the buffer's context is closed.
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
        if let Err(error) = self.sync_host_memory(queue) {
            return Err(Refused::new(error, self));
        }
        let len = self.len();
        let block = self.into_block(queue).expect("it holds a `Vec`");
        // SAFETY: the block came from a `Vec` of `len` elements of `T`. The buffer's commands have
        // ended, and any bytes that they wrote make a valid `T`.
        Ok(unsafe { Block::into_vec(block, len) })
    }

    /// A buffer of [`Memory::Host`] over the `len` elements at `first`.
    ///
    /// # Safety
    ///
    /// The elements are initialized, and valid for reads and writes. They stay so, and nothing but
    /// the buffer uses them, until [`Buffer::release`] has succeeded. A buffer that a failed
    /// `release` gives back can be released again.
    ///
    /// If the buffer is gone without a successful `release`, the promise lasts until each queue of
    /// its context has afterwards been finished without an error, and the context is gone.
    ///
    /// # Errors
    ///
    /// If `first` is not a multiple of [`slice_alignment`](crate::DeviceLimits), or the device has
    /// no room.
    #[track_caller]
    pub unsafe fn from_raw_parts(queue: &Queue, first: NonNull<T>, len: usize) -> Result<Self> {
        if len == 0 {
            return Self::zeroed_in(queue, 0, Memory::Host);
        }
        check_address(queue.context(), first.addr().get())?;
        let block = Arc::new(Block { bytes: first.cast(), owner: Owner::Caller });
        // SAFETY: `first` points to `len` elements, and `len` is not 0. The caller leaves the
        // elements to the buffer for as long as the driver can use them.
        unsafe { Self::over(queue, block, len) }
    }

    /// Drops a buffer from [`Buffer::from_raw_parts`], once its memory is up to date and the
    /// caller's again.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`], and if a [`Gate`](crate::Gate) of its context stays closed.
    /// A closed gate shows only after the buffer has been dropped, so that error holds no buffer.
    #[track_caller]
    pub fn release(mut self, queue: &Queue) -> Result<(), Refused<Option<Self>>> {
        if let Err(error) = self.sync_host_memory(queue) {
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
    /// `len` is not 0, and `block` starts with `len` elements. Nothing else uses them until the
    /// driver drops `block`.
    unsafe fn over(queue: &Queue, block: Arc<Block>, len: usize) -> Result<Self> {
        let options = Memory::Host.into();
        // SAFETY: `size` is the size of `len` elements, which `block` has and the caller leaves to
        // the driver.
        let create = |size| unsafe { Backing::over(queue.context(), options, block, size) };
        let mut allocation = Allocation::buffer::<T>(queue, options, len, create)?;
        allocation.note_placement(align_of::<T>())?;
        Ok(Self::new(allocation, len))
    }

    /// If the buffer lies over host memory, brings that memory up to date and waits for the
    /// buffer's commands.
    #[track_caller]
    fn sync_host_memory(&mut self, queue: &Queue) -> Result<()> {
        self.allocation.reclaim_maps();
        let Backing::Host(_) = self.allocation.backing else { return Ok(()) };
        // A device may work on a copy of the memory, and a map makes the driver copy that back.
        self.map(queue)?.unmap()?;
        queue.timeline().await_conflicts(self.allocation.history.touch(Access::Write))?;
        queue.finish()
    }

    /// Drops the buffer and returns its host memory, if it has any. The driver is given two seconds
    /// to let go of the block, which is still shared if the driver has not.
    fn into_block(self, queue: &Queue) -> Option<Arc<Block>> {
        let block = self.allocation.backing.block()?.clone();
        drop(self);
        let _ = poll_until(DESTROY_TIMEOUT, || {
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

/// The alignment that suits the start of a buffer on every device of `context`.
fn alignment(context: &Context) -> usize {
    context.devices().iter().map(|device| device.limits().slice_alignment).max().unwrap_or(1)
}
