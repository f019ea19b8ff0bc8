//! The sub-buffers of an allocation.
//!
//! OpenCL allows releasing one as soon as its command is enqueued. PoCL 7 then destroys it on a
//! worker thread, and crashes if a command on the buffer is being enqueued just then. So they are
//! kept, which also saves making them again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use crate::driver::Memory;
use crate::ordering::Span;
use crate::sync::lock;
use crate::{Device, Result};

/// With more than this, those that the driver has let go of are released.
const KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Parts(Mutex<HashMap<Span, Arc<Memory>>>);

impl Allocation {
    /// A sub-buffer of `object`, which is this allocation's. Hold it until its command is enqueued.
    pub fn part(&self, object: &Memory, span: Span, device: &Device) -> Result<Arc<Memory>> {
        let create = || object.part(span.start, span.end - span.start).map(Arc::new);
        if device.avoids_sub_buffers() {
            return create();
        }
        let mut parts = lock(&self.parts.0);
        if let Some(part) = parts.get(&span) {
            return Ok(part.clone());
        }
        if parts.len() >= KEPT.max(parts.capacity()) {
            parts.retain(|_, part| Arc::strong_count(part) > 1 || part.is_in_use());
            // Room for as many again keeps the cost of these sweeps constant per command.
            let busy = parts.len();
            parts.reserve(busy);
        }
        let part = create()?;
        parts.insert(span, part.clone());
        Ok(part)
    }
}
