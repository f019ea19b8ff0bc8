//! What a kernel is given in place of the whole allocation, for a slice of it.
//!
//! That is a sub-buffer. But NVIDIA's lose data or crash if two of one buffer overlap in part, even
//! one after the other, or if one is destroyed with its command. So there a buffer keeps those that
//! it gets first, and a copy stands in for a slice that crosses one.

use std::sync::Arc;

use super::Bytes;
use super::allocation::{Allocation, Raw};
use crate::driver::Memory;
use crate::ordering::{Access, Span, Touch};
use crate::{Queue, Result};

/// Hold it until the launch is enqueued.
#[derive(Clone)]
pub(crate) enum Proxy {
    SubBuffer(Arc<Memory>),
    Copy(Arc<Allocation>),
}

impl Proxy {
    pub fn object(&self) -> Option<&Memory> {
        match self {
            Self::SubBuffer(part) => Some(part),
            Self::Copy(copy) => copy.object(),
        }
    }

    /// What the launch touches, if that is not the original.
    pub fn touch(&self) -> Option<Touch<'_>> {
        if let Self::Copy(copy) = self { Some(copy.history.touch(Access::Write)) } else { None }
    }

    /// Brings what a launch has written to it into `span` of the original.
    pub fn write_back(&self, queue: &Queue, original: &Allocation, span: Span) -> Result<()> {
        let Self::Copy(copy) = self else { return Ok(()) };
        let outcome = original.bytes(span).copy_from(queue, Bytes::all_of(copy, copy.size));
        // The kernel runs all the same, so a refusal leaves the original stale.
        queue.timeline().report(outcome)
    }
}

impl Allocation {
    /// `object` is this allocation's.
    pub fn proxy(&self, queue: &Queue, object: &Memory, span: Span) -> Result<Proxy> {
        // Those of SVM can overlap, and a copy would have another address.
        if !queue.device().avoids_sub_buffers() || matches!(self.raw, Raw::Svm(_)) {
            return self.part(object, span).map(Proxy::SubBuffer);
        }
        if !self.is_adopted
            && let Some(part) = self.disjoint_part(object, span)?
        {
            return Ok(Proxy::SubBuffer(part));
        }
        let copy = Self::temporary::<u8>(queue, span.end - span.start)?;
        Bytes::all_of(&copy, copy.size).copy_from(queue, self.bytes(span))?;
        Ok(Proxy::Copy(Arc::new(copy)))
    }

    fn bytes(&self, span: Span) -> Bytes<'_> {
        Bytes { offset: span.start, ..Bytes::all_of(self, span.end - span.start) }
    }
}
