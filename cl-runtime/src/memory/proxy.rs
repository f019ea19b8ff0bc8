//! What a kernel is given in place of the whole allocation, for a slice of it.
//!
//! That is a sub-buffer. But NVIDIA's lose data or crash if two of one buffer overlap in part, even
//! one after the other, or if one is destroyed with its command. So there a buffer keeps those that
//! it gets first, and a copy stands in for a slice that crosses one.
//!
//! A copy also stands in for memory that the device does not have at its elements' alignment.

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
    /// The slice's bytes are at its end.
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
        let outcome = original.bytes(span).copy_from(queue, copy.tail(span));
        // The kernel runs all the same, so a refusal leaves the original stale.
        queue.timeline().report(outcome)
    }
}

impl Allocation {
    /// `object` is this allocation's, and its elements are aligned to `align`.
    pub fn proxy(&self, queue: &Queue, object: &Memory, span: Span, align: usize) -> Result<Proxy> {
        // Those of SVM can overlap, and a copy would have another address.
        if !queue.device().quirks().avoids_sub_buffers || matches!(self.raw, Raw::Svm(_)) {
            return self.part(object, span).map(Proxy::SubBuffer);
        }
        if !self.is_adopted
            && let Some(part) = self.disjoint_part(object, span)?
        {
            return Ok(Proxy::SubBuffer(part));
        }
        self.copy(queue, 0, span, align)
    }

    /// New memory, aligned to `align`, that has `lead` undefined bytes and then those of `span`.
    pub fn copy(&self, queue: &Queue, lead: usize, span: Span, align: usize) -> Result<Proxy> {
        let copy = Self::temporary::<u8>(queue, lead + span.end - span.start, align)?;
        copy.tail(span).copy_from(queue, self.bytes(span))?;
        Ok(Proxy::Copy(Arc::new(copy)))
    }

    /// Its last bytes, as many as `span` has.
    fn tail(&self, span: Span) -> Bytes<'_> {
        self.bytes(Span { start: self.size - (span.end - span.start), end: self.size })
    }

    fn bytes(&self, span: Span) -> Bytes<'_> {
        Bytes { offset: span.start, ..Bytes::all_of(self, span.end - span.start) }
    }
}
