//! The owner of device memory.

use std::fmt;
use std::marker::PhantomData;

use super::slice::SliceMut;
use crate::memory::allocation::sealed::{Read, Write};
use crate::memory::allocation::{Allocation, Memory, Readable, Region, Writable};
use crate::{ClType, Context};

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
    // Boxed, so that a buffer is cheap to move and the allocation's locks stay in place.
    pub(super) allocation: Box<Allocation>,
    len: usize,
    elements: PhantomData<T>,
}

impl<T: ClType> Buffer<T> {
    pub(super) fn new(allocation: Allocation, len: usize) -> Self {
        // The layout of a generic struct or of an empty array is checked only when `LAYOUT` is
        // evaluated, and this assertion evaluates it.
        const { assert!(T::LAYOUT.size == size_of::<T>()) };
        Self { allocation: Box::new(allocation), len, elements: PhantomData }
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
    /// - Either all parameters that get the buffer are `#[cl(offset)]`, or none is and they all get
    ///   the same slice. OpenCL leaves other overlaps undefined.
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

    /// The kind of memory that holds the elements.
    pub fn memory(&self) -> Memory {
        self.allocation.options.memory
    }

    /// The context that the buffer belongs to.
    pub fn context(&self) -> &Context {
        &self.allocation.context
    }
}

impl<T: ClType> Readable<T> for Buffer<T> {}

impl<T: ClType> Writable<T> for Buffer<T> {}

impl<T> Read<T> for Buffer<T> {
    #[inline]
    fn region(&self) -> Region<'_> {
        self.allocation.region(self.len)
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
