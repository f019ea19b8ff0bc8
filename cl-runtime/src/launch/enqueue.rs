//! Enqueues one launch of a kernel object, declared or not.
//!
//! Each step only reads what the steps before it have made:
//!
//! 1. [`admit`] refuses arguments that the device cannot be given.
//! 2. [`Grid::grouped`] chooses the work-groups, if the grid has none and the driver's choice would not do.
//! 3. [`Windows::open`] makes the sub-buffers or copies for slices.
//! 4. [`Launch::set_arguments`] hands the arguments to the driver.
//! 5. [`Launch::submit`] orders the launch after earlier commands on its memory, and enqueues it.
//! 6. [`Windows::write_back`] copies back what the kernel has written to a copy.
//!
//! A checked kernel takes the same steps, and two more, in [`checked`](super::checked).

use cl_check::Facts;

use super::admit;
use super::argument::{Argument, Payload};
use super::grid::Grid;
use super::window::Windows;
use crate::driver::{self, Command, Place};
use crate::kernel::{KernelLimits, KernelObject, Parameter, Variant};
use crate::ordering::{Rota, Turn};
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
        let is_usual =
            !needs_windows && self.grid.suits_driver(self.queue.device(), &kernel.grouping);
        // SAFETY: the caller vouches for the arguments, the grid and the kernel. The arguments have
        // been admitted, and go without windows only if none may need one.
        unsafe {
            if !is_usual {
                return self.enqueue_unusual(kernel);
            }
            self.set_arguments(&mut kernel.raw, &kernel.parameters, None)?;
            self.submit(&kernel.raw, &kernel.limits, kernel.rota.as_ref(), None)
        }
    }

    /// All steps after the first. It is not inlined, which keeps the code of a usual launch short.
    ///
    /// # Safety
    ///
    /// As for [`Launch::enqueue`], and the arguments have been admitted.
    unsafe fn enqueue_unusual(self, kernel: &mut KernelObject) -> Result<()> {
        let (grid, is_for_twin) = self.grid.grouped(self.queue, kernel)?;
        let KernelObject { raw, parameters, limits, rota, grouping, .. } = kernel;
        let raw = grouping.twin().filter(|_| is_for_twin).unwrap_or(raw);
        let windows = Windows::open(parameters, self.arguments, self.queue)?;
        // SAFETY: these are the arguments' windows, and a twin has its kernel's parameters. The
        // work-items that `grouped` has added return at once. The caller vouches for the rest.
        unsafe {
            self.set_arguments(raw, parameters, Some(&windows))?;
            Launch { grid: &grid, ..self }.submit(raw, limits, rota.as_ref(), Some(&windows))?;
        }
        if self.grid.is_empty() {
            return Ok(());
        }
        windows.write_back(self.arguments, self.queue)
    }

    /// Sets the `facts` of a guarded text, and submits it.
    ///
    /// # Safety
    ///
    /// As for [`Launch::submit`], but for the facts. Those are this launch's.
    pub unsafe fn submit_with_facts(
        self,
        variant: &mut Variant,
        facts: &mut Facts,
        windows: Option<&Windows>,
    ) -> Result<()> {
        let KernelObject { raw, parameters, limits, rota, .. } = &mut variant.object;
        // The driver keeps an argument until it is set again.
        if variant.takes_facts && *facts != variant.facts {
            let (slot, words) = (parameters.len() as u32, facts.words());
            variant.facts.clear();
            // SAFETY: the guarded text takes a struct of these words by value, after its own parameters.
            unsafe { raw.set_value(slot, words.as_ptr().cast(), size_of_val(words)) }?;
            std::mem::swap(facts, &mut variant.facts);
        }
        let label =
            Label { guards: Some(&variant.guards).filter(|list| !list.is_empty()), ..self.label };
        // SAFETY: the caller vouches for the other arguments, and for the kernel on this grid.
        unsafe { Launch { label, ..self }.submit(raw, limits, rota.as_ref(), windows) }
    }

    /// # Safety
    ///
    /// All arguments of `raw` have just been set from these arguments and `windows`, and on this grid
    /// the kernel has no undefined behaviour.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn submit(
        self,
        raw: &driver::Kernel,
        limits: &KernelLimits,
        rota: Option<&Rota>,
        windows: Option<&Windows>,
    ) -> Result<()> {
        let Self { label, queue, grid, arguments } = self;
        if grid.is_empty() {
            return Ok(());
        }
        let touched = arguments.iter().enumerate().filter_map(|(index, argument)| {
            let whole = argument.touch()?;
            Some(windows.map_or(whole, |windows| windows.touch(index, whole)))
        });
        let launch = |command: Command| {
            // SAFETY: the caller vouches for the arguments, and for the kernel on this grid.
            unsafe { grid.launch(command, raw) }.map_err(|error| grid.blame(error, limits))
        };
        if queue.device().quirks().compiles_at_launch {
            let turn = rota.map(|rota| Turn { rota, shape: grid.shape() });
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
    pub unsafe fn set_arguments(
        self,
        raw: &mut driver::Kernel,
        parameters: &[Parameter],
        windows: Option<&Windows>,
    ) -> Result<()> {
        let parameters = &parameters[..self.arguments.len()];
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
                    // `gather_facts` gives it memory.
                    Payload::Null if parameter.is_guarded => Ok(()),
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
