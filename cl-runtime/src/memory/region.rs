//! A range of an allocation, and the commands that move its elements.
//!
//! A region does not know whether it may be written. The types that hand it out do.

use std::alloc::Layout;
use std::iter;
use std::mem::MaybeUninit;
use std::ops::{Bound, RangeBounds};
use std::ptr::NonNull;

use super::allocation::Allocation;
use crate::driver::{Command, MapAccess};
use crate::error::fail;
use crate::ordering::Access;
use crate::{ClType, Queue, Result};

/// The largest pattern that OpenCL fills with.
const MAX_PATTERN: usize = 128;
/// How many bytes of any other pattern are uploaded, before the device multiplies them.
const SEED_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) allocation: &'a Allocation,
    /// In elements, as is `len`.
    pub(crate) start: usize,
    pub(crate) len: usize,
}

impl Region<'_> {
    /// Checks that a command on `queue` may use the region.
    #[inline]
    pub(crate) fn admit(self, queue: &Queue, access: Access) -> Result<()> {
        self.allocation.admit(queue, access)
    }

    #[track_caller]
    pub(super) fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let bounds: (Bound<usize>, Bound<usize>) =
            (range.start_bound().cloned(), range.end_bound().cloned());
        // A slice of `()` takes no memory, and panics exactly as any other does.
        let units = &[(); usize::MAX][..self.len];
        let len = units[bounds].len();
        let skipped = self.len - units[(bounds.0, Bound::Unbounded)].len();
        Self { start: self.start + skipped, len, ..self }
    }

    /// The same bytes as elements of `U`.
    pub(super) fn cast<T: ClType, U: ClType>(self) -> Result<Self> {
        let (offset, bytes, each) = (self.offset::<T>(), self.len * size_of::<T>(), size_of::<U>());
        if !offset.is_multiple_of(each) || !bytes.is_multiple_of(each) {
            fail!(
                InvalidInput,
                "cannot cast {bytes} bytes at offset {offset} to `{:?}`: both must be multiples of its size, {each}",
                U::LAYOUT
            );
        }
        Ok(Self { start: offset / each, len: bytes / each, ..self })
    }

    fn offset<T>(self) -> usize {
        self.start * size_of::<T>()
    }

    fn same_length(self, what: &str, len: usize) -> Result<()> {
        if len != self.len {
            fail!(
                InvalidInput,
                "the buffer has {} elements, but {what} has {len}; slice the longer one",
                self.len
            );
        }
        Ok(())
    }

    /// Reads into `len` elements at `to`.
    ///
    /// # Safety
    ///
    /// `to` is valid for writing that many.
    unsafe fn read_to<T: ClType>(self, queue: &Queue, to: *mut T) -> Result<()> {
        self.admit(queue, Access::Read)?;
        if self.len == 0 {
            return Ok(());
        }
        queue.timeline().block_on(&self.allocation.history, Access::Read, |command| {
            // SAFETY: the caller vouches for the room, and any bytes make a valid `T`.
            unsafe {
                command.read(
                    &self.allocation.raw,
                    self.offset::<T>(),
                    to.cast(),
                    self.len * size_of::<T>(),
                )
            }
        })
    }

    pub(super) fn read<T: ClType>(self, queue: &Queue, out: &mut [T]) -> Result<()> {
        self.same_length("the slice to read into", out.len())?;
        // SAFETY: the lengths are equal.
        unsafe { self.read_to(queue, out.as_mut_ptr()) }
    }

    pub(super) fn to_vec<T: ClType>(self, queue: &Queue) -> Result<Vec<T>> {
        let mut elements = reserve(self.len)?;
        // SAFETY: the room is reserved, and a read that succeeds has filled it.
        unsafe {
            self.read_to(queue, elements.as_mut_ptr())?;
            elements.set_len(self.len);
        }
        Ok(elements)
    }

    pub(super) fn get<T: ClType>(self, queue: &Queue, index: usize) -> Result<T> {
        if index >= self.len {
            fail!(
                InvalidInput,
                "index {index} is out of range for a buffer of {} elements",
                self.len
            );
        }
        let mut element = MaybeUninit::uninit();
        // SAFETY: there is room for one element, and a read that succeeds has filled it.
        unsafe {
            self.slice(index..=index).read_to(queue, element.as_mut_ptr())?;
            Ok(element.assume_init())
        }
    }

    pub(super) fn write<T: ClType>(self, queue: &Queue, data: &[T]) -> Result<()> {
        self.same_length("the slice to write", data.len())?;
        self.admit(queue, Access::Write)?;
        if self.len == 0 {
            return Ok(());
        }
        queue.timeline().block_on(&self.allocation.history, Access::Write, |command| {
            command.write(&self.allocation.raw, self.offset::<T>(), data)
        })
    }

    fn overwrite(self, queue: &Queue, enqueue: impl FnOnce(Command) -> Result<()>) -> Result<()> {
        queue.timeline().submit(iter::once((&self.allocation.history, Access::Write)), enqueue)
    }

    pub(super) fn zero<T>(self, queue: &Queue) -> Result<()> {
        let (offset, size) = (self.offset::<T>(), self.len * size_of::<T>());
        if size == 0 {
            return Ok(());
        }
        // Some drivers store one pattern at a time.
        let period = 1 << (offset | size | 16).trailing_zeros();
        self.overwrite(queue, |command| {
            command.fill(&self.allocation.raw, offset, size, &[0u8; 16][..period])
        })
    }

    pub(super) fn fill<T: ClType>(self, queue: &Queue, value: T) -> Result<()> {
        self.admit(queue, Access::Write)?;
        let (memory, offset, size) =
            (&self.allocation.raw, self.offset::<T>(), self.len * size_of::<T>());
        if size == 0 {
            return Ok(());
        }
        if size_of::<T>().is_power_of_two() && size_of::<T>() <= MAX_PATTERN {
            return self.overwrite(queue, |command| command.fill(memory, offset, size, &[value]));
        }
        let seed = Allocation::with_copy_of(
            queue,
            &vec![value; (SEED_BYTES / size_of::<T>()).clamp(1, self.len)],
        )?;
        self.overwrite(queue, |command| command.copy((&seed.raw, 0), (memory, offset), seed.size))?;
        let mut filled = seed.size;
        while filled < size {
            let more = filled.min(size - filled);
            self.overwrite(queue, |command| {
                command.copy((memory, offset), (memory, offset + filled), more)
            })?;
            filled += more;
        }
        Ok(())
    }

    pub(super) fn copy_from<T: ClType>(self, queue: &Queue, source: Region) -> Result<()> {
        self.same_length("the source", source.len)?;
        self.admit(queue, Access::Write)?;
        source.admit(queue, Access::Read)?;
        if self.len == 0 {
            return Ok(());
        }
        let touched =
            [(&source.allocation.history, Access::Read), (&self.allocation.history, Access::Write)];
        queue.timeline().submit(touched.into_iter(), |command| {
            let (from, to) = (source.offset::<T>(), self.offset::<T>());
            command.copy(
                (&source.allocation.raw, from),
                (&self.allocation.raw, to),
                self.len * size_of::<T>(),
            )
        })
    }

    /// Maps the elements. The pointer is aligned, and good until it is given to `Allocation::unmap`.
    pub(super) fn map<T>(self, queue: &Queue, how: MapAccess) -> Result<NonNull<[T]>> {
        self.admit(queue, if how == MapAccess::Read { Access::Read } else { Access::Write })?;
        let first = match Layout::array::<T>(self.len) {
            Ok(layout) if layout.size() > 0 => {
                self.allocation.map(queue.timeline(), self.offset::<T>(), layout, how)?.cast()
            }
            // The size of an allocation is within a layout's limit, so the region is empty.
            _ => NonNull::dangling(),
        };
        Ok(NonNull::slice_from_raw_parts(first, self.len))
    }
}

/// An empty `Vec` with room for `len` elements. A device can have more memory than its host.
pub(super) fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    if elements.try_reserve_exact(len).is_err() {
        fail!(OutOfMemory, "the host has no room for {len} elements of {} bytes", size_of::<T>());
    }
    Ok(elements)
}
