//! Makes buffers in new memory.

use super::owned::Buffer;
use crate::memory::allocation::sealed::Read;
use crate::memory::allocation::{Allocation, BufferOptions, Memory, Usage};
use crate::{ClType, Queue, Result};

/// The most bytes that are written to a spare. They are copied once more, so that the host need not wait.
const LARGEST_REWRITTEN: usize = 1 << 20;

impl Buffer<u8> {
    /// Zeros, for a few bytes that a kernel writes and the host then waits for.
    #[cfg(feature = "algo")]
    #[track_caller]
    pub(crate) fn for_result(queue: &Queue, len: usize) -> Result<Self> {
        let Some(allocation) = Allocation::beside_host(queue, len)? else {
            return Self::zeroed(queue, len);
        };
        let buffer = Self::new(allocation, len);
        buffer.region().bytes::<u8>().zero(queue).map(|()| buffer)
    }
}

impl<T: ClType> Buffer<T> {
    /// A buffer with a copy of `data`, in the queue's context.
    ///
    /// # Errors
    ///
    /// If the device has no room for it.
    #[track_caller]
    pub fn from_slice(queue: &Queue, data: &[T]) -> Result<Self> {
        Self::from_slice_in(queue, data, Memory::Device)
    }

    /// As [`Buffer::from_slice`], in another kind of [`Memory`] or with [access
    /// flags](BufferOptions).
    ///
    /// # Errors
    ///
    /// If a device of the context lacks that kind, or has no room.
    #[track_caller]
    pub fn from_slice_in(
        queue: &Queue,
        data: &[T],
        options: impl Into<BufferOptions>,
    ) -> Result<Self> {
        let options = options.into();
        if let Memory::Svm | Memory::UsmDevice = options.memory {
            // The host can write these two kinds of memory only through a command.
            let buffer = Self::undefined(queue, data.len(), options)?;
            return buffer.region().bytes::<T>().upload(queue, data).map(|()| buffer);
        }
        if let Some(mut buffer) = Self::spare_for(queue, data, options) {
            drop(buffer.start_write(queue, data.to_vec())?);
            return Ok(buffer);
        }
        Ok(Self::new(Allocation::with_copy_of(queue, options, align_of::<T>(), data)?, data.len()))
    }

    /// A buffer of `len` elements whose bytes are all 0, in the queue's context.
    ///
    /// # Errors
    ///
    /// If the device has no room for it.
    #[track_caller]
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Self::zeroed_in(queue, len, Memory::Device)
    }

    /// As [`Buffer::zeroed`], in another kind of [`Memory`] or with [access flags](BufferOptions).
    ///
    /// # Errors
    ///
    /// As for [`Buffer::from_slice_in`].
    #[track_caller]
    pub fn zeroed_in(queue: &Queue, len: usize, options: impl Into<BufferOptions>) -> Result<Self> {
        let buffer = Self::undefined(queue, len, options.into())?;
        buffer.region().bytes::<T>().zero(queue)?;
        Ok(buffer)
    }

    /// As [`Buffer::zeroed_in`], without the time that it takes to write the zeros.
    ///
    /// # Safety
    ///
    /// Nothing reads an element before it has been written.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::from_slice_in`].
    pub unsafe fn uninit_in(
        queue: &Queue,
        len: usize,
        options: impl Into<BufferOptions>,
    ) -> Result<Self> {
        Self::undefined(queue, len, options.into())
    }

    /// A new buffer with the same elements, kind of memory and flags. It does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::zeroed`] and [`Buffer::copy_from`].
    #[track_caller]
    pub fn try_clone(&self, queue: &Queue) -> Result<Self> {
        let mut clone = Self::undefined(queue, self.len(), self.allocation.options)?;
        clone.copy_from(queue, self).map(|()| clone)
    }

    /// Changes the length, with `value` for any new elements. All elements move to new memory. It
    /// does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::try_clone`]. The buffer is then as it was.
    #[track_caller]
    pub fn resize(&mut self, queue: &Queue, len: usize, value: T) -> Result<()> {
        self.allocation.reclaim_maps();
        let mut resized = Self::undefined(queue, len, self.allocation.options)?;
        let kept = len.min(self.len());
        resized.slice_mut(..kept).copy_from(queue, &self.slice(..kept))?;
        resized.slice_mut(kept..).fill(queue, value)?;
        *self = resized;
        Ok(())
    }

    /// A spare that `data` can be written to by a command, where that is better than the driver's copy into new memory.
    fn spare_for(queue: &Queue, data: &[T], options: BufferOptions) -> Option<Self> {
        let context = queue.context();
        // Another queue's commands on the new buffer are not to wait for this queue, and none for a gate.
        let suits = (1..=LARGEST_REWRITTEN).contains(&size_of_val(data))
            && options.allows(Usage::HostWrite)
            && !context.schedule().is_concurrent()
            && context.schedule().check().is_ok()
            && !context.raw().gates().any_is_closed();
        let spare = suits
            .then(|| Allocation::spare::<T>(queue, options, data.len(), align_of::<T>()))??;
        Some(Self::new(spare, data.len()))
    }

    fn undefined(queue: &Queue, len: usize, options: BufferOptions) -> Result<Self> {
        Ok(Self::new(Allocation::new::<T>(queue, options, len)?, len))
    }
}
