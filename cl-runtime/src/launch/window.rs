//! The second step of enqueueing: works out what a pointer gets if that is not its whole allocation.
//!
//! OpenCL passes a kernel whole memory objects. So a slice needs a sub-buffer, or a copy on a driver
//! whose sub-buffers cannot be trusted. That copy is enqueued before the launch, and the copy back
//! after it.

use std::cell::Cell;

use cl_syntax::Passing;

use super::argument::Argument;
use crate::error::fail;
use crate::kernel::Parameter;
use crate::memory::{Bytes, Region, StandIn, slice_step};
use crate::ordering::{Access, Span, Touch};
use crate::{Layout, Queue, Result};

/// The part of an allocation that one pointer of a launch can reach.
pub(super) struct Window {
    /// The index of the argument.
    index: usize,
    /// The address of the `Allocation`, which tells it from others.
    allocation: usize,
    /// The byte of the allocation that the kernel's pointer stands for.
    pub start: usize,
    /// The bytes of the object that the kernel gets.
    span: Span,
    /// The bytes that other commands must leave alone.
    touched: Span,
    /// The sub-buffer or the copy that the kernel gets, if it does not get the allocation itself.
    pub stand_in: Option<StandIn>,
}

/// The windows of one launch. A pointer that has none gets its whole allocation.
///
/// A kernel object does not retain its arguments, so these must live until the launch is enqueued.
pub(super) struct Windows(Vec<Window>);

thread_local! {
    /// The empty list of this thread's last launch that had windows, so that a launch allocates nothing.
    static UNUSED_LIST: Cell<Vec<Window>> = const { Cell::new(Vec::new()) };
}

/// False for the usual argument: a whole, aligned buffer behind a `global` pointer.
#[inline]
pub(super) fn may_be_needed(parameter: &Parameter, region: Region, queue: &Queue) -> bool {
    let (&Layout { size, align, .. }, allocation) = (parameter.layout, region.allocation);
    region.len * size != allocation.size
        || parameter.passing == Passing::Constant
        || allocation.is_misplaced(queue.device(), align)
}

