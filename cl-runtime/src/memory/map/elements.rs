//! Starts a map, and points to the mapped elements.

use std::iter;
use std::ptr::{self, NonNull};

use crate::driver::{Command, MapAccess, Place};
use crate::memory::allocation::{Block, Bytes, MapId, Mapping, Memory, Region, Usage};
use crate::profile::{CommandKind, Label};
use crate::sync::lock;
use crate::{Event, Queue, Result};

/// Mapped elements. The guard that holds them also borrows or owns their allocation.
pub(in crate::memory) struct Elements<T> {
    pub pointer: NonNull<[T]>,
    pub id: MapId,
}

// SAFETY: a guard uses `pointer` as a `&[T]` or a `&mut [T]`, and both are `Send` for such a `T`.
// OpenCL lets any thread unmap.
unsafe impl<T: Send + Sync> Send for Elements<T> {}
// SAFETY: through a shared reference a guard gives out only a `&[T]`, which is `Sync` for such a
// `T`.
unsafe impl<T: Sync> Sync for Elements<T> {}

impl<T> Elements<T> {
    /// Starts to map `region`. There is no event if the region is empty.
    ///
    /// The elements may be used once the event has ended and `Maps::make_ready` has been called.
    /// `will_wait` says that the caller is about to wait for the event. The host then waits for the
    /// conflicting commands itself, since PoCL can hang on a command that waits for a failed one.
    #[track_caller]
    pub fn start(
        region: Region,
        queue: &Queue,
        how: MapAccess,
        will_wait: bool,
    ) -> Result<(Self, Option<Event>)> {
        let usage = match how {
            MapAccess::Read => Usage::HostRead,
            MapAccess::ReadWrite => Usage::HostUpdate,
            MapAccess::Overwrite => Usage::HostWrite,
        };
        region.admit(queue, usage)?;
        let Bytes { allocation, offset, size, .. } = region.bytes::<T>();
        let at = |first, id| Self { pointer: NonNull::slice_from_raw_parts(first, region.len), id };
        if size == 0 {
            return Ok((at(NonNull::dangling(), MapId::default()), None));
        }
        let (access, align) = (usage.access(), align_of::<T>());
        let touch = allocation.history.touch(access);
        if will_wait {
            queue.timeline().await_conflicts(touch)?;
        }

        // The host cannot reach device USM, so it gets a copy.
        let mut copy = None;
        if allocation.options.memory == Memory::UsmDevice {
            allocation.context.schedule().make_room()?;
            copy = Some(Block::new(size, align)?);
        }
        let enqueue = |command: Command| {
            let mapped = match (allocation.place().plus(offset), &copy) {
                // SAFETY: `copy` has `size` bytes. Undoing the map retires the copy instead of
                // freeing it, so the copy outlives this command.
                (place, Some(copy)) => unsafe { command.read(place, copy.bytes.as_ptr(), size) }
                    .map(|()| ptr::null_mut()),
                (Place::Object(object, _), _) => command.map(object, offset, size, how),
                (Place::Usm(usm, _), _) => command.marker().map(|()| usm.at(offset, size)),
            };
            mapped.inspect(|_| allocation.history.add_map(access))
        };
        let mut maps = lock(&allocation.maps);
        let label @ Label { call_site, .. } = Label::new(CommandKind::Map, size);
        let (mapped, ticket) = queue.timeline().start(label, iter::once(touch), enqueue)?;
        let timeline = queue.timeline().clone();
        let mut mapping =
            Mapping { mapped, copy, offset, size, access, is_ready: false, call_site, timeline };
        allocation.note_if_pinned(&mapping, true);
        let (first, id) = (mapping.host_address(align), maps.add(mapping, ticket.stamp.clone()));
        let event = Event::new(queue, ticket);
        drop(maps);
        // SAFETY: the map has no address for the host, so the host has not been given its bytes.
        let first = first.inspect_err(|_| drop(unsafe { allocation.unmap(id) }))?;
        Ok((at(first.cast(), id), Some(event)))
    }
}
