//! The records of the maps that are in force.
//!
//! `mem::forget` on a map's guard ends the guard's borrow and leaves the map in force. So the
//! allocation, not the guard, owns each map. The allocation refuses commands that conflict with a
//! map, and undoes the maps that are left when it is next borrowed exclusively.

use std::ops::Range;
use std::panic::Location;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use super::block::Block;
use crate::error::fail;
use crate::ordering::{Access, Stamp, Timeline};
use crate::sync::lock;
use crate::{Context, Result};

/// The maps of one allocation.
#[derive(Default)]
pub(in crate::memory) struct Maps {
    pub(super) in_force: Vec<(MapId, Mapping)>,
    latest: MapId,
    /// The map commands that may not have ended, each with the address that it returned.
    commands: Vec<(usize, Stamp)>,
}

/// Names one map of an allocation. The default names no map, and is for a guard of no elements.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::memory) struct MapId(u64);

/// The record of one map.
pub(in crate::memory) struct Mapping {
    /// Where the driver has mapped the bytes. Null for `Memory::UsmDevice`, which the host cannot
    /// reach.
    pub mapped: *mut u8,
    /// The bytes that the host is given instead, if `mapped` is null or not aligned for the
    /// elements.
    pub copy: Option<Block>,
    pub offset: usize,
    pub size: usize,
    pub access: Access,
    /// Whether the host has been given the bytes, and so may have written them.
    pub is_ready: bool,
    pub call_site: &'static Location<'static>,
    pub timeline: Arc<Timeline>,
}

// SAFETY: only `mapped` is not `Send`. It points to plain bytes that belong to no thread, and the
// borrow that the map's guard holds decides who may touch them.
unsafe impl Send for Mapping {}

impl Maps {
    /// Records a map, and the command that carries it out.
    pub fn add(&mut self, mapping: Mapping, command: Stamp) -> MapId {
        self.commands.retain(|(_, stamp)| !stamp.has_ended());
        self.commands.push((mapping.mapped.addr(), command));
        self.latest.0 += 1;
        self.in_force.push((self.latest, mapping));
        self.latest
    }

    /// The map commands that returned `address` and have not ended, oldest first.
    pub(super) fn running_at(&mut self, address: usize) -> impl Iterator<Item = &Stamp> {
        self.commands.retain(|(_, stamp)| !stamp.has_ended());
        self.commands.iter().filter(move |(known, _)| *known == address).map(|(_, stamp)| stamp)
    }

    /// Prepares the bytes of a map for the host.
    ///
    /// # Safety
    ///
    /// The map's command has ended, and the host has not used the map's bytes yet.
    pub unsafe fn make_ready(&mut self, id: MapId) {
        if let Some((_, mapping)) = self.in_force.iter_mut().find(|(known, _)| *known == id) {
            mapping.is_ready = true;
            if let Some(copy) = mapping.realigned() {
                // SAFETY: the command has ended, so `mapped` is valid for `size` bytes. `copy` is a
                // separate block of that size, which the host has not used yet.
                unsafe { copy.copy_from_nonoverlapping(mapping.mapped, mapping.size) };
            }
        }
    }
}

impl Mapping {
    /// The address that the host is given. If `mapped` is no multiple of `align`, this allocates a
    /// copy.
    pub fn host_address(&mut self, align: usize) -> Result<NonNull<u8>> {
        match (&self.copy, NonNull::new(self.mapped)) {
            (Some(copy), _) => Ok(copy.bytes),
            (_, Some(mapped)) if mapped.addr().get().is_multiple_of(align) => Ok(mapped),
            (_, Some(_)) => Ok(self.copy.insert(Block::new(self.size, align)?).bytes),
            (_, None) => fail!(Driver, "the driver mapped a buffer to a null pointer"),
        }
    }

    /// The aligned copy of bytes that the driver has mapped at a misaligned address.
    pub(super) fn realigned(&self) -> Option<*mut u8> {
        self.copy.as_ref().filter(|_| !self.mapped.is_null()).map(|copy| copy.bytes.as_ptr())
    }
}

/// The addresses at which a context's pinned buffers are mapped.
#[derive(Default)]
struct PinnedMaps(Mutex<Vec<Range<usize>>>);

impl Context {
    /// Records that `mapping`, which is of a pinned buffer, has started or has been undone.
    pub(super) fn note_pinned(&self, mapping: &Mapping, is_mapped: bool) {
        let addresses = mapping.mapped.addr()..mapping.mapped.addr() + mapping.size;
        let mut pinned = lock(&self.attachments().get::<PinnedMaps>().0);
        if is_mapped {
            pinned.push(addresses);
        } else if let Some(index) = pinned.iter().position(|known| *known == addresses) {
            pinned.swap_remove(index);
        }
    }

    /// Whether `address` lies in a map of a pinned buffer, which a device can reach without
    /// staging.
    pub(crate) fn is_pinned(&self, address: usize) -> bool {
        lock(&self.attachments().get::<PinnedMaps>().0).iter().any(|map| map.contains(&address))
    }
}
