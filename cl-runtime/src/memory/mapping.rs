//! The maps that are in force on an allocation.
//!
//! A guard can be forgotten, which ends its borrow and leaves the map. So the allocation, not
//! the guard, owns each map: it refuses commands that conflict with one, and undoes those that
//! are left when it is next borrowed exclusively.

use std::iter;
use std::panic::Location;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use super::block::Block;
use super::bytes::Bytes;
use super::options::{Memory, Usage};
use crate::driver::{Command, MapAccess, Place};
use crate::error::fail;
use crate::ordering::{Access, Stamp, Timeline};
use crate::profile::{CommandKind, Label};
use crate::sync::lock;
use crate::{Event, Queue, Result};

#[derive(Default)]
pub(super) struct Mappings(Mutex<List>);

#[derive(Default)]
struct List {
    mappings: Vec<(MapId, Mapping)>,
    latest: MapId,
    /// The map commands that may not have ended, each with the address that it returned.
    running: Vec<(usize, Stamp)>,
}

/// Names one map of an allocation. The default names none.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct MapId(u64);

struct Mapping {
    /// Where the driver has the bytes. It is null for a device's USM, which the host cannot reach.
    mapped: *mut u8,
    /// Stands in for `mapped` where that is null or not aligned.
    copy: Option<Block>,
    offset: usize,
    size: usize,
    access: Access,
    /// Whether its command has been waited for, so that the host has been given the bytes.
    is_ready: bool,
    call_site: &'static Location<'static>,
    timeline: Arc<Timeline>,
}

// SAFETY: the pointer is to plain bytes, which only the holder of the guard's borrow touches.
unsafe impl Send for Mapping {}

impl MapAccess {
    pub(super) fn usage(self) -> Usage {
        match self {
            Self::Read => Usage::HostRead,
            Self::ReadWrite => Usage::HostUpdate,
            Self::Overwrite => Usage::HostWrite,
        }
    }
}

impl Bytes<'_> {
    /// Starts to map them, which are not empty, at an address that is a multiple of `align`.
    ///
    /// They are there once the event has happened and [`Allocation::make_ready`] has been called.
    #[track_caller]
    pub(super) fn start_map(
        self,
        queue: &Queue,
        how: MapAccess,
        align: usize,
    ) -> Result<(NonNull<u8>, MapId, Event)> {
        let (Self { allocation, offset, size, .. }, access) = (self, how.usage().access());
        let is_remote = allocation.options.memory == Memory::UsmDevice;
        let new_copy =
            || allocation.context.schedule().make_room().and_then(|()| Block::new(size, align));
        let copy = is_remote.then(new_copy).transpose()?;
        let enqueue = |command: Command| {
            let mapped = match (allocation.place().plus(offset), &copy) {
                // SAFETY: the copy has that size, and is retired rather than freed.
                (place, Some(copy)) => unsafe { command.read(place, copy.bytes.as_ptr(), size) }
                    .map(|()| std::ptr::null_mut()),
                (Place::Object(object, _), _) => command.map(object, offset, size, how),
                (Place::Usm(usm, _), _) => command.marker().map(|()| usm.at(offset, size)),
            };
            mapped.inspect(|_| allocation.history.add_map(access))
        };
        let mut list = lock(&allocation.mappings.0);
        let label @ Label { call_site, .. } = Label::new(CommandKind::Map, size);
        let (mapped, ticket) =
            queue.timeline().start(label, iter::once(allocation.history.touch(access)), enqueue)?;
        let timeline = queue.timeline().clone();
        let mut mapping =
            Mapping { mapped, copy, offset, size, access, is_ready: false, call_site, timeline };
        allocation.note_if_pinned(&mapping, true);
        list.running.retain(|(_, stamp)| !stamp.has_ended());
        list.running.push((mapped.addr(), ticket.stamp.clone()));
        let (host, event) = (mapping.host(align), Event::new(queue, ticket));
        list.latest.0 += 1;
        let id = list.latest;
        list.mappings.push((id, mapping));
        drop(list);
        // SAFETY: nobody has been given the bytes.
        let host = host.inspect_err(|_| drop(unsafe { allocation.unmap(id) }))?;
        Ok((host, id, event))
    }
}

impl Mapping {
    /// The address that the host is given.
    fn host(&mut self, align: usize) -> Result<NonNull<u8>> {
        match (&self.copy, NonNull::new(self.mapped)) {
            (Some(copy), _) => Ok(copy.bytes),
            (_, Some(mapped)) if mapped.addr().get().is_multiple_of(align) => Ok(mapped),
            (_, Some(_)) => Ok(self.copy.insert(Block::new(self.size, align)?).bytes),
            (_, None) => fail!(Driver, "the driver mapped a buffer to a null pointer"),
        }
    }

