//! The methods that buffers, slices and their trait objects have in common.
//!
//! They are inherent methods, so that they need no import and stand on each type's own page.

use std::mem::MaybeUninit;
use std::ops::{DerefMut, RangeBounds};

use bytemuck::Pod;

use super::owned::Buffer;
use super::slice::{Slice, SliceMut};
use crate::driver::MapAccess;
use crate::memory::allocation::sealed::{Read, Write};
use crate::memory::allocation::{Readable, Writable};
use crate::memory::map::{Map, MapMut};
use crate::memory::transfer::{HostMemory, Pending, Rect};
use crate::{ClType, Queue, Refused, Result};

/// `$borrow` is how long a slice or a map that is taken from `&self` may live, and `$region` is the
/// function that gives the region of `self` for that long.
macro_rules! reading_methods {
    ($borrow:lifetime, $region:path) => {
        /// The elements in `range`, without a copy.
        ///
        /// # Panics
        ///
        /// If the range is out of bounds, as for a Rust slice.
        #[track_caller]
        pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<$borrow, T> {
            Slice::new($region(self).slice(range))
        }

        /// The same bytes as elements of `U`, without a copy.
        ///
        /// # Errors
        ///
        /// If the bytes do not start and end at a multiple of the size of `U`.
        pub fn cast<U: ClType + Pod>(&self) -> Result<Slice<$borrow, U>>
        where
            T: Pod,
        {
            $region(self).cast::<T, U>().map(Slice::new)
        }

        /// Copies the elements to the host, once the commands that write them have ended.
        ///
        /// # Errors
        ///
        /// If the queue is of another context, the buffer is mapped for writing, or a command has
        /// failed.
        #[track_caller]
        pub fn to_vec(&self, queue: &Queue) -> Result<Vec<T>> {
            $region(self).to_vec(queue)
        }

        /// Copies one element to the host.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`], and if `index` is out of bounds.
        #[track_caller]
        pub fn get(&self, queue: &Queue, index: usize) -> Result<T> {
            $region(self).get(queue, index)
        }

        /// Copies the elements into `out`.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`], and if the lengths differ.
        #[track_caller]
        pub fn read(&self, queue: &Queue, out: &mut [T]) -> Result<()> {
            $region(self).read(queue, out)
        }

        /// Lends the elements to the host as a `&[T]`, until the guard is dropped.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`].
        #[track_caller]
        pub fn map(&self, queue: &Queue) -> Result<Map<$borrow, T>> {
            Map::start($region(self), queue, true)?.wait()
        }

        /// As [`Buffer::map`], but it does not wait.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`].
        #[track_caller]
        pub fn start_map(&self, queue: &Queue) -> Result<Pending<Map<$borrow, T>>> {
            Map::start($region(self), queue, false)
        }

        /// As [`Buffer::read`], but it does not wait, and so owns `out` meanwhile.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::read`].
        #[track_caller]
        pub fn start_read<H>(&self, queue: &Queue, out: H) -> Result<Pending<H>, Refused<H>>
        where
            H: HostMemory<T> + DerefMut,
        {
            $region(self).start_read(queue, out)
        }

        /// Copies a box of the elements into `out`, row after row.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::read`], and if the box does not fit.
        #[track_caller]
        pub fn read_rect(&self, queue: &Queue, from: Rect, out: &mut [T]) -> Result<()> {
            $region(self).read_rect(queue, from, out)
        }

        /// Consecutive slices, each of which starts where a kernel can take it.
        ///
        /// `len` is rounded up to make that so. The last slice may be shorter. The first slice is
        /// shorter too if `self` starts at an offset where a kernel cannot take a slice.
        ///
        /// # Panics
        ///
        /// If `len` is 0.
        #[track_caller]
        pub fn chunks(&self, len: usize) -> impl Iterator<Item = Slice<$borrow, T>> {
            $region(self).chunks::<T>(len).map(Slice::new)
        }
    };
}

