//! The methods that buffers, slices and their trait objects have in common.
//!
//! They are inherent methods, so that they need no import and stand on each type's own page.

use std::mem::MaybeUninit;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::access::sealed::{Read, Write};
use super::{Buffer, Map, MapMut, Readable, Slice, SliceMut, Writable};
use crate::driver::MapAccess;
use crate::{ClType, Queue, Result};

/// `$borrow` is how long a slice or a map that is taken from `&self` may live.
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
        /// If they do not start and end at a multiple of the size of `U`.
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
        /// If the queue is of another context, the buffer is mapped for writing, or a command has failed.
        pub fn to_vec(&self, queue: &Queue) -> Result<Vec<T>> {
            $region(self).to_vec(queue)
        }

        /// Copies one element to the host.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`], and if `index` is out of bounds.
        pub fn get(&self, queue: &Queue, index: usize) -> Result<T> {
            $region(self).get(queue, index)
        }

        /// Copies the elements into `out`.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`], and if the lengths differ.
        pub fn read(&self, queue: &Queue, out: &mut [T]) -> Result<()> {
            $region(self).read(queue, out)
        }

        /// Lends the elements to the host as a `&[T]`, until the guard is dropped.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::to_vec`].
        pub fn map(&self, queue: &Queue) -> Result<Map<$borrow, T>> {
            Map::new($region(self), queue)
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
        pub fn write(&mut self, queue: &Queue, data: &[T]) -> Result<()> {
            self.region_mut().write(queue, data)
        }

        /// Sets every element to `value`, on the device. It does not wait.
        ///
        /// # Errors
        ///
        /// If the queue is of another context, the buffer is mapped, or a command has failed.
        pub fn fill(&mut self, queue: &Queue, value: T) -> Result<()> {
            self.region_mut().fill(queue, value)
        }

        /// Copies `source` over the elements, on the device. It does not wait.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::write`].
        pub fn copy_from(&mut self, queue: &Queue, source: &dyn Readable<T>) -> Result<()> {
            self.region_mut().copy_from::<T>(queue, source.region())
        }

        /// Lends the elements to the host as a `&mut [T]`, until the guard is dropped.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`].
        pub fn map_mut(&mut self, queue: &Queue) -> Result<MapMut<'_, T>> {
            MapMut::new(self.region_mut(), queue, MapAccess::ReadWrite)
        }

        /// Lends the host room for new elements, without bringing it the old ones.
        ///
        /// An element that is not written has an unspecified value afterwards.
        ///
        /// # Errors
        ///
        /// As for [`Buffer::fill`].
        pub fn map_uninit(&mut self, queue: &Queue) -> Result<MapMut<'_, MaybeUninit<T>>> {
            MapMut::new(self.region_mut(), queue, MapAccess::Overwrite)
        }
    };
}

impl<T: ClType> Buffer<T> {
    reading_methods!('_, Read::region);
    writing_methods!();
}

impl<'a, T: ClType> Slice<'a, T> {
    reading_methods!('a, Self::whole);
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
