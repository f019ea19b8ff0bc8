//! A run of an allocation's bytes, and the commands that move them.

use std::iter;
use std::sync::Arc;

use super::allocation::Allocation;
use super::options::{Memory, Usage};
use super::staging;
use crate::driver::{self, Command, Place};
use crate::error::fail;
use crate::ordering::{Access, Span, Touch};
use crate::profile::{CommandKind, Label};
use crate::{Event, Queue, Result};

/// The largest pattern that OpenCL fills with.
const MAX_PATTERN: usize = 128;
/// How many bytes of any other pattern are uploaded, before the device multiplies them.
const SEED_BYTES: usize = 64 << 10;

/// It does not know whether it may be written.
#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a> {
    pub allocation: &'a Allocation,
    pub offset: usize,
    pub size: usize,
    /// As in a [`Region`](super::Region).
    pub is_strided: bool,
}

/// Memory of the host's, and the direction of a transfer.
#[derive(Clone, Copy)]
pub(super) enum Host {
    From(*const u8),
    To(*mut u8),
}

impl Host {
    pub fn usage(self) -> Usage {
        if let Self::From(_) = self { Usage::HostWrite } else { Usage::HostRead }
    }

    #[track_caller]
    pub fn label(self, size: usize) -> Label<'static> {
        Label::new(
            if let Self::From(_) = self { CommandKind::Write } else { CommandKind::Read },
            size,
        )
    }

    /// # Safety
    ///
    /// The host's memory is valid for `size` bytes until the command has ended.
    pub unsafe fn transfer(self, command: Command, place: Place, size: usize) -> Result<()> {
        // SAFETY: the caller says so.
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
    bytes: Bytes<'a>,
    part: Option<Arc<driver::Memory>>,
    span: Span,
}

impl<'a> Route<'a> {
    pub fn place(&self) -> Place<'_> {
        match &self.part {
            Some(part) => Place::Object(part, self.bytes.offset - self.span.start),
            None => self.bytes.allocation.place().plus(self.bytes.offset),
        }
    }

    pub fn touch(&self, access: Access) -> Touch<'a> {
        self.bytes.allocation.history.touch(access).within(self.span)
    }
}

impl<'a> Bytes<'a> {
    pub(super) fn all_of(allocation: &'a Allocation, size: usize) -> Self {
        Self { allocation, offset: 0, size, is_strided: false }
    }