impl Windows {
    pub fn open(parameters: &[Parameter], arguments: &[Argument], queue: &Queue) -> Result<Self> {
        let mut windows = Self(UNUSED_LIST.try_with(Cell::take).unwrap_or_default());
        for (index, (argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
            if let Some((region, _)) = argument.memory()
                && may_be_needed(parameter, region, queue)
            {
                let bytes = region.bytes_of(parameter.layout.size);
                windows
                    .add(index, parameter, bytes, queue)
                    .map_err(|error| parameter.blame(error))?;
            }
        }
        if !windows.0.is_empty() {
            windows.check_overlaps(parameters, arguments)?;
        }
        Ok(windows)
    }

    /// The window of the argument at `index`.
    #[inline]
    pub fn of(&self, index: usize) -> Option<&Window> {
        self.0.iter().find(|window| window.index == index)
    }

    /// What a launch does through the argument at `index`, which would do `whole` without a window.
    #[inline]
    pub fn touch<'a>(&'a self, index: usize, whole: Touch<'a>) -> Touch<'a> {
        let Some(window) = self.of(index) else { return whole };
        window.stand_in.as_ref().and_then(StandIn::touch).unwrap_or(whole.within(window.touched))
    }

    /// After the launch, enqueues a copy back to the allocation for each copy that the kernel may write.
    pub fn write_back(&self, arguments: &[Argument], queue: &Queue) -> Result<()> {
        for Window { index, span, stand_in, .. } in &self.0 {
            if let (Some(stand_in), Some((region, Access::Write))) =
                (stand_in, arguments[*index].memory())
            {
                stand_in.write_back(queue, region.allocation, *span)?;
            }
        }
        Ok(())
    }

    /// Adds a window for the pointer at `index`, unless its whole allocation will do after all.
    fn add(
        &mut self,
        index: usize,
        parameter: &Parameter,
        bytes: Bytes,
        queue: &Queue,
    ) -> Result<()> {
        let (allocation, device) = (bytes.allocation, queue.device());
        let (&Layout { size: each, align, .. }, has_offset) =
            (parameter.layout, parameter.has_offset || parameter.is_guarded);
        let end =
            if bytes.size == 0 { each.min(allocation.size) } else { bytes.offset + bytes.size };
        let (alignment, limit) =
            (device.limits().slice_alignment, device.limits().max_constant_buffer);
        let is_constant = parameter.passing == Passing::Constant;
        // A checked kernel's repeated launch relies on `start` following from the slice's bounds alone.
        let start = match parameter {
            // An empty slice gets the first element, since OpenCL has no empty sub-buffers.
            _ if parameter.has_offset || bytes.size == 0 => 0,
            Parameter { is_guarded: false, .. } => bytes.offset,
            _ if is_constant && end > limit => bytes.offset - bytes.offset % alignment.max(align),
            _ => 0,
        };
        if !start.is_multiple_of(alignment) {
            let (first, step) = (start / each, slice_step(device, each));
            fail!(
                InvalidInput,
                "the slice starts at element {first}, and {device} takes one only at a multiple of {step} \
             elements ({alignment} bytes); start it there, or declare the parameter with `#[cl(offset)]`"
            );
        }
        let size = end - start;
        if is_constant && size > limit {
            fail!(
                OutOfMemory,
                "it has {size} bytes, and {device} allows {limit} behind a `constant` pointer; make it `global const`"
            );
        }

        // A slice at the start of its buffer could do with the buffer itself. But if other commands or
        // arguments can use the rest at the same time, a window keeps the kernel out of their way.
        let is_shared = allocation.history.is_split() || queue.context().schedule().is_concurrent();
        let is_part = start > 0
            || is_constant && allocation.size > limit
            || is_shared && !has_offset && size < allocation.size;
        let is_misplaced = bytes.size > 0 && allocation.is_misplaced(device, align);
        let address = std::ptr::from_ref(allocation).addr();
        if !is_part && !is_misplaced {
            // A checked kernel gets the whole buffer and stays in its slice. Some drivers let other commands use the rest meanwhile.
            if is_shared
                && parameter.is_guarded
                && !parameter.has_offset
                && bytes.size > 0
                && device.quirks().avoids_sub_buffers
            {
                let touched = Span { start: bytes.offset, end };
                self.0.push(Window {
                    index,
                    allocation: address,
                    start,
                    span: Span::WHOLE,
                    touched,
                    stand_in: None,
                });
            }
            return Ok(());
        }
        let span = Span { start: if is_misplaced { bytes.offset } else { start }, end };
        // Two arguments that are the same slice must not get a copy each.
        let is_same =
            |other: &&Window| (other.allocation, other.span, other.start) == (address, span, start);
        let stand_in = match (self.0.iter().find(is_same), allocation.object()) {
            (Some(same), _) => same.stand_in.clone(),
            _ if is_misplaced => Some(allocation.copy(queue, span.start - start, span, align)?),
            (_, Some(object)) if start > 0 || !device.quirks().avoids_sub_buffers => {
                Some(allocation.stand_in(queue, object, span, align)?)
            }
            _ => None,
        };
        self.0.push(Window { index, allocation: address, start, span, touched: span, stand_in });
        Ok(())
    }

    /// Refuses a buffer beside a sub-buffer of it, unless both are only read. OpenCL leaves that undefined.
    fn check_overlaps(&self, parameters: &[Parameter], arguments: &[Argument]) -> Result<()> {
        let objects = arguments.iter().enumerate().filter_map(|(index, argument)| {
            let (region, access) = argument.memory()?;
            let is_split = region.len > 0 && region.allocation.history.is_split();
            let span = self.of(index).map_or(Span::WHOLE, |window| window.span);
            Some((index, region.allocation.object().filter(|_| is_split)?, access, span))
        });
        for (a, object, _, span) in
            objects.clone().filter(|(.., access, _)| *access == Access::Write)
        {
            let clashes = |(_, other, _, theirs): &(_, &_, _, Span)| {
                std::ptr::eq(*other, object) && *theirs != span && theirs.overlaps(span)
            };
            if let Some((b, ..)) = objects.clone().find(clashes) {
                let [a, b] = [a, b].map(|index| &parameters[index].name);
                fail!(
                    InvalidInput,
                    "`{a}` and `{b}` are parts of one buffer, so both or neither must be `#[cl(offset)]`"
                );
            }
        }
        Ok(())
    }
}

impl Drop for Windows {
    fn drop(&mut self) {
        self.0.clear();
        // While the thread ends there is no later launch, and the list is freed.
        let _ = UNUSED_LIST.try_with(|unused| unused.set(std::mem::take(&mut self.0)));
    }
}
