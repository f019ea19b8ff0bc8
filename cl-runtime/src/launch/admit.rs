//! The first step of enqueueing: refuses an argument that the queue's device cannot be given.

use cl_syntax::Passing;

use super::argument::{Argument, Payload};
use crate::error::fail;
use crate::kernel::{KernelObject, LoneImage};
use crate::memory::Usage;
use crate::{Queue, Result};

/// Checks each argument. `runs` says whether the grid has any work-items.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn all(
    kernel: &KernelObject,
    arguments: &[Argument],
    queue: &Queue,
    runs: bool,
) -> Result<()> {
    let mut local_memory = kernel.limits.local_memory as u128;
    for (index, Argument(payload)) in arguments.iter().enumerate() {
        let parameter = || &kernel.parameters[index];
        let outcome = match payload {
            Payload::Memory(region, access) => region.admit(queue, Usage::of_kernel(*access)),
            Payload::Image(pixels, access) => pixels
                .admit_to_kernel(queue, *access, runs)
                .and_then(|()| match parameter().passing {
                    Passing::ReadWrite => pixels.check_read_write(queue),
                    _ => Ok(()),
                }),
            Payload::Local(len) => {
                let layout = parameter().layout;
                let bytes = (*len).max(1) as u128 * layout.size as u128;
                local_memory = local_memory.next_multiple_of(layout.align as u128) + bytes;
                check_local(queue, *len, bytes, local_memory)
            }
            _ => Ok(()),
        };
        outcome.map_err(|error| parameter().blame(error))?;
    }
    match kernel.lone_image {
        LoneImage::Refused if runs => check_image_is_accompanied(arguments),
        _ => Ok(()),
    }
}

/// Refuses more local memory than the device has, since PoCL would abort or run on without it.
fn check_local(queue: &Queue, len: usize, bytes: u128, total: u128) -> Result<()> {
    let (device, limit) = (queue.device(), queue.device().limits().local_memory);
    if total > limit as u128 {
        fail!(
            OutOfMemory,
            "{len} elements take {bytes} bytes of local memory, which brings the kernel to {total}, \
             and {device} has {limit}; use fewer, with smaller work-groups if need be"
        );
    }
    Ok(())
}

#[cold]
fn check_image_is_accompanied(arguments: &[Argument]) -> Result<()> {
    let mut memory = arguments.iter().filter_map(Argument::memory);
    if !memory.any(|(region, _)| region.allocation.object().is_some()) {
        fail!(
            Unsupported,
            "the `image1d_buffer_t` is its only buffer or image, on which PoCL before version 7 crashes, \
             and this kernel cannot be rebuilt to avoid that; pass the buffer itself, or a second one"
        );
    }
    Ok(())
}
