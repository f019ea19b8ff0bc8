//! The host's view of mapped memory.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::access::sealed::Write;
use super::allocation::Allocation;
use super::{Buffer, Region};
use crate::driver::MapAccess;
use crate::{ClType, Queue, Result};

/// Mapped elements. Whoever holds one keeps their allocation borrowed or owned.
struct Elements<T>(NonNull<[T]>);

// SAFETY: it stands for a `&mut [T]` or a `&[T]`, and OpenCL lets any thread unmap.
unsafe impl<T: Send + Sync> Send for Elements<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Elements<T> {}

/// A buffer's elements as a `&[T]`, from [`Buffer::map`]. Dropping it unmaps them.
pub struct Map<'a, T> {
    elements: Elements<T>,
    allocation: &'a Allocation,
}

/// A buffer's elements as a `&mut [T]`, from [`Buffer::map_mut`] or [`Buffer::map_uninit`].
///
/// Dropping it unmaps them, and the device then sees what was written.
pub struct MapMut<'a, T> {
    map: Map<'a, T>,
    exclusive: PhantomData<&'a mut [T]>,
}

/// A buffer that is mapped as a `&mut [T]`, from [`Buffer::into_mapped`].
///
/// It borrows nothing, so it can sit in a struct.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let queue = Queue::best()?;
/// let mut mapped = Buffer::<u8>::zeroed(&queue, 2)?.into_mapped(&queue)?;
/// mapped[1] = 7;
/// assert_eq!(mapped.unmap()?.to_vec(&queue)?, [0, 7]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
pub struct Mapped<T> {
    elements: Elements<T>,
    /// Dropping it undoes the map.
    buffer: Buffer<T>,
}

impl<T> Elements<T> {
    /// # Safety
    ///
    /// The elements are of `allocation`, and are not used again.
    unsafe fn unmap(&self, allocation: &Allocation) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller says so.
        unsafe { allocation.unmap(self.0.cast()) }
    }
}

impl<'a, T> Map<'a, T> {
    pub(super) fn new(region: Region<'a>, queue: &Queue) -> Result<Self> {
        Ok(Self {
            elements: Elements(region.map(queue, MapAccess::Read)?),
            allocation: region.allocation,
        })
    }

    /// Unmaps, as dropping does, and reports how that went.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<()> {
        let this = ManuallyDrop::new(self);
        // SAFETY: the guard is consumed and not dropped.
        unsafe { this.elements.unmap(this.allocation) }
    }
}

impl<T> Drop for Map<'_, T> {
    fn drop(&mut self) {
        // SAFETY: this is the guard's last use. A failure is reported by the next command.
        let _ = unsafe { self.elements.unmap(self.allocation) };
    }
}

impl<'a, T> MapMut<'a, T> {
    /// `region` is borrowed exclusively.
    pub(super) fn new(region: Region<'a>, queue: &Queue, how: MapAccess) -> Result<Self> {
        let map =
            Map { elements: Elements(region.map(queue, how)?), allocation: region.allocation };
        Ok(Self { map, exclusive: PhantomData })
    }

    /// Unmaps, as dropping does, and reports how that went.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<()> {
        self.map.unmap()
    }
}

impl<T: ClType> Mapped<T> {
    pub(super) fn new(mut buffer: Buffer<T>, queue: &Queue) -> Result<Self> {
        let elements = Elements(buffer.region_mut().map(queue, MapAccess::ReadWrite)?);
        Ok(Self { elements, buffer })
    }

    /// Unmaps, and gives the buffer back.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<Buffer<T>> {
        // SAFETY: the guard is consumed.
        unsafe { self.elements.unmap(&self.buffer.allocation) }?;
        Ok(self.buffer)
    }
}

macro_rules! views {
    ($($guard:ty => $($field:ident).+;)+) => {$(
        impl<T> Deref for $guard {
            type Target = [T];

            fn deref(&self) -> &[T] {
                // SAFETY: the elements are mapped and aligned while the guard lives, no command
                // writes them meanwhile, and the driver's bytes are a valid `T`.
                unsafe { self.$($field).+.0.as_ref() }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $guard {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                <[T]>::fmt(self, f)
            }
        }
    )+};
}

views! {
    Map<'_, T> => elements;
    MapMut<'_, T> => map.elements;
    Mapped<T> => elements;
}

impl<T> DerefMut for MapMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and they are mapped for writing under an exclusive borrow.
        unsafe { self.map.elements.0.as_mut() }
    }
}

impl<T> DerefMut for Mapped<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and they are mapped for writing in a buffer that the guard owns.
        unsafe { self.elements.0.as_mut() }
    }
}
