//! Reads and writes: the transfers between the host's memory and an allocation.

use std::mem::MaybeUninit;
use std::{iter, ptr};

use super::route::{HostPtr, Route};
use super::staging::LockedSlabs;
use crate::driver::{Command, MapAccess, Place};
use crate::error::fail;
use crate::memory::allocation::{Bytes, Region, Usage};
use crate::profile::{CommandKind, Label};
use crate::verdicts::Awaited;
use crate::{ClType, Event, Queue, Result};

impl Bytes<'_> {
    /// Reads or writes the bytes, and waits until the driver is done with the host's memory.
    ///
    /// # Safety
    ///
    /// `host` is valid for `self.size` bytes.
    #[track_caller]
    unsafe fn transfer(self, queue: &Queue, host: HostPtr) -> Result<()> {
        let (start, is_read) = (queue.context().verdicts().start(), matches!(host, HostPtr::To(_)));
        // SAFETY: the caller vouches for `host`.
        unsafe { self.move_bytes(queue, host) }?;
        let awaited = if self.size > 0 { Awaited::Queue } else { Awaited::Less };
        if is_read { queue.context().judge(start, awaited) } else { Ok(()) }
    }

    /// # Safety
    ///
    /// As for [`Bytes::transfer`].
    #[track_caller]
    unsafe fn move_bytes(self, queue: &Queue, host: HostPtr) -> Result<()> {
        let Some(route) = Route::admit(self, queue, host.usage())? else { return Ok(()) };
        if let Some(slabs) = LockedSlabs::for_transfer(queue, self, host) {
            // SAFETY: the route leads to these bytes, and the caller keeps `host` valid for as
            // many.
            return unsafe { slabs.transfer(queue, &route, host) };
        }
        let touch = route.touch(host.usage().access());
        if self.allocation.is_beside_host
            && let (HostPtr::To(to), Place::Object(object, offset)) = (host, route.place())
        {
            let (timeline, mut mapped) = (queue.timeline(), ptr::null_mut());
            timeline.block_on(host.label(self.size), touch, |command| {
                command.map(object, offset, self.size, MapAccess::Read).map(|bytes| mapped = bytes)
            })?;
            // SAFETY: the map has ended, so it has `self.size` bytes, which are not used again. The caller vouches for `to`.
            return unsafe {
                to.copy_from_nonoverlapping(mapped, self.size);
                let label = Label::new(CommandKind::Unmap, self.size);
                timeline.submit(label, iter::once(touch), |command| command.unmap(object, mapped))
            };
        }
        queue.timeline().block_on(host.label(self.size), touch, |command| {
            // SAFETY: `host` is valid during this call, and `block_on` waits for the command.
            unsafe { host.transfer(command, route.place(), self.size) }
        })
    }

    /// Starts to read or write the bytes. There is no event if there are no bytes.
    ///
    /// # Safety
    ///
    /// Until the event has ended, `host` is valid for `self.size` bytes and nothing else writes
    /// them. If the command writes them, nothing else reads them either.
    #[track_caller]
    pub(super) unsafe fn start(self, queue: &Queue, host: HostPtr) -> Result<Option<Event>> {
        let Some(route) = Route::admit(self, queue, host.usage())? else { return Ok(None) };
        let (place, touched) = (route.place(), iter::once(route.touch(host.usage().access())));
        // SAFETY: the caller keeps `host` valid until the event of this command has ended.
        let enqueue = |command: Command| unsafe { host.transfer(command, place, self.size) };
        let ((), ticket) = queue.timeline().start(host.label(self.size), touched, enqueue)?;
        Ok(Some(Event::new(queue, ticket)))
    }
}

impl Region<'_> {
    #[track_caller]
    pub(crate) fn read<T: ClType>(self, queue: &Queue, out: &mut [T]) -> Result<()> {
        let bytes = self.matching::<T>("the slice to read into", out.len())?;
        // SAFETY: `matching` has checked that `out` has as many bytes, and any bytes make a valid
        // `T`.
        unsafe { bytes.transfer(queue, HostPtr::To(out.as_mut_ptr().cast())) }
    }

    #[track_caller]
    pub(crate) fn to_vec<T: ClType>(self, queue: &Queue) -> Result<Vec<T>> {
        self.admit(queue, Usage::HostRead)?;
        let mut elements = reserve::<T>(self.len)?;
        // SAFETY: `elements` has room for `self.len` elements, and a read that succeeds writes them
        // all.
        unsafe {
            self.bytes::<T>().transfer(queue, HostPtr::To(elements.as_mut_ptr().cast()))?;
            elements.set_len(self.len);
        }
        Ok(elements)
    }

    #[track_caller]
    pub(crate) fn get<T: ClType>(self, queue: &Queue, index: usize) -> Result<T> {
        let (len, mut element) = (self.len, MaybeUninit::<T>::uninit());
        if index >= len {
            fail!(InvalidInput, "index {index} is out of range for a buffer of {len} elements");
        }
        let bytes = self.slice(index..=index).bytes::<T>();
        // SAFETY: `bytes` is one `T`, which `element` has room for. A read that succeeds writes all
        // of it.
        unsafe {
            bytes.transfer(queue, HostPtr::To(element.as_mut_ptr().cast()))?;
            Ok(element.assume_init())
        }
    }

    #[track_caller]
    pub(crate) fn write<T: ClType>(self, queue: &Queue, data: &[T]) -> Result<()> {
        let bytes = self.matching::<T>("the slice to write", data.len())?;
        // SAFETY: `matching` has checked that `data` has as many bytes.
        unsafe { bytes.transfer(queue, HostPtr::From(data.as_ptr().cast())) }
    }
}

/// An empty `Vec` with room for `len` elements. This can fail, since a device can have more memory
/// than its host.
pub(in crate::memory) fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    if elements.try_reserve_exact(len).is_err() {
        fail!(OutOfMemory, "the host has no room for {len} elements of {} bytes", size_of::<T>());
    }
    Ok(elements)
}
