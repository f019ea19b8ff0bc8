//! The host's view of mapped memory.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::access::sealed::Write;
use super::allocation::Allocation;
use super::mapping::MapId;
use super::{Buffer, Pending, Region};
use crate::driver::MapAccess;
use crate::{ClType, Event, Queue, Refused, Result};

/// Mapped elements. Whoever holds one keeps their allocation borrowed or owned.
struct Elements<T>(NonNull<[T]>, MapId);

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
    /// `will_wait` says that the caller waits for the event at once.
    #[track_caller]
    fn start(
        region: Region,
        queue: &Queue,
        how: MapAccess,
        will_wait: bool,
    ) -> Result<(Self, Option<Event>)> {
        let (allocation, bytes) = (region.allocation, region.bytes::<T>());
        region.admit(queue, how.usage())?;
        if bytes.size == 0 {
            return Ok((
                Self(NonNull::slice_from_raw_parts(NonNull::dangling(), 0), MapId::default()),
                None,
            ));
        }
        if will_wait {
            queue.timeline().await_conflicts(allocation.history.touch(how.usage().access()))?;
        }
        let (first, id, event) = bytes.start_map(queue, how, align_of::<T>())?;
        Ok((Self(NonNull::slice_from_raw_parts(first.cast(), region.len), id), Some(event)))
    }
}

impl<'a, T> Map<'a, T> {
    #[track_caller]
    pub(super) fn start(
        region: Region<'a>,
        queue: &Queue,
        will_wait: bool,
    ) -> Result<Pending<Self>> {
        let (elements, event) = Elements::start(region, queue, MapAccess::Read, will_wait)?;
        Ok(Pending::guard(
            Self { elements, allocation: region.allocation },
            event,
            Self::make_ready,
        ))
    }

    /// # Safety
    ///
    /// As for [`Allocation::make_ready`].
    unsafe fn make_ready(&self) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.allocation.make_ready(self.elements.1) }
    }

    /// Unmaps, as dropping does, and reports how that went.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<()> {
        let this = ManuallyDrop::new(self);
        // SAFETY: the guard is consumed and not dropped.
        unsafe { this.allocation.unmap(this.elements.1) }
    }
}

impl<T> Drop for Map<'_, T> {
    fn drop(&mut self) {
        // SAFETY: this is the guard's last use. A failure is reported by the next command.
        let _ = unsafe { self.allocation.unmap(self.elements.1) };
    }
}

impl<'a, T> MapMut<'a, T> {
    /// `region` is borrowed exclusively.
    #[track_caller]
    pub(super) fn start(
        region: Region<'a>,
        queue: &Queue,
        how: MapAccess,
        will_wait: bool,
    ) -> Result<Pending<Self>> {
        let (elements, event) = Elements::start(region, queue, how, will_wait)?;
        let guard =
            Self { map: Map { elements, allocation: region.allocation }, exclusive: PhantomData };
        // SAFETY: a `Pending` calls this once the map's event has happened.
        Ok(Pending::guard(guard, event, |guard| unsafe { guard.map.make_ready() }))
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
    #[track_caller]
    pub(super) fn new(mut buffer: Buffer<T>, queue: &Queue) -> Result<Self, Refused<Buffer<T>>> {
        // A guard that is not dropped leaves its map in force.
        match buffer.map_mut(queue).map(ManuallyDrop::new) {
            Ok(guard) => {
                let Elements(elements, id) = guard.map.elements;
                Ok(Self { elements: Elements(elements, id), buffer })
            }
            Err(error) => Err(Refused::new(error, buffer)),
        }
    }

    #[track_caller]
    pub(super) fn start(
        mut buffer: Buffer<T>,
        queue: &Queue,
    ) -> Result<Pending<Self>, Refused<Buffer<T>>> {
        let (elements, event) =
            match Elements::start(buffer.region_mut(), queue, MapAccess::ReadWrite, false) {
                Ok(started) => started,
                Err(error) => return Err(Refused::new(error, buffer)),
            };
        // SAFETY: a `Pending` calls this once the map's event has happened.
        let make_ready =
            |guard: &Self| unsafe { guard.buffer.allocation.make_ready(guard.elements.1) };
        Ok(Pending::guard(Self { elements, buffer }, event, make_ready))
    }

    /// Unmaps, and gives the buffer back.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<Buffer<T>> {
        // SAFETY: the guard is consumed.
        unsafe { self.buffer.allocation.unmap(self.elements.1) }?;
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
