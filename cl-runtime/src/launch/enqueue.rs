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
use crate::driver::{self, Command, Place};
use crate::kernel::KernelObject;
use crate::memory::Region;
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
    let needs_windows = admit::all(kernel, arguments, queue, !grid.is_empty())?;
    // SAFETY: the caller vouches for the arguments, the grid and the kernel. The arguments have been
    // admitted, and go without windows only if none may need one.
    unsafe {
        match needs_windows {
            true => with_windows(kernel, label, queue, grid, arguments),
            false => set_and_submit(kernel, label, queue, grid, arguments, None),
        }
    }
}

/// The steps after the first. It is not inlined, which keeps the code of a usual launch short.
///
/// # Safety
///
/// As for [`enqueue`], and the arguments have been admitted.
unsafe fn with_windows(
    kernel: &mut KernelObject,
    label: Label,
    queue: &Queue,
    grid: &Grid,
    arguments: &[Argument],
) -> Result<()> {
    let windows = Windows::open(&kernel.parameters, arguments, queue)?;
    // SAFETY: these are the arguments' windows, and the caller vouches for the rest.
    unsafe { set_and_submit(kernel, label, queue, grid, arguments, Some(&windows)) }?;
    if grid.is_empty() { Ok(()) } else { windows.write_back(arguments, queue) }
}

/// # Safety
///
/// As for [`with_windows`], and `windows` has each window that the arguments need.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn set_and_submit(
    kernel: &mut KernelObject,
    label: Label,
    queue: &Queue,
    grid: &Grid,
    arguments: &[Argument],
    windows: Option<&Windows>,
) -> Result<()> {
    // SAFETY: the caller vouches that the arguments fit the parameters. The arguments and the
    // windows are borrowed until `submit` has returned.
    unsafe { set_arguments(kernel, arguments, windows, queue) }?;
    if grid.is_empty() {
        return Ok(());
    }
    // SAFETY: all arguments have just been set, and the caller vouches for the kernel on this grid.
    unsafe { submit(kernel, label, queue, grid, arguments, windows) }
}

/// # Safety
///
/// Each argument has the kind and the type of its parameter. The arguments and the windows live
/// until the launch is enqueued.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn set_arguments(
    KernelObject { raw, parameters, .. }: &mut KernelObject,
    arguments: &[Argument],
    windows: Option<&Windows>,
    queue: &Queue,
) -> Result<()> {
    let pairs = arguments.iter().zip(&parameters[..arguments.len()]);
    for (index, (Argument(payload), parameter)) in pairs.enumerate() {
        let (slot, size) = (index as u32, parameter.layout.size);
        // SAFETY: each payload goes to the setter for its kind, which is the parameter's kind. A
        // value has the parameter's type, and so `size` bytes. Memory is borrowed or held by a
        // window until the launch is enqueued.
        let outcome = unsafe {
            match payload {
                Payload::Value(value, _) => raw.set_value(slot, *value, size),
                Payload::Memory(region, _) => {
                    set_pointer(raw, slot, region, windows.and_then(|windows| windows.of(index)))
                }
                _ => set_other(raw, slot, payload, size, queue),
            }
        };
        outcome.map_err(|error| parameter.blame(error))?;
    }
    Ok(())
}

/// # Safety
///
/// The parameter at `slot` is a `global` or `constant` pointer. The region's allocation and the
/// window live until the launch is enqueued.
#[inline]
unsafe fn set_pointer(
    raw: &mut driver::Kernel,
    slot: u32,
    region: &Region,
    window: Option<&Window>,
) -> Result<()> {
    // SAFETY: the caller vouches for the parameter, and keeps alive whichever memory is set.
    unsafe {
        match (window, region.allocation.place()) {
            (Some(Window { stand_in: Some(stand_in), .. }), _) => {
                raw.set_memory(slot, stand_in.object())
            }
            (_, Place::Object(whole, _)) => raw.set_memory(slot, Some(whole)),
            (_, Place::Usm(usm, _)) => {
                raw.set_usm(slot, usm, window.map_or(0, |window| window.start))
            }
        }
    }
}

/// Sets an argument of one of the less usual kinds. `size` is that of a number or of a local element.
///
/// # Safety
///
/// The payload has the kind and the type of the parameter at `slot`, and lives until the launch is enqueued.
unsafe fn set_other(
    raw: &mut driver::Kernel,
    slot: u32,
    payload: &Payload,
    size: usize,
    queue: &Queue,
) -> Result<()> {
    // SAFETY: each payload goes to the setter for its kind, which is the parameter's kind. A number
    // has been converted to the parameter's type, and a sampler lives as long as its context.
    unsafe {
        match payload {
            Payload::Number(_, bytes) => raw.set_value(slot, bytes.as_ptr(), size),
            Payload::Null => raw.set_memory(slot, None),
            Payload::Image(pixels, _) => raw.set_memory(slot, Some(pixels.raw)),
            Payload::Sampler(sampler) => raw.set_sampler(slot, sampler.object(queue.context())?),
            // OpenCL refuses a size of 0. `admit` has seen to it that the product fits.
            Payload::Local(len) => raw.set_local(slot, (*len).max(1) * size),
            Payload::Value(..) | Payload::Memory(..) | Payload::Text(_) => {
                unreachable!("the caller sets values and pointers, and a macro is no argument")
            }
        }
    }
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
    windows: Option<&Windows>,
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
    let touched = touched.filter_map(|(index, argument)| {
        let whole = argument.touch()?;
        Some(windows.map_or(whole, |windows| windows.touch(index, whole)))
    });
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
