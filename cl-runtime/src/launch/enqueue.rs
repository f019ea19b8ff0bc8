//! Enqueues one launch of a kernel object, declared or not.
//!
//! Each step only reads what the steps before it have made:
//!
//! 1. [`admit`] refuses arguments that the device cannot be given.
//! 2. [`Windows::open`] makes the sub-buffers or copies for slices.
//! 3. [`Launch::set_arguments`] hands the arguments to the driver.
//! 4. [`Launch::submit`] orders the launch after earlier commands on its memory, and enqueues it.
//! 5. [`Windows::write_back`] copies back what the kernel has written to a copy.

use super::admit;
use super::argument::{Argument, Payload};
use super::grid::Grid;
use super::window::Windows;
use crate::driver::{self, Command, Place};
use crate::kernel::KernelObject;
use crate::ordering::Turn;
use crate::profile::Label;
use crate::{Queue, Result};

/// All of one launch but its kernel.
#[derive(Clone, Copy)]
pub(super) struct Launch<'a> {
    pub label: Label<'a>,
    pub queue: &'a Queue,
    pub grid: &'a Grid,
    pub arguments: &'a [Argument<'a>],
}

impl Launch<'_> {
    /// Checks and sets the arguments, and enqueues the launch unless the grid is empty.
    ///
    /// # Safety
    ///
    /// There is one argument for each of the kernel's parameters, of that parameter's kind and type.
    /// The grid has passed its checks, and on it the kernel has no undefined behaviour with these arguments.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn enqueue(self, kernel: &mut KernelObject) -> Result<()> {
        let needs_windows = admit::all(kernel, self.arguments, self.queue, !self.grid.is_empty())?;
        // SAFETY: the caller vouches for the arguments, the grid and the kernel. The arguments have
        // been admitted, and go without windows only if none may need one.
        unsafe { if needs_windows { self.with_windows(kernel) } else { self.submit(kernel, None) } }
    }

    /// The steps after the first. It is not inlined, which keeps the code of a usual launch short.
    ///
    /// # Safety
    ///
    /// As for [`Launch::enqueue`], and the arguments have been admitted.
    unsafe fn with_windows(self, kernel: &mut KernelObject) -> Result<()> {
        let windows = Windows::open(&kernel.parameters, self.arguments, self.queue)?;
        // SAFETY: these are the arguments' windows, and the caller vouches for the rest.
        unsafe { self.submit(kernel, Some(&windows)) }?;
        if self.grid.is_empty() { Ok(()) } else { windows.write_back(self.arguments, self.queue) }
    }

    /// # Safety
    ///
    /// As for [`Launch::with_windows`], and `windows` has each window that the arguments need.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn submit(self, kernel: &mut KernelObject, windows: Option<&Windows>) -> Result<()> {
        // SAFETY: the caller vouches that the arguments fit the parameters. The arguments and the
        // windows are borrowed until this function has enqueued the launch.
        unsafe { self.set_arguments(kernel, windows) }?;
        let Self { label, queue, grid, arguments } = self;
        if grid.is_empty() {
            return Ok(());
        }
        let (quirks, limits) = (queue.device().quirks(), &kernel.limits);
        let grid = if quirks.runs_groups_on_threads { &grid.for_threads(limits)? } else { grid };
        let touched = arguments.iter().enumerate().filter_map(|(index, argument)| {
            let whole = argument.touch()?;
            Some(windows.map_or(whole, |windows| windows.touch(index, whole)))
        });
        let launch = |command: Command| {
            // SAFETY: all arguments have just been set, and the caller vouches for the kernel on this
            // grid. `for_threads` chooses work-groups only where the grid has left them open.
            unsafe { grid.launch(command, &kernel.raw) }.map_err(|error| grid.blame(error, limits))
        };
        if quirks.compiles_at_launch {
            let turn = kernel.rota.as_ref().map(|rota| Turn { rota, shape: grid.shape() });
            queue.timeline().submit_compiling(label, touched, turn, launch)
        } else {
            queue.timeline().submit(label, touched, launch)
        }
    }

    /// # Safety
    ///
    /// Each argument has the kind and the type of its parameter. The arguments and the windows live
    /// until the launch is enqueued.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn set_arguments(
        self,
        kernel: &mut KernelObject,
        windows: Option<&Windows>,
    ) -> Result<()> {
        let (raw, parameters) = (&mut kernel.raw, &kernel.parameters[..self.arguments.len()]);
        for (index, (argument, parameter)) in self.arguments.iter().zip(parameters).enumerate() {
            let (slot, size) = (index as u32, parameter.layout.size);
            let window = windows.and_then(|windows| windows.of(index));
            let stand_in = window.and_then(|window| window.stand_in.as_ref());
            let start = window.map_or(0, |window| window.start);
            // SAFETY: each payload goes to the setter for its kind, which is the parameter's kind. A
            // value has the parameter's type, and so `size` bytes. Memory is borrowed or held by a
            // window until the launch is enqueued.
            let outcome = unsafe {
                match &argument.0 {
                    Payload::Value(value, _) => raw.set_value(slot, *value, size),
                    Payload::Memory(region, _) => match (stand_in, region.allocation.place()) {
                        (Some(stand_in), _) => raw.set_memory(slot, stand_in.object()),
                        (None, Place::Object(whole, _)) => raw.set_memory(slot, Some(whole)),
                        (None, Place::Usm(usm, _)) => raw.set_usm(slot, usm, start),
                    },
                    other => other.set(raw, slot, size, self.queue),
                }
            };
            outcome.map_err(|error| parameter.blame(error))?;
        }
        Ok(())
    }
}

impl Payload<'_> {
    /// Sets an argument of one of the less usual kinds. `size` is that of a number or a local element.
    ///
    /// # Safety
    ///
    /// It has the kind and the type of the parameter at `slot`, and lives until the launch is enqueued.
    unsafe fn set(
        &self,
        raw: &mut driver::Kernel,
        slot: u32,
        size: usize,
        on: &Queue,
    ) -> Result<()> {
        // SAFETY: each payload goes to the setter for its kind, which is the parameter's kind. A number
        // has been converted to the parameter's type, and a sampler lives as long as its context.
        unsafe {
            match self {
                Self::Number(_, bytes) => raw.set_value(slot, bytes.as_ptr(), size),
                Self::Null => raw.set_memory(slot, None),
                Self::Image(pixels, _) => raw.set_memory(slot, Some(pixels.raw)),
                Self::Sampler(sampler) => raw.set_sampler(slot, sampler.object(on.context())?),
                // OpenCL refuses a size of 0. `admit` has seen to it that the product fits.
                Self::Local(len) => raw.set_local(slot, (*len).max(1) * size),
                _ => {
                    unreachable!("the caller sets values and pointers, and a macro is no argument")
                }
            }
        }
    }
}
