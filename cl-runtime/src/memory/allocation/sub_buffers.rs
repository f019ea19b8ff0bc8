//! The sub-buffers of an allocation.
//!
//! OpenCL allows releasing a sub-buffer as soon as its command is enqueued. But PoCL 7 can crash if
//! a sub-buffer is destroyed while any command uses its buffer. So sub-buffers are kept, which also
//! saves making them again, and are released together while no command uses the buffer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::state::Allocation;
use crate::Result;
use crate::driver::Memory;
use crate::ordering::Span;
use crate::sync::lock;

/// A buffer that has 512 sub-buffers waits for its commands and releases them before it gets
/// another.
const LIMIT: usize = 512;

type BySpan = HashMap<Span, Arc<Memory>>;

#[derive(Default)]
pub(in crate::memory) struct SubBuffers(Mutex<BySpan>);

impl Allocation {
    /// The sub-buffer for `span` of `buffer`, which is this allocation's object. Hold it until its
    /// command is enqueued.
    pub fn sub_buffer(&self, buffer: &Memory, span: Span) -> Result<Arc<Memory>> {
        let mut known = lock(&self.sub_buffers.0);
        if let Some(sub_buffer) = known.get(&span) {
            return Ok(sub_buffer.clone());
        }
        if known.len() >= LIMIT {
            self.context.schedule().release_when_idle(&self.history, || {
                known.retain(|_, one| Arc::strong_count(one) > 1 || one.is_in_use());
            })?;
        }
        add(&mut known, buffer, span)
    }
}

impl SubBuffers {
    /// As [`Allocation::sub_buffer`], but `None` if a new sub-buffer would overlap another or pass
    /// the limit.
    pub fn get_disjoint(&self, buffer: &Memory, span: Span) -> Result<Option<Arc<Memory>>> {
        let mut known = lock(&self.0);
        if let Some(sub_buffer) = known.get(&span) {
            return Ok(Some(sub_buffer.clone()));
        }
        let has_room = known.len() < LIMIT && !known.keys().any(|other| other.overlaps(span));
        has_room.then(|| add(&mut known, buffer, span)).transpose()
    }

    /// Takes all sub-buffers, if there are any. Keep them until their commands have ended.
    pub fn take(&mut self) -> Option<BySpan> {
        Some(std::mem::take(&mut *lock(&self.0))).filter(|known| !known.is_empty())
    }
}

fn add(known: &mut BySpan, buffer: &Memory, span: Span) -> Result<Arc<Memory>> {
    let sub_buffer = Arc::new(buffer.part(span.start, span.end - span.start)?);
    known.insert(span, sub_buffer.clone());
    Ok(sub_buffer)
}
