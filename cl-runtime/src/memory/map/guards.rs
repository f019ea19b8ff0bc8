//! The guards through which the host uses mapped memory that it has borrowed.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use super::elements::Elements;
use crate::driver::MapAccess;
use crate::memory::allocation::{Allocation, Region};
use crate::memory::transfer::Pending;
use crate::sync::lock;
use crate::{Queue, Result};

/// A buffer's elements as a `&[T]`, from [`Buffer::map`](crate::Buffer::map). Dropping it unmaps
/// them.
pub struct Map<'a, T> {
    elements: Elements<T>,
    allocation: &'a Allocation,
}

/// A buffer's elements as a `&mut [T]`, from [`Buffer::map_mut`](crate::Buffer::map_mut) or
/// [`Buffer::map_uninit`](crate::Buffer::map_uninit).
///
/// Dropping it unmaps them, and the device then sees what was written.
pub struct MapMut<'a, T> {
    map: Map<'a, T>,
    exclusive: PhantomData<&'a mut [T]>,
}

impl<'a, T> Map<'a, T> {
    /// Starts to map `region` for reading. `will_wait` is as for [`Elements::start`].
    #[track_caller]
    pub(crate) fn start(
        region: Region<'a>,
        queue: &Queue,
        will_wait: bool,
    ) -> Result<Pending<Self>> {
        let (elements, event) = Elements::start(region, queue, MapAccess::Read, will_wait)?;
        let guard = Self { elements, allocation: region.allocation };
        Ok(Pending::new(guard, event, Self::make_ready))
    }

    /// # Safety
    ///
    /// The map's command has ended, and the host has not used the elements yet.
    unsafe fn make_ready(&self) {
        // SAFETY: `id` names this guard's map, whose command has ended and whose bytes are unused.
        unsafe { lock(&self.allocation.maps).make_ready(self.elements.id) }
    }

    /// Unmaps, as dropping does, and reports how that went.
    ///
    /// # Errors
    ///
    /// If the driver refuses, or a command has failed.
    pub fn unmap(self) -> Result<()> {
        let this = ManuallyDrop::new(self);
        // SAFETY: this call consumes the guard, so no reference to the elements is left.
        unsafe { this.allocation.unmap(this.elements.id) }
    }
}

impl<T> Drop for Map<'_, T> {
    fn drop(&mut self) {
        // The context records a failure, and its next command reports it.
        // SAFETY: the guard is being dropped, so no reference to the elements is left.
        let _ = unsafe { self.allocation.unmap(self.elements.id) };
    }
}

impl<'a, T> MapMut<'a, T> {
    /// Starts to map `region`, which is borrowed exclusively for `'a`.
    #[track_caller]
    pub(crate) fn start(
        region: Region<'a>,
        queue: &Queue,
        how: MapAccess,
        will_wait: bool,
    ) -> Result<Pending<Self>> {
        let (elements, event) = Elements::start(region, queue, how, will_wait)?;
        let map = Map { elements, allocation: region.allocation };
        // SAFETY: a `Pending` calls this after the map's event has ended, before it gives out the
        // guard.
        let make_ready = |guard: &Self| unsafe { guard.map.make_ready() };
        Ok(Pending::new(Self { map, exclusive: PhantomData }, event, make_ready))
    }

    /// Ends the borrow, and leaves the map in force.
    pub(in crate::memory) fn into_elements(self) -> Elements<T> {
        Elements { ..ManuallyDrop::new(self).map.elements }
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

impl<T> Deref for Map<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped and aligned while the guard lives, and any bytes make a
        // valid `T`. The allocation refuses each command that would write them while the map is in
        // force.
        unsafe { self.elements.pointer.as_ref() }
    }
}

impl<T> Deref for MapMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.map
    }
}

impl<T> DerefMut for MapMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are mapped for writing and aligned while the guard lives. The guard
        // borrows them exclusively, and the allocation refuses every command while the map is in
        // force.
        unsafe { self.map.elements.pointer.as_mut() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Map<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        <[T]>::fmt(self, f)
    }
}

impl<T: fmt::Debug> fmt::Debug for MapMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        <[T]>::fmt(self, f)
    }
}
