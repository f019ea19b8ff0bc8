//! Borrowed ranges of a buffer.

use std::fmt;
use std::marker::PhantomData;

use crate::driver::MapAccess;
use crate::memory::allocation::sealed::{Read, Write};
use crate::memory::allocation::{Readable, Region, Writable};
use crate::memory::map::MapMut;
use crate::{ClType, Queue, Result};

/// A range of a [`Buffer`](crate::Buffer) that can be read, from
/// [`Buffer::slice`](crate::Buffer::slice).
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    region: Region<'a>,
    elements: PhantomData<&'a [T]>,
}

/// A range of a [`Buffer`](crate::Buffer) that can be written, from
/// [`Buffer::slice_mut`](crate::Buffer::slice_mut).
pub struct SliceMut<'a, T> {
    region: Region<'a>,
    elements: PhantomData<&'a mut [T]>,
}

macro_rules! slices {
    ($($name:ident),+) => {$(
        impl<'a, T> $name<'a, T> {
            pub(crate) fn new(region: Region<'a>) -> Self {
                Self { region, elements: PhantomData }
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.region.len
            }

            /// The number of elements that lie before the slice in its buffer.
            pub fn offset(&self) -> usize {
                self.region.start
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.region.len == 0
            }
        }

        impl<T: ClType> Readable<T> for $name<'_, T> {}

        impl<T> Read<T> for $name<'_, T> {
            fn region(&self) -> Region<'_> {
                self.region
            }
        }

        impl<T: ClType> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let Region { start, len, .. } = self.region;
                write!(f, "{}([{:?}], {start}..{})", stringify!($name), T::LAYOUT, start + len)
            }
        }
    )+};
}

slices!(Slice, SliceMut);

impl<'a, T: ClType> Slice<'a, T> {
    /// The region for as long as the buffer is borrowed, which can outlast `self`.
    pub(crate) fn long_lived_region(&self) -> Region<'a> {
        self.region
    }

    /// As [`SliceMut::transmute`], for reading.
    ///
    /// # Safety
    ///
    /// As for [`SliceMut::transmute`].
    ///
    /// # Errors
    ///
    /// As for [`Buffer::cast`](crate::Buffer::cast).
    pub unsafe fn transmute<U: ClType>(self) -> Result<Slice<'a, U>> {
        self.region.cast::<T, U>().map(Slice::new)
    }
}

impl<'a, T: ClType> SliceMut<'a, T> {
    /// As [`SliceMut::map_mut`], with a guard that takes over the slice's borrow.
    ///
    /// # Errors
    ///
    /// As for [`SliceMut::map_mut`].
    #[track_caller]
    pub fn into_map_mut(self, queue: &Queue) -> Result<MapMut<'a, T>> {
        MapMut::start(self.region, queue, MapAccess::ReadWrite, true)?.wait()
    }

    /// As [`Buffer::cast_mut`](crate::Buffer::cast_mut), for types that may have padding. It suits
    /// scratch memory.
    ///
    /// # Safety
    ///
    /// If a byte was last written as padding of one type, the host does not read it as data of the
    /// other.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::cast`](crate::Buffer::cast).
    pub unsafe fn transmute<U: ClType>(self) -> Result<SliceMut<'a, U>> {
        self.region.cast::<T, U>().map(SliceMut::new)
    }
}

impl<T: ClType> Writable<T> for SliceMut<'_, T> {}

impl<T> Write<T> for SliceMut<'_, T> {
    fn region_mut(&mut self) -> Region<'_> {
        self.region
    }
}
