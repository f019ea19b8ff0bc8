//! A range of an allocation's elements.
//!
//! A region knows neither their type nor whether it may be written. The types that hand it out do.

use std::mem::MaybeUninit;
use std::ops::{Bound, RangeBounds};

use super::allocation::Allocation;
use super::bytes::{Bytes, Host};
use super::options::Usage;
use crate::error::fail;
use crate::{ClType, Device, Queue, Result};

#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) allocation: &'a Allocation,
    /// In elements, as is `len`.
    pub(crate) start: usize,
    pub(crate) len: usize,
    /// It stands for an array whose elements do not lie one after the other, and every use of it is refused.
    pub(crate) is_strided: bool,
}

impl<'a> Region<'a> {
    #[inline]
    pub(super) fn first(allocation: &'a Allocation, len: usize) -> Self {
        Self { allocation, start: 0, len, is_strided: false }
    }

    /// Checks that a command may use it.
    #[inline]
    pub(crate) fn admit(self, queue: &Queue, usage: Usage) -> Result<()> {
        self.bytes_of(0).check(queue, usage)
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
        let (Bytes { offset, size: bytes, .. }, each) = (self.bytes::<T>(), size_of::<U>());
        if !offset.is_multiple_of(each) || !bytes.is_multiple_of(each) {
            fail!(
                InvalidInput,
                "cannot cast {bytes} bytes at offset {offset} to `{:?}`: both must be multiples of its size, {each}",
                U::LAYOUT
            );
        }
        Ok(Self { start: offset / each, len: bytes / each, ..self })
    }

    /// Pieces that start where every device takes a slice, with `len` rounded up to make that so.
    #[track_caller]
    pub(super) fn chunks<T>(self, len: usize) -> impl Iterator<Item = Self> + use<'a, T> {
        assert!(len > 0, "a chunk cannot be empty");
        let devices = self.allocation.context.devices().iter();
        let step = devices.map(|device| slice_step(device, size_of::<T>())).max().unwrap_or(1);
        let (len, mut rest) = (len.min(self.len.max(1)).next_multiple_of(step), self);
        std::iter::from_fn(move || {
            let count = (len - rest.start % step).min(rest.len);
            let chunk = rest.slice(..count);
            rest = rest.slice(count..);
            (count > 0).then_some(chunk)
        })
    }

    #[inline]
    pub(crate) fn bytes<T>(self) -> Bytes<'a> {
        self.bytes_of(size_of::<T>())
    }

    /// Its bytes, if an element has `each`.
    #[inline]
    pub(crate) fn bytes_of(self, each: usize) -> Bytes<'a> {
        let Self { allocation, start, len, is_strided } = self;
        Bytes { allocation, offset: start * each, size: len * each, is_strided }
    }

    /// Its bytes, if it has as many elements as `what`, which has `len`.
    pub(super) fn matching<T>(self, what: &str, len: usize) -> Result<Bytes<'a>> {
        if len != self.len {
            fail!(
                InvalidInput,
                "the buffer has {} elements, but {what} has {len}; slice the longer one",
                self.len
            );
        }
        Ok(self.bytes::<T>())
    }

    #[track_caller]
    pub(super) fn read<T: ClType>(self, queue: &Queue, out: &mut [T]) -> Result<()> {
        let bytes = self.matching::<T>("the slice to read into", out.len())?;
        // SAFETY: the lengths are equal, and any bytes make a valid `T`.
        unsafe { bytes.transfer(queue, Host::To(out.as_mut_ptr().cast())) }
    }

    #[track_caller]
    pub(super) fn to_vec<T: ClType>(self, queue: &Queue) -> Result<Vec<T>> {
        self.admit(queue, Usage::HostRead)?;
        let mut elements = reserve::<T>(self.len)?;
        // SAFETY: the room is reserved, and a read that succeeds has filled it.
        unsafe {
            self.bytes::<T>().transfer(queue, Host::To(elements.as_mut_ptr().cast()))?;
            elements.set_len(self.len);
        }
        Ok(elements)
    }

    #[track_caller]
    pub(super) fn get<T: ClType>(self, queue: &Queue, index: usize) -> Result<T> {
        if index >= self.len {
            fail!(
                InvalidInput,
                "index {index} is out of range for a buffer of {} elements",
                self.len
            );
        }
        let mut element = MaybeUninit::<T>::uninit();
        // SAFETY: there is room for one element, and a read that succeeds has filled it.
        unsafe {
            self.slice(index..=index)
                .bytes::<T>()
                .transfer(queue, Host::To(element.as_mut_ptr().cast()))?;
            Ok(element.assume_init())
        }
    }

    #[track_caller]
    pub(super) fn write<T: ClType>(self, queue: &Queue, data: &[T]) -> Result<()> {
        let bytes = self.matching::<T>("the slice to write", data.len())?;
        // SAFETY: the lengths are equal.
        unsafe { bytes.transfer(queue, Host::From(data.as_ptr().cast())) }
    }

    #[track_caller]
    pub(super) fn copy_from<T: ClType>(self, queue: &Queue, source: Region) -> Result<()> {
        self.matching::<T>("the source", source.len)?.copy_from(queue, source.bytes::<T>())
    }
}

/// The elements of `each` bytes from one place at which `device` takes a slice to the next.
pub(crate) fn slice_step(device: &Device, each: usize) -> usize {
    let alignment = device.limits().slice_alignment;
    alignment >> alignment.trailing_zeros().min(each.trailing_zeros())
}

/// An empty `Vec` with room for `len` elements. A device can have more memory than its host.
pub(super) fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    if elements.try_reserve_exact(len).is_err() {
        fail!(OutOfMemory, "the host has no room for {len} elements of {} bytes", size_of::<T>());
    }
    Ok(elements)
}
