//! Gives a kernel's pointer parameter a buffer, or a slice of one.

use super::bound::{Bound, Qualifier};
use crate::driver::Place;
use crate::error::fail;
use crate::memory::{Bytes, Region, StandIn, slice_step};
use crate::ordering::{Span, Touch};
use crate::{Layout, Queue, Result};

/// An argument that is given only a part of its allocation, for as long as its launch is enqueued.
pub(super) struct Part {
    pub index: usize,
    /// The address of the allocation.
    of: usize,
    /// The byte of the allocation that the kernel's pointer stands for.
    start: usize,
    pub span: Span,
    /// The kernel does not retain it.
    pub proxy: Option<StandIn>,
}

/// # Safety
///
/// The parameter is a `global` or `constant` pointer, to elements of `layout`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn set(
    bound: &mut Bound,
    index: usize,
    layout: &Layout,
    region: Region,
    queue: &Queue,
) -> Result<()> {
    let bytes = region.bytes_of(layout.size);
    match region.allocation.place() {
        Place::Object(object, _)
            if bytes.size == bytes.allocation.size
                && bound.qualifiers[index] != Qualifier::Constant
                && !bytes.allocation.is_misplaced(queue.device(), layout.align) =>
        {
            // SAFETY: the caller vouches for the parameter, and borrows the allocation.
            unsafe { bound.kernel.set_memory(index as u32, Some(object)) }
        }
        // SAFETY: the caller's promise is the same.
        _ => unsafe { set_any(bound, index, layout, bytes, queue) },
    }
}

/// # Safety
///
/// As for [`set`].
unsafe fn set_any(
    bound: &mut Bound,
    index: usize,
    &Layout { size: each, align, .. }: &Layout,
    bytes: Bytes,
    queue: &Queue,
) -> Result<()> {
    let (allocation, device) = (bytes.allocation, queue.device());
    let with_offset = bound.with_offset.contains(&index);
    let start = if with_offset || bytes.size == 0 { 0 } else { bytes.offset };
    let end = if bytes.size == 0 { each.min(allocation.size) } else { bytes.offset + bytes.size };
    let (alignment, limit) = (device.limits().slice_alignment, device.limits().max_constant_buffer);
    if !start.is_multiple_of(alignment) {
        let (first, step) = (start / each, slice_step(device, each));
        fail!(
            InvalidInput,
            "the slice starts at element {first}, and {device} takes one only at a multiple of {step} \
             elements ({alignment} bytes); start it there, or declare the parameter with `#[cl(offset)]`"
        );
    }
    let (is_constant, size) = (bound.qualifiers[index] == Qualifier::Constant, end - start);
    if is_constant && size > limit {
        fail!(
            OutOfMemory,
            "it has {size} bytes, and {device} allows {limit} behind a `constant` pointer; make it `global const`"
        );
    }

    // Through a sub-buffer, it leaves the rest to other commands and to other arguments.
    let is_shared = allocation.history.is_split() || queue.context().schedule().is_concurrent();
    let is_part = start > 0
        || is_constant && allocation.size > limit
        || is_shared && !with_offset && size < allocation.size;
    let object = allocation
        .object()
        .filter(|_| is_part && (start > 0 || !device.quirks().avoids_sub_buffers));
    let is_misplaced = bytes.size > 0 && allocation.is_misplaced(device, align);
    let span = Span { start: if is_misplaced { bytes.offset } else { start }, end };
    let of = std::ptr::from_ref(allocation).addr();
    // Two aliases of one slice must not get a copy each.
    let is_alias = |part: &&Part| (part.of, part.span, part.start) == (of, span, start);
    let proxy = match bound.parts.iter().find(is_alias) {
        Some(alias) => alias.proxy.clone(),
        None if is_misplaced => Some(allocation.copy(queue, span.start - start, span, align)?),
        None => object.map(|object| allocation.stand_in(queue, object, span, align)).transpose()?,
    };
    // SAFETY: the caller vouches for the parameter. The allocation is borrowed, and a proxy is
    // kept until the launch is enqueued.
    unsafe {
        match (&proxy, allocation.place()) {
            (Some(proxy), _) => bound.kernel.set_memory(index as u32, proxy.object()),
            (_, Place::Object(whole, _)) => bound.kernel.set_memory(index as u32, Some(whole)),
            (_, Place::Usm(usm, _)) => bound.kernel.set_usm(index as u32, usm, start),
        }
    }?;
    bound.parts.extend((is_part || is_misplaced).then_some(Part { index, of, start, span, proxy }));
    Ok(())
}

/// The bytes of its allocation that an argument can reach.
#[inline]
pub(super) fn span(parts: &[Part], index: usize) -> Span {
    parts.iter().find(|part| part.index == index).map_or(Span::WHOLE, |part| part.span)
}

/// What a launch does through an argument that would do `whole` to all of its allocation.
#[inline]
pub(super) fn touch<'a>(parts: &'a [Part], index: usize, whole: Touch<'a>) -> Touch<'a> {
    let Some(part) = parts.iter().find(|part| part.index == index) else { return whole };
    part.proxy.as_ref().and_then(StandIn::touch).unwrap_or(whole.within(part.span))
}
