//! The sub-buffers of an allocation.
//!
//! OpenCL allows releasing one as soon as its command is enqueued. But PoCL 7 can crash if one is
//! destroyed while any command uses its buffer. So they are kept, which also saves making them again,
//! and are released together while no command uses the buffer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use crate::Result;
use crate::driver::Memory;
use crate::ordering::Span;
use crate::sync::lock;

/// A buffer that has this many sub-buffers waits for its commands and releases them before it gets another.
const KEPT: usize = 512;

#[derive(Default)]
pub(super) struct Parts(Mutex<HashMap<Span, Arc<Memory>>>);

impl Allocation {
    /// A sub-buffer of `object`, which is this allocation's. Hold it until its command is enqueued.
    pub(super) fn part(&self, object: &Memory, span: Span) -> Result<Arc<Memory>> {
        let mut parts = lock(&self.parts.0);
        if let Some(part) = parts.get(&span) {
            return Ok(part.clone());
        }
        if parts.len() >= KEPT {
            self.context.schedule().release_when_idle(&self.history, || {
                parts.retain(|_, part| Arc::strong_count(part) > 1 || part.is_in_use());
            })?;
        }
        add(&mut parts, object, span)
    }

    /// The same, unless there are many already, or another overlaps it.
    pub(super) fn disjoint_part(&self, object: &Memory, span: Span) -> Result<Option<Arc<Memory>>> {
        let mut parts = lock(&self.parts.0);
        if let Some(part) = parts.get(&span) {
            return Ok(Some(part.clone()));
        }
        let has_room = parts.len() < KEPT && !parts.keys().any(|other| other.overlaps(span));
        has_room.then(|| add(&mut parts, object, span)).transpose()
    }

    /// Its sub-buffers, if it has any. They are to be kept until their commands have ended.
    pub(super) fn take_parts(&mut self) -> Option<impl Send + use<>> {
        Some(std::mem::take(&mut *lock(&self.parts.0))).filter(|parts| !parts.is_empty())
    }
}

fn add(parts: &mut HashMap<Span, Arc<Memory>>, object: &Memory, span: Span) -> Result<Arc<Memory>> {
    let part = Arc::new(object.part(span.start, span.end - span.start)?);
    parts.insert(span, part.clone());
    Ok(part)
}
