//! What a kernel is given in place of the whole allocation, when its argument is a slice.
//!
//! That is usually a sub-buffer. But NVIDIA's driver loses data or crashes if two sub-buffers of
//! one buffer overlap in part, even when they are used one after the other, or if a sub-buffer is
//! destroyed with its command. So on NVIDIA a buffer keeps the sub-buffers that it gets first, and
//! a slice that overlaps one of those in part is copied for the launch.
//!
//! A copy also stands in for memory whose address on the device does not suit its elements'
//! alignment.

use std::sync::Arc;

use crate::driver::Memory;
use crate::memory::allocation::{Allocation, Backing, Bytes};
use crate::ordering::{Access, Span, Touch};
use crate::{Queue, Result};

/// A kernel does not retain its arguments, so hold the stand-in until the launch is enqueued.
#[derive(Clone)]
pub(crate) enum StandIn {
    SubBuffer(Arc<Memory>),
    /// A temporary allocation that ends with the slice's bytes.
    Copy(Arc<Allocation>),
}

impl StandIn {
    /// The buffer object to set as the kernel's argument.
    pub fn object(&self) -> Option<&Memory> {
        match self {
            Self::SubBuffer(sub_buffer) => Some(sub_buffer),
            Self::Copy(copy) => copy.object(),
        }
    }

    /// What the launch does to a copy. It is `None` for a sub-buffer, where it touches the
    /// original.
    pub fn touch(&self) -> Option<Touch<'_>> {
        if let Self::Copy(copy) = self { Some(copy.history.touch(Access::Write)) } else { None }
    }

    /// Copies what a launch has written to a copy back into `span` of the original.
    pub fn write_back(&self, queue: &Queue, original: &Allocation, span: Span) -> Result<()> {
        let Self::Copy(copy) = self else { return Ok(()) };
        let slice = original.bytes(span.start, span.end);
        // The kernel is enqueued already, so a refusal leaves the original stale and must be
        // recorded.
        queue.timeline().report(slice.copy_from(queue, copy.tail(slice.size)))
    }
}

impl Allocation {
    /// The stand-in for `span`, whose elements are aligned to `align`. `object` is this
    /// allocation's.
    pub fn stand_in(
        &self,
        queue: &Queue,
        object: &Memory,
        span: Span,
        align: usize,
    ) -> Result<StandIn> {
        // Sub-buffers of SVM may overlap on any driver, and a copy of SVM would have another
        // address.
        if !queue.device().quirks().avoids_sub_buffers || matches!(self.backing, Backing::Svm(_)) {
            return self.sub_buffer(object, span).map(StandIn::SubBuffer);
        }
        if !self.is_adopted
            && let Some(sub_buffer) = self.sub_buffers.get_disjoint(object, span)?
        {
            return Ok(StandIn::SubBuffer(sub_buffer));
        }
        self.copy(queue, 0, span, align)
    }

    /// New memory, aligned to `align`, that has `lead` undefined bytes and then the bytes of
    /// `span`.
    pub fn copy(&self, queue: &Queue, lead: usize, span: Span, align: usize) -> Result<StandIn> {
        let slice = self.bytes(span.start, span.end);
        let copy = Self::aligned::<u8>(
            queue,
            crate::Memory::Device.into(),
            lead + slice.size,
            align,
            &[],
        )?;
        copy.tail(slice.size).copy_from(queue, slice)?;
        Ok(StandIn::Copy(Arc::new(copy)))
    }

    /// The last `size` bytes.
    fn tail(&self, size: usize) -> Bytes<'_> {
        self.bytes(self.size - size, self.size)
    }
}