    fn direct(self) -> Route<'a> {
        Route { bytes: self, part: None, span: Span::WHOLE }
    }

    /// The route that leaves most of the allocation to other commands. The bytes are not empty.
    pub(super) fn route(self, queue: &Queue) -> Result<Route<'a>> {
        let end = self.offset + self.size;
        if self.size == self.allocation.size || !queue.context().schedule().is_concurrent() {
            return Ok(self.direct());
        }
        let Some(object) =
            self.allocation.object().filter(|_| !queue.device().quirks().avoids_sub_buffers)
        else {
            return Ok(Route { span: Span { start: self.offset, end }, ..self.direct() });
        };
        let start = self.offset - self.offset % queue.device().limits().slice_alignment;
        let span = Span { start, end };
        Ok(Route { bytes: self, part: Some(self.allocation.part(object, span)?), span })
    }

    #[inline]
    pub(super) fn check(self, queue: &Queue, usage: Usage) -> Result<()> {
        if self.is_strided {
            fail!(
                InvalidInput,
                "the array is not contiguous in C order; pass a copy from `to_order(Order::C)`, or `t()` of one in Fortran order, or declare the parameter as an array"
            );
        }
        self.allocation.admit(queue, usage)
    }

    /// Checks that a command may use them, and gives its route unless there are none.
    fn admit(self, queue: &Queue, usage: Usage) -> Result<Option<Route<'a>>> {
        self.check(queue, usage)?;
        (self.size > 0).then(|| self.route(queue)).transpose()
    }

    /// Reads or writes them, and waits until the host's memory is free.
    ///
    /// # Safety
    ///
    /// The host's memory is valid for as many bytes.
    #[track_caller]
    pub(super) unsafe fn transfer(self, queue: &Queue, host: Host) -> Result<()> {
        let Some(route) = self.admit(queue, host.usage())? else { return Ok(()) };
        if let Some(mut pool) = staging::pool_for(queue, self, host) {
            // SAFETY: the caller's promise is the same.
            return unsafe { pool.transfer(queue, &route, host, self.size) };
        }
        let touch = route.touch(host.usage().access());
        queue.timeline().block_on(host.label(self.size), touch, |command| {
            // SAFETY: the caller vouches for the memory, and the command ends before this returns.
            unsafe { host.transfer(command, route.place(), self.size) }
        })
    }

    /// Starts to read or write them. There is no event if there are no bytes.
    ///
    /// # Safety
    ///
    /// The host's memory is valid for as many bytes, and left alone, until the event has happened.
    #[track_caller]
    pub(super) unsafe fn start_transfer(self, queue: &Queue, host: Host) -> Result<Option<Event>> {
        let Some(route) = self.admit(queue, host.usage())? else { return Ok(None) };
        let touched = iter::once(route.touch(host.usage().access()));
        // SAFETY: the caller's promise is the same.
        let enqueue =
            |command: Command| unsafe { host.transfer(command, route.place(), self.size) };
        let ((), ticket) = queue.timeline().start(host.label(self.size), touched, enqueue)?;
        Ok(Some(Event::new(queue, ticket)))
    }

    #[track_caller]
    pub(super) fn zero(self, queue: &Queue) -> Result<()> {
        if queue.device().quirks().loses_track_of_fills && self.size > 0 {
            // After a fill, it takes all but one pattern for uninitialized.
            let (route, zeros) = (self.direct(), vec![0u8; self.size]);
            let (label, touch) =
                (Label::new(CommandKind::Fill, self.size), route.touch(Access::Write));
            return queue.timeline().block_on(label, touch, |command| {
                // SAFETY: there are that many zeros, and the command ends before they are dropped.
                unsafe { command.write(route.place(), zeros.as_ptr(), self.size) }
            });
        }
        // Some drivers store one pattern at a time.
        self.repeat(queue, &[0u8; 16][..1 << (self.offset | self.size | 16).trailing_zeros()])
    }

    /// They are whole elements of `T`, at a multiple of its size.
    #[track_caller]
    pub(super) fn fill<T: Copy>(self, queue: &Queue, value: T) -> Result<()> {
        self.repeat(queue, &[value])
    }

    #[track_caller]
    fn repeat<T: Copy>(self, queue: &Queue, pattern: &[T]) -> Result<()> {
        let Some(route) = self.admit(queue, Usage::CopyTo)? else { return Ok(()) };
        let period = size_of_val(pattern);
        if period.is_power_of_two()
            && period <= MAX_PATTERN
            && ((self.offset + self.size) / period <= 1 << 30
                || !queue.device().quirks().overflows_in_long_fills)
        {
            let touched = iter::once(route.touch(Access::Write));
            let label = Label::new(CommandKind::Fill, self.size);
            return queue
                .timeline()
                .submit(label, touched, |command| command.fill(route.place(), self.size, pattern));
        }
        let seed = pattern.repeat((SEED_BYTES.min(self.size) / period).max(1));
        let mut filled = size_of_val(&*seed);
        Self { size: filled, ..self }.upload(queue, &seed)?;
        while filled < self.size {
            let (place, more) = (route.place(), filled.min(self.size - filled));
            let touched = iter::once(route.touch(Access::Write));
            let label = Label::new(CommandKind::Copy, more);
            queue.timeline().submit(label, touched, |command| {
                // SAFETY: both are in one allocation, and `more` is at most `filled`.
                unsafe { command.copy(place, place.plus(filled), more) }
            })?;
            filled += more;
        }
        Ok(())
    }

    /// Writes `data`, which has as many bytes, by way of a copy. So it need not wait.
    #[track_caller]
    pub(super) fn upload<T: Copy>(self, queue: &Queue, data: &[T]) -> Result<()> {
        let kind =
            if self.allocation.object().is_some() { Memory::Device } else { Memory::UsmHost };
        let copy = Allocation::with_copy_of(queue, kind.into(), 1, data)?;
        self.copy_from(queue, Bytes::all_of(&copy, self.size))
    }

    /// `source` has as many bytes.
    #[track_caller]
    pub(super) fn copy_from(self, queue: &Queue, source: Bytes) -> Result<()> {
        let routes = self.admit(queue, Usage::CopyTo)?.zip(source.admit(queue, Usage::CopyFrom)?);
        let (to, from) = match routes {
            None => return Ok(()),
            // Sub-buffers around two parts of one allocation could overlap.
            Some(_) if std::ptr::eq(self.allocation, source.allocation) => {
                (self.direct(), source.direct())
            }
            Some(routes) => routes,
        };
        let is_far = |one: Bytes, other: Bytes| {
            one.allocation.options.memory == Memory::UsmDevice
                && other.allocation.object().is_some()
        };
        if is_far(self, source) || is_far(source, self) {
            // No command takes both a buffer object and a device's USM.
            let between = Allocation::new::<u8>(queue, Memory::UsmHost.into(), self.size)?;
            Bytes::all_of(&between, self.size).copy_from(queue, source)?;
            return self.copy_from(queue, Bytes::all_of(&between, self.size));
        }
        let touched = [from.touch(Access::Read), to.touch(Access::Write)];
        queue.timeline().submit(
            Label::new(CommandKind::Copy, self.size),
            touched.into_iter(),
            // SAFETY: these bytes are borrowed mutably, and a device's USM has been dealt with.
            |command| unsafe { command.copy(from.place(), to.place(), self.size) },
        )
    }
}
