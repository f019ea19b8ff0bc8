//! The sub-buffers of an allocation.
//!
//! OpenCL allows releasing one as soon as its command is enqueued, but NVIDIA's driver then runs
//! that command on the wrong bytes, or crashes. So they are kept, which also saves making them again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use crate::Result;
use crate::driver::Memory;
use crate::ordering::Span;
use crate::sync::lock;

/// How many are kept before they are retired.
const LIMIT: usize = 256;

#[derive(Default)]
pub(super) struct Parts(Mutex<HashMap<Span, Arc<Memory>>>);

impl Allocation {
    /// A sub-buffer of `object`, which is this allocation's. Hold it until its command is enqueued.
    pub fn part(&self, object: &Memory, span: Span) -> Result<Arc<Memory>> {
        let mut parts = lock(&self.parts.0);
        if let Some(part) = parts.get(&span) {
            return Ok(part.clone());
        }
        let part = Arc::new(object.part(span.start, span.end - span.start)?);
        parts.insert(span, part.clone());
        if parts.len() > LIMIT {
            drop(parts);
            self.retire_parts();
        }
        Ok(part)
    }

    /// Retires those that nobody is about to use.
    pub(super) fn retire_parts(&self) {
        let unused: Vec<_> =
            lock(&self.parts.0).extract_if(|_, part| Arc::strong_count(part) == 1).collect();
        if !unused.is_empty() {
            self.context.schedule().retire(Box::new(unused));
        }
    }
}
