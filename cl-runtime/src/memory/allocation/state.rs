//! What is known about one piece of the driver's memory, and whether a command may use it.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::backing::Backing;
use super::maps::{Mapping, Maps};
use super::options::{BufferOptions, Memory, Usage};
use super::sub_buffers::SubBuffers;
use crate::driver::{self, Place};
use crate::error::fail;
use crate::ordering::History;
use crate::{Context, Device, Queue, Result};

/// What a buffer and all its slices share. OpenCL's rules on mapping hold per allocation.
pub(crate) struct Allocation {
    pub history: History,
    pub(in crate::memory) maps: Mutex<Maps>,
    pub(in crate::memory) sub_buffers: SubBuffers,
    /// Whether other code made the object, and so may have made sub-buffers that are not known
    /// here.
    pub is_adopted: bool,
    /// Whether the bytes lie in the host's memory, so that a map is the fastest way to read them.
    pub is_beside_host: bool,
    /// Whether other code has been given the object's handle, or an image lies over the object. It is then never reused.
    pub is_exposed: AtomicBool,
    pub(in crate::memory) backing: Backing,
    pub options: BufferOptions,
    /// The device that owns `Memory::UsmDevice` or `Memory::UsmShared`. No other device can use it.
    pub(super) only_device: Option<Device>,
    /// In bytes.
    pub size: usize,
    /// On each device the address is a multiple of this, and of the device's `slice_alignment`.
    pub(super) alignment: usize,
    pub context: Context,
}

impl Allocation {
    /// The first byte, as a command takes it.
    #[inline]
    pub fn place(&self) -> Place<'_> {
        self.backing.place()
    }

    /// The driver's buffer or image object. USM has none.
    pub fn object(&self) -> Option<&driver::Memory> {
        if let Place::Object(object, _) = self.place() { Some(object) } else { None }
    }

    /// Whether the address on `device` may not suit elements that are aligned to `align`.
    #[inline]
    pub fn is_misplaced(&self, device: &Device, align: usize) -> bool {
        // Every device aligns a buffer to 64 bytes, so for the usual types a launch stops at this
        // test.
        align > 64 && align > self.alignment.max(device.limits().slice_alignment)
    }

    /// If the memory is pinned, tells the context that `mapping` has started or has been undone.
    pub(in crate::memory) fn note_if_pinned(&self, mapping: &Mapping, is_mapped: bool) {
        if matches!(self.options.memory, Memory::Pinned | Memory::UsmHost) {
            self.context.note_pinned(mapping, is_mapped);
        }
    }

    /// Checks that the context, the device, the access flags and the maps allow a command on
    /// `queue`.
    #[inline]
    pub fn admit(&self, queue: &Queue, usage: Usage) -> Result<()> {
        let is_foreign = self.context != *queue.context();
        if is_foreign || self.only_device.is_some() || !self.options.allows(usage) {
            self.check_rights(queue, usage)?;
        }
        self.history.check_maps(usage.access())
    }

    #[cold]
    fn check_rights(&self, queue: &Queue, usage: Usage) -> Result<()> {
        if self.context != *queue.context() {
            fail!(
                Context,
                "the memory belongs to another context (on {}) than the queue (on {}); \
                 make both from one `Context`, or copy the data through the host",
                self.context.devices()[0].name(),
                queue.device().name()
            );
        }
        let (memory, device) = (self.options.memory, queue.device());
        if let Some(owner) = self.only_device.as_ref().filter(|owner| *owner != device) {
            fail!(
                Context,
                "this `Memory::{memory:?}` belongs to {owner}, and the queue to another device, {device}; use `Memory::UsmHost`"
            );
        }
        self.options.check(usage)
    }
}
