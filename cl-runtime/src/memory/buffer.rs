//! The owner of device memory.

use std::fmt;
use std::marker::PhantomData;

use super::access::sealed::{Read, Write};
use super::allocation::Allocation;
use super::{BufferOptions, Mapped, Memory, Pending, Readable, Region, SliceMut, Writable};
use crate::{ClType, Context, Queue, Refused, Result};

/// Elements of `T` in a device's memory.
///
/// It is borrowed as a `Vec` is: `&buffer` to read and `&mut buffer` to write, by kernels and by
/// the host alike. Dropping one that a kernel still uses is safe and does not wait. Lengths and
/// offsets are in elements, and a length of 0 works everywhere.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let queue = Queue::best()?;
/// let mut numbers = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
/// numbers.slice_mut(2..).fill(&queue, 0)?;
/// numbers.map_mut(&queue)?[0] = 9;
/// assert_eq!(numbers.to_vec(&queue)?, [9, 2, 0, 0]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
pub struct Buffer<T> {
    // Boxed so that a buffer is cheap to move, and its locks stay in place.
    pub(super) allocation: Box<Allocation>,
    len: usize,
    elements: PhantomData<T>,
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

    /// As [`Buffer::from_slice`], in another kind of [`Memory`] or with [access flags](BufferOptions).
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
            // The host can write these only through a command.
            let buffer = Self::undefined(queue, data.len(), options)?;
            return buffer.region().bytes::<T>().upload(queue, data).map(|()| buffer);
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
        let bytes = buffer.region().bytes::<T>();
        // NVIDIA's driver allocates only for the first command.
        match bytes.zero(queue) {
            Err(error) if queue.context().has_made_room(&error) => bytes.zero(queue),
            outcome => outcome,
        }?;
        Ok(buffer)
    }

    /// As [`Buffer::zeroed_in`], without the time that it takes to write the zeros.
    ///
    /// In device memory it is for temporaries: the context [keeps](Context::release_spares) the last
    /// few large ones that were dropped, for the next of their size.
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
        match options.into() {
            options if options == Memory::Device.into() => {
                Ok(Self::new(Allocation::temporary::<T>(queue, len, align_of::<T>())?, len))
            }
            options => Self::undefined(queue, len, options),
        }
    }

    /// A new buffer with the same elements, kind of memory and flags. It does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::zeroed`] and [`Buffer::copy_from`].
    #[track_caller]
    pub fn try_clone(&self, queue: &Queue) -> Result<Self> {
        let mut clone = Self::undefined(queue, self.len, self.allocation.options)?;
        clone.copy_from(queue, self).map(|()| clone)
    }

    /// Changes the length, with `value` for any new elements. It moves them all to new memory, and does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::try_clone`]. The buffer is then as it was.
    #[track_caller]
    pub fn resize(&mut self, queue: &Queue, len: usize, value: T) -> Result<()> {
        self.allocation.reclaim_maps();
        let (mut resized, kept) =
            (Self::undefined(queue, len, self.allocation.options)?, len.min(self.len));
        resized.slice_mut(..kept).copy_from(queue, &self.slice(..kept))?;
        resized.slice_mut(kept..).fill(queue, value)?;
        *self = resized;
        Ok(())
    }

    fn undefined(queue: &Queue, len: usize, options: BufferOptions) -> Result<Self> {
        Ok(Self::new(Allocation::new::<T>(queue, options, len)?, len))
    }

    pub(super) fn new(allocation: Allocation, len: usize) -> Self {
        // Evaluating the layout is what checks it, for a generic struct or an empty array.
        const { assert!(T::LAYOUT.size == size_of::<T>()) };
        Self { allocation: Box::new(allocation), len, elements: PhantomData }
    }

    /// Maps the buffer for reading and writing, in a guard that owns it.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::map_mut`].
    #[track_caller]
    pub fn into_mapped(self, queue: &Queue) -> Result<Mapped<T>, Refused<Self>> {
        Mapped::new(self, queue)
    }

    /// As [`Buffer::into_mapped`], but it does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::map_mut`].
    #[track_caller]
    pub fn start_into_mapped(self, queue: &Queue) -> Result<Pending<Mapped<T>>, Refused<Self>> {
        Mapped::start(self, queue)
    }

    /// A writable view from a shared borrow, to pass one buffer as two arguments on purpose.
    ///
    /// ```
    /// use cl_runtime::prelude::*;
    ///
    /// // SAFETY: each work-item touches only element `i`, and the grid is within both.
    /// #[cl_kernel(
    ///     source = "kernel void twice(global const uint *from, global uint *to) {
    ///         to[get_global_id(0)] = 2 * from[get_global_id(0)];
    ///     }",
    ///     requires(grid.end(0) <= from.len().min(to.len())),
    ///     unsafe(in_bounds)
    /// )]
    /// fn twice(from: &[u32], to: &mut [u32]);
    ///
    /// let queue = Queue::best()?;
    /// let numbers = Buffer::from_slice(&queue, &[1, 2])?;
    /// // SAFETY: `twice` reads each element before it writes it, and nothing else uses the buffer.
    /// launch!(queue, 2, twice(&numbers, &mut unsafe { numbers.alias_mut() }))?;
    /// assert_eq!(numbers.to_vec(&queue)?, [2, 4]);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// - A kernel that gets the buffer twice must be correct for pointers that overlap: no
    ///   `restrict` on them, and no race between work-items.
    /// - Those parameters are all `#[cl(offset)]`, or none is and they get the same slice. OpenCL
    ///   leaves other overlaps undefined.
    /// - While the view lives, no other thread may use the buffer.
    pub unsafe fn alias_mut(&self) -> SliceMut<'_, T> {
        SliceMut::new(self.region())
    }
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its kind of memory.
    pub fn memory(&self) -> Memory {
        self.allocation.options.memory
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.allocation.context
    }
}

impl<T: ClType> Readable<T> for Buffer<T> {}

impl<T: ClType> Writable<T> for Buffer<T> {}

impl<T> Read<T> for Buffer<T> {
    #[inline]
    fn region(&self) -> Region<'_> {
        Region::first(&self.allocation, self.len)
    }
}

impl<T> Write<T> for Buffer<T> {
    #[inline]
    fn region_mut(&mut self) -> Region<'_> {
        self.allocation.reclaim_maps();
        Self::region(self)
    }
}

impl<T: ClType> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer([{:?}; {}])", T::LAYOUT, self.len)
    }
}
