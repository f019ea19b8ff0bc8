//! Enqueues one launch of a kernel object, declared or not.
//!
//! Each step only reads what the steps before it have made:
//!
//! 1. [`admit`] refuses arguments that the device cannot be given.
//! 2. [`Windows::open`] makes the sub-buffers or copies for slices.
//! 3. [`set_arguments`] hands the arguments to the driver.
//! 4. [`submit`] orders the launch after earlier commands on its memory, and enqueues it.
//! 5. [`Windows::write_back`] copies back what the kernel has written to a copy.

use super::admit;
use super::argument::{Argument, Payload};
use super::grid::Grid;
use super::window::{Window, Windows};
use crate::driver::{Command, Place};
use crate::kernel::KernelObject;
use crate::ordering::Turn;
use crate::profile::Label;
use crate::{Queue, Result};

/// Checks and sets the arguments, and enqueues a launch unless the grid is empty.
///
/// # Safety
///
/// There is one argument for each of the kernel's parameters, of that parameter's kind and type.
/// The grid has passed its checks, and on it the kernel has no undefined behaviour with these arguments.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn enqueue(
    kernel: &mut KernelObject,
    label: Label,
    queue: &Queue,
    grid: &Grid,
    arguments: &[Argument],
) -> Result<()> {
    admit::all(kernel, arguments, queue, !grid.is_empty())?;
    let windows = Windows::open(&kernel.parameters, arguments, queue)?;
    // SAFETY: the caller vouches that the arguments fit the parameters. The arguments and the
    // windows both outlive the call to `submit`.
    unsafe { set_arguments(kernel, arguments, &windows, queue) }?;
    if grid.is_empty() {
        return Ok(());
    }
    // SAFETY: all arguments have just been set, and the caller vouches for the kernel on this grid.
    unsafe { submit(kernel, label, queue, grid, arguments, &windows) }?;
    windows.write_back(arguments, queue)
}

/// # Safety
///
/// Each argument has the kind and the type of its parameter. The arguments and the windows live
/// until the launch is enqueued.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn set_arguments(
    KernelObject { raw, parameters, .. }: &mut KernelObject,
    arguments: &[Argument],
    windows: &Windows,
    queue: &Queue,
) -> Result<()> {
    for (index, Argument(payload)) in arguments.iter().enumerate() {
        let (parameter, slot) = (&parameters[index], index as u32);
        let size = parameter.layout.size;
        // SAFETY: each payload goes to the setter for its kind, which is the parameter's kind. A
        // value has the parameter's type, and so `size` bytes. Memory is borrowed or held by a
        // window until the launch is enqueued, and a sampler lives as long as its context.
        let outcome = unsafe {
            match payload {
                Payload::Value(value, _) => raw.set_value(slot, *value, size),
                Payload::Number(_, bytes) => raw.set_value(slot, bytes.as_ptr(), size),
                Payload::Null => raw.set_memory(slot, None),
                Payload::Memory(region, _) => {
                    match (windows.of(index), region.allocation.place()) {
                        (Some(Window { stand_in: Some(stand_in), .. }), _) => {
                            raw.set_memory(slot, stand_in.object())
                        }
                        (_, Place::Object(whole, _)) => raw.set_memory(slot, Some(whole)),
                        (window, Place::Usm(usm, _)) => {
                            raw.set_usm(slot, usm, window.map_or(0, |window| window.start))
                        }
                    }
                }
                Payload::Image(pixels, _) => raw.set_memory(slot, Some(pixels.raw)),
                Payload::Sampler(sampler) => {
                    sampler.object(queue.context()).and_then(|object| raw.set_sampler(slot, object))
                }
                // OpenCL refuses a size of 0. `admit` has seen to it that the product fits.
                Payload::Local(len) => raw.set_local(slot, (*len).max(1) * size),
                Payload::Text(_) => unreachable!("a macro is no argument of the kernel"),
            }
        };
        outcome.map_err(|error| parameter.blame(error))?;
    }
    Ok(())
}

/// # Safety
///
/// The arguments have been set. With them the kernel has no undefined behaviour on this grid, and
/// in work-groups of any size if the grid names none.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn submit(
    kernel: &KernelObject,
    label: Label,
    queue: &Queue,
    grid: &Grid,
    arguments: &[Argument],
    windows: &Windows,
) -> Result<()> {
    let (quirks, limits) = (queue.device().quirks(), &kernel.limits);
    let smaller_groups;
    let grid = if quirks.runs_groups_on_threads {
        smaller_groups = grid.for_threads(limits)?;
        &smaller_groups
    } else {
        grid
    };
    let touched = arguments.iter().enumerate();
    let touched =
        touched.filter_map(|(index, argument)| Some(windows.touch(index, argument.touch()?)));
    let launch = |command: Command| {
        // SAFETY: the caller vouches for the arguments and the grid. `for_threads` chooses
        // work-groups only where the grid has left them open.
        unsafe { grid.launch(command, &kernel.raw) }.map_err(|error| grid.blame(error, limits))
    };
    if quirks.compiles_at_launch {
        let turn = kernel.rota.as_ref().map(|rota| Turn { rota, shape: grid.shape() });
        queue.timeline().submit_compiling(label, touched, turn, launch)
    } else {
        queue.timeline().submit(label, touched, launch)
    }
}
