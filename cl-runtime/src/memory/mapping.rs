//! The maps that are in force on an allocation.
//!
//! A guard can be forgotten, which ends its borrow and leaves the map. So the allocation, not
//! the guard, owns each map: it refuses commands that conflict with one, and undoes those that
//! are left when it is next borrowed exclusively.

use std::alloc::{self, Layout};
use std::iter;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use crate::Result;
use crate::driver::MapAccess;
use crate::error::fail;
use crate::ordering::{Access, Timeline};
use crate::sync::lock;

#[derive(Default)]
pub(super) struct Mappings {
    list: Mutex<Vec<Mapping>>,
    /// Whether `list` has entries, so that a launch need not lock it.
    any: AtomicBool,
}

struct Mapping {
    /// What the driver returned.
    mapped: NonNull<u8>,
    /// Stands in for `mapped` where that is not aligned.
    copy: Option<AlignedCopy>,
    access: Access,
    timeline: Arc<Timeline>,
}

// SAFETY: the pointers are to plain bytes, which only the holder of the guard's borrow touches.
unsafe impl Send for Mapping {}

impl Mapping {
    fn host(&self) -> NonNull<u8> {
        self.copy.as_ref().map_or(self.mapped, |copy| copy.bytes)
    }
}

struct AlignedCopy {
    bytes: NonNull<u8>,
    layout: Layout,
}

impl AlignedCopy {
    fn new(layout: Layout) -> Result<Self> {
        // SAFETY: no empty range is ever mapped.
        match NonNull::new(unsafe { alloc::alloc(layout) }) {
            Some(bytes) => Ok(Self { bytes, layout }),
            None => fail!(
                OutOfMemory,
                "the host has no room for an aligned copy of a map of {} bytes",
                layout.size()
            ),
        }
    }
}

impl Drop for AlignedCopy {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.bytes.as_ptr(), self.layout) }
    }
}

impl Allocation {
    /// Refuses a command that OpenCL forbids while the maps are in force.
    #[inline]
    pub fn check_maps(&self, access: Access) -> Result<()> {
        if self.mappings.any.load(Ordering::Acquire) { self.check_each_map(access) } else { Ok(()) }
    }

    fn check_each_map(&self, access: Access) -> Result<()> {
        let conflicts =
            |mapping: &Mapping| mapping.access == Access::Write || access == Access::Write;
        if lock(&self.mappings.list).iter().any(conflicts) {
            fail!(
                Mapped,
                "the buffer is still mapped, by a guard that was forgotten or is held through an alias; \
                 any use of the whole buffer by `&mut` unmaps it"
            );
        }
        Ok(())
    }

    /// Maps the bytes at `offset` that `layout` describes, and returns a pointer aligned as it asks.
    pub(super) fn map(
        &self,
        timeline: &Arc<Timeline>,
        offset: usize,
        layout: Layout,
        how: MapAccess,
    ) -> Result<NonNull<u8>> {
        let access = if how == MapAccess::Read { Access::Read } else { Access::Write };
        let mapped = timeline.block_on(&self.history, access, |command| {
            command.map(&self.raw, offset, layout.size(), how)
        })?;
        let Some(mapped) = NonNull::new(mapped) else {
            fail!(Driver, "the driver mapped a buffer to a null pointer");
        };
        let mut mapping = Mapping { mapped, copy: None, access, timeline: timeline.clone() };
        if !mapped.addr().get().is_multiple_of(layout.align()) {
            let copy = AlignedCopy::new(layout).inspect_err(|_| drop(self.release(&mapping)))?;
            // SAFETY: both are valid for that many bytes, and the copy is fresh.
            unsafe { mapped.copy_to_nonoverlapping(copy.bytes, layout.size()) };
            mapping.copy = Some(copy);
        }
        let host = mapping.host();
        let mut list = lock(&self.mappings.list);
        list.push(mapping);
        self.mappings.any.store(true, Ordering::Release);
        Ok(host)
    }

    /// Undoes a map that returned `host`. Read maps that share an address are interchangeable.
    ///
    /// # Safety
    ///
    /// The caller was given `host` by [`Allocation::map`], and does not use it again.
    pub(super) unsafe fn unmap(&self, host: NonNull<u8>) -> Result<()> {
        let mut list = lock(&self.mappings.list);
        let Some(index) = list.iter().position(|mapping| mapping.host() == host) else {
            return Ok(());
        };
        let outcome = self.release(&list.swap_remove(index));
        self.mappings.any.store(!list.is_empty(), Ordering::Release);
        outcome
    }

    /// Undoes the maps of forgotten guards. The exclusive borrow proves that none is in use.
    #[inline]
    pub(super) fn reclaim_maps(&mut self) {
        if std::mem::take(self.mappings.any.get_mut()) {
            for mapping in lock(&self.mappings.list).drain(..) {
                // A failure is reported by the next command.
                let _ = self.release(&mapping);
            }
        }
    }

    /// Tells the driver that `mapping`, which nobody uses any more, is over.
    fn release(&self, mapping: &Mapping) -> Result<()> {
        if let (Some(copy), Access::Write) = (&mapping.copy, mapping.access) {
            // SAFETY: both are valid for that many bytes, and are different allocations.
            unsafe { copy.bytes.copy_to_nonoverlapping(mapping.mapped, copy.layout.size()) };
        }
        let outcome =
            mapping.timeline.submit(iter::once((&self.history, mapping.access)), |command| {
                // SAFETY: the pointer is from mapping this allocation, and its users are gone.
                unsafe { command.unmap(&self.raw, mapping.mapped.as_ptr()) }
            });
        // What the host wrote is lost if this fails, and `Drop` has nobody to tell.
        mapping.timeline.report(outcome)
    }
}
