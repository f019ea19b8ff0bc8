//! A range of an allocation: a `Region` counts elements, and `Bytes` counts bytes.
//!
//! Neither knows the elements' type, or whether the range may be written. The buffer or slice that
//! hands out the range knows both.

use std::ops::{Bound, RangeBounds};

use super::options::Usage;
use super::state::Allocation;
use crate::error::fail;
use crate::{ClType, Device, Queue, Result};

#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) allocation: &'a Allocation,
    /// In elements, as is `len`.
    pub(crate) start: usize,
    pub(crate) len: usize,
    /// Whether the region is of an array whose elements are not contiguous. `admit` refuses such a
    /// region.
    pub(crate) is_strided: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a> {
    pub allocation: &'a Allocation,
    pub offset: usize,
    pub size: usize,
    /// As in a [`Region`].
    pub is_strided: bool,
}

impl Allocation {
    /// The region of the first `len` elements.
    #[inline]
    pub fn region(&self, len: usize) -> Region<'_> {
        Region { allocation: self, start: 0, len, is_strided: false }
    }

    /// The bytes from offset `start` up to offset `end`.
    pub fn bytes(&self, start: usize, end: usize) -> Bytes<'_> {
        Bytes { allocation: self, offset: start, size: end - start, is_strided: false }
    }
}

impl Bytes<'_> {
    /// Checks that a command on `queue` may use these bytes.
    #[inline]
    pub fn admit(self, queue: &Queue, usage: Usage) -> Result<()> {
        if self.is_strided {
            fail!(
                InvalidInput,
                "the array is not contiguous in C order; pass a copy from `to_order(Order::C)`, or `t()` of one in Fortran order, or declare the parameter as an array"
            );
        }
        self.allocation.admit(queue, usage)
    }
}

impl<'a> Region<'a> {
    /// Checks that a command on `queue` may use the region.
    #[inline]
    pub(crate) fn admit(self, queue: &Queue, usage: Usage) -> Result<()> {
        self.bytes_of(0).admit(queue, usage)
    }

    #[track_caller]
    pub(crate) fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let bounds: (Bound<usize>, Bound<usize>) =
            (range.start_bound().cloned(), range.end_bound().cloned());
        // Indexing a slice of `()`, which takes no memory, checks the range and panics as Rust's
        // slices do.
        let units = &[(); usize::MAX][..self.len];
        let len = units[bounds].len();
        let skipped = self.len - units[(bounds.0, Bound::Unbounded)].len();
        Self { start: self.start + skipped, len, ..self }
    }

    /// What tells it from any other region of the same type.
    #[cfg(any(feature = "algo", feature = "array"))]
    pub(crate) fn identity(self) -> [usize; 4] {
        [std::ptr::from_ref(self.allocation).addr(), self.start, self.len, self.is_strided.into()]
    }

    /// The same bytes as elements of `U`.
    pub(crate) fn cast<T: ClType, U: ClType>(self) -> Result<Self> {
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

    /// Consecutive regions of `len` elements. `len` is rounded up, so that each region after the
    /// first starts at an offset where every device can make a sub-buffer.
    #[track_caller]
    pub(crate) fn chunks<T>(self, len: usize) -> impl Iterator<Item = Self> + use<'a, T> {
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

    /// The region's bytes, for elements of `each` bytes.
    #[inline]
    pub(crate) fn bytes_of(self, each: usize) -> Bytes<'a> {
        let Self { allocation, start, len, is_strided } = self;
        Bytes { allocation, offset: start * each, size: len * each, is_strided }
    }

    /// The region's bytes, after checking that it has `len` elements. `what` names the other side
    /// in the error.
    pub(crate) fn matching<T>(self, what: &str, len: usize) -> Result<Bytes<'a>> {
        if len != self.len {
            fail!(
                InvalidInput,
                "the buffer has {} elements, but {what} has {len}; slice the longer one",
                self.len
            );
        }
        Ok(self.bytes::<T>())
    }
}

/// On `device`, a sub-buffer of elements of `each` bytes can start at each multiple of this many
/// elements.
pub(crate) fn slice_step(device: &Device, each: usize) -> usize {
    let alignment = device.limits().slice_alignment;
    alignment >> alignment.trailing_zeros().min(each.trailing_zeros())
}
