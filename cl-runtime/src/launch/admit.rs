//! The first step of enqueueing: refuses an argument that the queue's device cannot be given.

use cl_syntax::Passing;

use super::argument::{Argument, Payload};
use super::window;
use crate::error::fail;
use crate::kernel::{KernelObject, LoneImage};
use crate::memory::Usage;
use crate::{Queue, Result};

/// Checks each argument, and says whether some pointer [may need a window](window::may_be_needed).
///
/// `runs` says whether the grid has any work-items.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn all(
    kernel: &KernelObject,
    arguments: &[Argument],
    queue: &Queue,
    runs: bool,
) -> Result<bool> {
    let (mut local_memory, mut needs_windows) = (kernel.limits.local_memory as u128, false);
    for (Argument(payload), parameter) in
        arguments.iter().zip(&kernel.parameters[..arguments.len()])
    {
        let outcome = match payload {
            Payload::Memory(region, access) => {
                needs_windows |= window::may_be_needed(parameter, *region, queue);
                region.admit(queue, Usage::of_kernel(*access))
            }
            Payload::Image(pixels, access) => pixels
                .admit_to_kernel(queue, *access, runs)
                .and_then(|()| match parameter.passing {
                    Passing::ReadWrite => pixels.check_read_write(queue),
                    _ => Ok(()),
                }),
            Payload::Local(len) => {
                let layout = parameter.layout;
                let bytes = (*len).max(1) as u128 * layout.size as u128;
                local_memory = local_memory.next_multiple_of(layout.align as u128) + bytes;
                check_local(queue, *len, bytes, local_memory)
            }
            _ => Ok(()),
        };
        outcome.map_err(|error| parameter.blame(error))?;
    }
    if runs && matches!(kernel.lone_image, LoneImage::Refused) {
        check_image_is_accompanied(arguments)?;
    }
    Ok(needs_windows)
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