macro_rules! writing_methods {
    () => {
        /// The elements in `range`, for writing, without a copy.
        ///
        /// # Panics
        ///
        /// If the range is out of bounds, as for a Rust slice.
        #[track_caller]
        pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
            SliceMut::new(self.region_mut().slice(range))
        }

        /// The same bytes as elements of `U`, for writing, without a copy.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::cast`].
        pub fn cast_mut<U: ClType + Pod>(&mut self) -> Result<SliceMut<'_, U>>
        where
            T: Pod,
        {
            self.region_mut().cast::<T, U>().map(SliceMut::new)
        }

        /// Copies `data` over the elements.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`], and if the lengths differ.
        #[track_caller]
        pub fn write(&mut self, queue: &Queue, data: &[T]) -> Result<()> {
            self.region_mut().write(queue, data)
        }

        /// Sets every element to `value`, on the device. It does not wait.
        ///
        /// # Errors
        ///
        /// If the queue is of another context, the buffer is mapped, or a command has failed.
        #[track_caller]
        pub fn fill(&mut self, queue: &Queue, value: T) -> Result<()> {
            self.region_mut().bytes::<T>().fill(queue, &[value])
        }

        /// Copies `source` over the elements, on the device. It does not wait.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::write`].
        #[track_caller]
        pub fn copy_from(&mut self, queue: &Queue, source: &dyn Readable<T>) -> Result<()> {
            self.region_mut().copy_from::<T>(queue, source.region())
        }

        /// Lends the elements to the host as a `&mut [T]`, until the guard is dropped.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`].
        #[track_caller]
        pub fn map_mut(&mut self, queue: &Queue) -> Result<MapMut<'_, T>> {
            MapMut::start(self.region_mut(), queue, MapAccess::ReadWrite, true)?.wait()
        }

        /// Lends the host room for new elements, without bringing it the old ones.
        ///
        /// An element that is not written has an unspecified value afterwards.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`].
        #[track_caller]
        pub fn map_uninit(&mut self, queue: &Queue) -> Result<MapMut<'_, MaybeUninit<T>>> {
            MapMut::start(self.region_mut(), queue, MapAccess::Overwrite, true)?.wait()
        }

        /// As [`Buffer::map_mut`], but it does not wait.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`].
        #[track_caller]
        pub fn start_map_mut(&mut self, queue: &Queue) -> Result<Pending<MapMut<'_, T>>> {
            MapMut::start(self.region_mut(), queue, MapAccess::ReadWrite, false)
        }

        /// As [`Buffer::map_uninit`], but it does not wait.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`].
        #[track_caller]
        pub fn start_map_uninit(
            &mut self,
            queue: &Queue,
        ) -> Result<Pending<MapMut<'_, MaybeUninit<T>>>> {
            MapMut::start(self.region_mut(), queue, MapAccess::Overwrite, false)
        }

        /// As [`Buffer::write`], but it does not wait, and so owns `data` meanwhile.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::write`].
        #[track_caller]
        pub fn start_write<H: HostMemory<T>>(
            &mut self,
            queue: &Queue,
            data: H,
        ) -> Result<Pending<H>, Refused<H>> {
            self.region_mut().start_write(queue, data)
        }

        /// Copies `data`, row after row, over a box of the elements.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::write`], and if the box does not fit.
        #[track_caller]
        pub fn write_rect(&mut self, queue: &Queue, to: Rect, data: &[T]) -> Result<()> {
            self.region_mut().write_rect(queue, to, data)
        }

        /// Copies the box `from` of `source` over the box `to`, on the device. It does not wait.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`], and if a box does not fit or their sizes differ.
        #[track_caller]
        pub fn copy_rect_from(
            &mut self,
            queue: &Queue,
            to: Rect,
            source: &dyn Readable<T>,
            from: Rect,
        ) -> Result<()> {
            self.region_mut().copy_rect_from::<T>(queue, to, source.region(), from)
        }

        /// The elements before `mid`, and the rest. While one half is mapped, no command can use
        /// the other.
        ///
        /// # Panics
        ///
        /// If `mid` is past the end.
        #[track_caller]
        pub fn split_at_mut(&mut self, mid: usize) -> (SliceMut<'_, T>, SliceMut<'_, T>) {
            let region = self.region_mut();
            region.allocation.history.split();
            (SliceMut::new(region.slice(..mid)), SliceMut::new(region.slice(mid..)))
        }

        /// As [`Buffer::chunks`], for writing. Commands on different chunks can run at once.
        ///
        /// # Panics
        ///
        /// If `len` is 0.
        #[track_caller]
        pub fn chunks_mut(&mut self, len: usize) -> impl Iterator<Item = SliceMut<'_, T>> {
            let region = self.region_mut();
            region.allocation.history.split();
            region.chunks::<T>(len).map(SliceMut::new)
        }
    };
}

impl<T: ClType> Buffer<T> {
    reading_methods!('_, Read::region);
    writing_methods!();
}

impl<'a, T: ClType> Slice<'a, T> {
    reading_methods!('a, Self::long_lived_region);
}

impl<T: ClType> SliceMut<'_, T> {
    reading_methods!('_, Read::region);
    writing_methods!();
}

impl<T: ClType> dyn Readable<T> + '_ {
    reading_methods!('_, Read::region);
}

impl<T: ClType> dyn Writable<T> + '_ {
    reading_methods!('_, Read::region);
    writing_methods!();
}