    /// The aligned copy of bytes that the driver has at a misaligned address.
    fn realigned(&self) -> Option<*mut u8> {
        self.copy.as_ref().filter(|_| !self.mapped.is_null()).map(|copy| copy.bytes.as_ptr())
    }
}

impl Allocation {
    /// # Safety
    ///
    /// The map's event has happened, and the host has not used the map yet.
    pub(super) unsafe fn make_ready(&self, id: MapId) {
        let mut list = lock(&self.mappings.0);
        if let Some((_, mapping)) = list.mappings.iter_mut().find(|(known, _)| *known == id) {
            mapping.is_ready = true;
            if let Some(copy) = mapping.realigned() {
                // SAFETY: both are valid for that many bytes, and are different allocations.
                unsafe { copy.copy_from_nonoverlapping(mapping.mapped, mapping.size) };
            }
        }
    }

    /// # Safety
    ///
    /// The map's bytes are not used again.
    pub(super) unsafe fn unmap(&self, id: MapId) -> Result<()> {
        let mapping =
            lock(&self.mappings.0).mappings.extract_if(.., |(known, _)| *known == id).next();
        mapping.map_or(Ok(()), |(_, mapping)| self.release(mapping))
    }

    /// Undoes the maps of forgotten guards. The exclusive borrow proves that none is in use.
    #[inline]
    pub(super) fn reclaim_maps(&mut self) {
        if self.history.reunite() {
            self.release_all();
        }
    }

    #[cold]
    fn release_all(&self) {
        let mappings = std::mem::take(&mut lock(&self.mappings.0).mappings);
        // A failure is reported by the next command.
        mappings.into_iter().for_each(|(_, mapping)| drop(self.release(mapping)));
    }

    /// Tells the driver that `mapping`, which nobody uses any more, is over.
    fn release(&self, mapping: Mapping) -> Result<()> {
        let Mapping { mapped, offset, size, access, is_ready, call_site, ref timeline, .. } =
            mapping;
        let was_written = is_ready && access == Access::Write;
        if let Some(copy) = mapping.realigned().filter(|_| was_written) {
            // SAFETY: both are valid for that many bytes, and are different allocations.
            unsafe { copy.copy_to_nonoverlapping(mapped, size) };
        }
        self.note_if_pinned(&mapping, false);

        let touch = self.history.touch(access).despite_maps();
        let submit = |enqueue: &dyn Fn(Command) -> Result<()>| {
            // An unmap names its map only by an address, which read maps share. So it comes after all
            // of those, on a queue that one of them holds up anyway.
            let mut list = lock(&self.mappings.0);
            list.running.retain(|(_, stamp)| !stamp.has_ended());
            let running = list.running.iter().filter(|(address, _)| *address == mapped.addr());
            let running: Result<Vec<_>> =
                running.filter_map(|(_, stamp)| stamp.event().transpose()).collect();
            let running = running?;
            let timeline = running.last().map_or(timeline, |(theirs, _)| theirs);
            running.iter().try_for_each(|(_, event)| timeline.hold_until(event))?;
            let label = Label { call_site, ..Label::new(CommandKind::Unmap, size) };
            timeline.submit(label, iter::once(touch), enqueue)
        };
        let outcome = match (self.place().plus(offset), &mapping.copy) {
            (Place::Object(object, _), _) => {
                // SAFETY: the pointer is from mapping this object, and its users are gone.
                submit(&|command| unsafe { command.unmap(object, mapped) })
            }
            (place, Some(copy)) if mapped.is_null() && was_written => {
                // SAFETY: the copy has that size, and is retired below.
                submit(&|command| unsafe { command.write(place, copy.bytes.as_ptr(), size) })
            }
            _ => Ok(()),
        };
        self.history.remove_map(access);
        // What the host wrote is lost if this fails, and `Drop` has nobody to tell.
        let outcome = timeline.report(outcome);
        if let Some(copy) = mapping.copy.filter(|_| mapped.is_null()) {
            self.context.schedule().retire(size, Box::new(copy));
        }
        outcome
    }

    fn note_if_pinned(&self, Mapping { mapped, size, .. }: &Mapping, is_mapped: bool) {
        if matches!(self.options.memory, Memory::Pinned | Memory::UsmHost) {
            self.context.note_pinned(mapped.addr()..mapped.addr() + size, is_mapped);
        }
    }
}
