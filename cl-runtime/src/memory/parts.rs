//! The sub-buffers of an allocation.
//!
//! OpenCL allows releasing one as soon as its command is enqueued. But PoCL 7 can crash if one is
//! destroyed while any command uses its buffer. So they are kept, which also saves making them again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use crate::driver::Memory;
use crate::ordering::Span;
use crate::sync::lock;
use crate::{Device, Result};

/// With this many, they are released when the context is next found idle.
const KEPT: usize = 512;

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
        if parts.len() >= KEPT && self.context.schedule().is_idle() {
            parts.retain(|_, part| Arc::strong_count(part) > 1 || part.is_in_use());
        }
        let part = create()?;
        parts.insert(span, part.clone());
        Ok(part)
    }

    /// Its sub-buffers, if it has any. They are to be kept until their commands have ended.
    pub(super) fn take_parts(&mut self) -> Option<impl Send + use<>> {
        Some(std::mem::take(&mut *lock(&self.parts.0))).filter(|parts| !parts.is_empty())
    }
}
