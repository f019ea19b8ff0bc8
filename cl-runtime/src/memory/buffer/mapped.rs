//! The guard that owns its mapped buffer.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::owned::Buffer;
use crate::driver::MapAccess;
use crate::memory::allocation::sealed::Write;
use crate::memory::map::{Elements, MapMut};
use crate::memory::transfer::{HostMemory, Pending, Sealed};
use crate::sync::lock;
use crate::{ClType, Queue, Refused, Result};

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
    /// Dropping the buffer undoes the map, so the guard needs no `Drop` of its own.
    buffer: Buffer<T>,
}

impl<T: ClType> Buffer<T> {
    /// Maps the buffer for reading and writing, in a guard that owns it.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::map_mut`].
    #[track_caller]
    pub fn into_mapped(mut self, queue: &Queue) -> Result<Mapped<T>, Refused<Self>> {
        match self.map_mut(queue).map(MapMut::into_elements) {
            Ok(elements) => Ok(Mapped { elements, buffer: self }),
            Err(error) => Err(Refused::new(error, self)),
        }
    }

    /// As [`Buffer::into_mapped`], but it does not wait.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::map_mut`].
    #[track_caller]
    pub fn start_into_mapped(mut self, queue: &Queue) -> Result<Pending<Mapped<T>>, Refused<Self>> {
        // SAFETY: a `Pending` calls this after the map's event has ended, before it gives out the
        // guard.
        let ready = |guard: &Mapped<T>| unsafe {
            lock(&guard.buffer.allocation.maps).make_ready(guard.elements.id)
        };
        match Elements::start(self.region_mut(), queue, MapAccess::ReadWrite, false) {
            Ok((elements, end)) => Ok(Pending::new(Mapped { elements, buffer: self }, end, ready)),
            Err(error) => Err(Refused::new(error, self)),
        }
    }
}

impl<T: ClType> Mapped<T> {
    /// Unmaps, and gives the buffer back.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<Buffer<T>> {
        // SAFETY: this call consumes the guard, so no reference to the elements is left.
        unsafe { self.buffer.allocation.unmap(self.elements.id) }.map(|()| self.buffer)
    }
}

impl<T> Deref for Mapped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped and aligned while the guard lives, and any bytes make a
        // valid `T`. The guard owns the buffer, so no command can be given the elements.
        unsafe { self.elements.pointer.as_ref() }
    }
}

impl<T> DerefMut for Mapped<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are mapped for writing and aligned while the guard lives. The guard
        // owns the buffer and is borrowed mutably, so nothing else can reach the elements.
        unsafe { self.elements.pointer.as_mut() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Mapped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        <[T]>::fmt(self, f)
    }
}

impl<T> Sealed for Mapped<T> {}
impl<T: ClType> HostMemory<T> for Mapped<T> {}
