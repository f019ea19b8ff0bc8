//! The two ends of a command: the host's memory, and the route to an allocation's bytes.

use std::sync::Arc;

use crate::driver::{self, Command, Place};
use crate::memory::allocation::{Bytes, Usage};
use crate::ordering::{Access, Span, Touch};
use crate::profile::{CommandKind, Label};
use crate::{Queue, Result};

/// The host's end of a transfer: the memory that a write copies from, or that a read copies to.
#[derive(Clone, Copy)]
pub(super) enum HostPtr {
    From(*const u8),
    To(*mut u8),
}

impl HostPtr {
    pub fn usage(self) -> Usage {
        if let Self::From(_) = self { Usage::HostWrite } else { Usage::HostRead }
    }

    #[track_caller]
    pub fn label(self, size: usize) -> Label<'static> {
        let kind = if let Self::From(_) = self { CommandKind::Write } else { CommandKind::Read };
        Label::new(kind, size)
    }

    /// Makes `command` a write or a read of the `size` bytes at `place`.
    ///
    /// # Safety
    ///
    /// The pointer is valid for `size` bytes until the command has ended.
    pub unsafe fn transfer(self, command: Command, place: Place, size: usize) -> Result<()> {
        // SAFETY: the caller keeps the `size` bytes at the pointer valid until the command has
        // ended.
        unsafe {
            match self {
                Self::From(from) => command.write(place, from, size),
                Self::To(to) => command.read(place, to, size),
            }
        }
    }
}

/// How a command reaches some bytes: through the allocation, or through a sub-buffer around them.
pub(super) struct Route<'a> {
    pub bytes: Bytes<'a>,
    sub_buffer: Option<Arc<driver::Memory>>,
    /// The bytes of the allocation that the command counts as using.
    span: Span,
}

impl<'a> Route<'a> {
    /// The route through the whole allocation.
    pub fn direct(bytes: Bytes<'a>) -> Self {
        Self { bytes, sub_buffer: None, span: Span::WHOLE }
    }

    /// Checks that a command may use `bytes`, and returns the route that leaves as much of the
    /// allocation as it can to other commands. There is no route if `bytes` is empty.
    pub fn admit(bytes: Bytes<'a>, queue: &Queue, usage: Usage) -> Result<Option<Self>> {
        bytes.admit(queue, usage)?;
        let (Bytes { allocation, offset, size, .. }, device) = (bytes, queue.device());
        if size == 0 || size == allocation.size || !queue.context().schedule().is_concurrent() {
            return Ok((size > 0).then(|| Self::direct(bytes)));
        }
        let (mut span, mut sub_buffer) = (Span { start: offset, end: offset + size }, None);
        if let Some(object) = allocation.object().filter(|_| !device.quirks().avoids_sub_buffers) {
            span.start -= offset % device.limits().slice_alignment;
            sub_buffer = Some(allocation.sub_buffer(object, span)?);
        }
        Ok(Some(Self { bytes, sub_buffer, span }))
    }

    /// The first of the bytes, as a command takes it.
    pub fn place(&self) -> Place<'_> {
        match &self.sub_buffer {
            Some(sub_buffer) => Place::Object(sub_buffer, self.bytes.offset - self.span.start),
            None => self.bytes.allocation.place().plus(self.bytes.offset),
        }
    }

    pub fn touch(&self, access: Access) -> Touch<'a> {
        self.bytes.allocation.history.touch(access).within(self.span)
    }
}
