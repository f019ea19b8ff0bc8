//! Launching: everything between a declared kernel's function and `clEnqueueNDRangeKernel`.
//!
//! A launch allocates nothing. What is slow happens once per queue, in [`bound`].

use std::any::TypeId;

use crate::sync::lock;
use crate::{Queue, Result};

pub(crate) mod argument;
mod assemble;
mod bound;
pub(crate) mod check;
pub(crate) mod contract;
pub(crate) mod declaration;
mod device_check;
mod grid;
mod kernel;
mod line_map;
mod measure;
pub(crate) mod number;

pub use argument::Local;
pub use bound::KernelLimits;
pub use grid::{Extent, Grid};
pub use kernel::Kernel;
pub use measure::{MeasuredLayout, verify_layout};

use argument::Argument;
use bound::{Bound, Kernels};
use contract::Inputs;
use declaration::{Declaration, Declared};
use number::Number;

/// Checks and enqueues one launch of the kernel `K`.
///
/// `arguments` has an entry for each of the declaration's parameters, and `operands` the numbers
/// that its contracts refer to.
///
/// # Safety
///
/// Each argument has the form and the type that its parameter declares. If the grid is accepted
/// and `requires` holds, the kernel has no undefined behaviour, and writes only what is passed as
/// writable.
#[inline]
pub unsafe fn launch<K: Declared>(
    queue: &Queue,
    grid: Grid,
    arguments: &mut [Argument],
    operands: &[Number],
) -> Result<()> {
    let mut call =
        Call { declaration: K::DECLARATION, queue, inputs: Inputs { grid, arguments, operands } };
    // SAFETY: the caller's promise is the same.
    unsafe { call.run(TypeId::of::<K>()) }.map_err(|error| K::DECLARATION.blame(error))
}

struct Call<'a, 'm> {
    declaration: &'static Declaration,
    queue: &'a Queue,
    inputs: Inputs<'a, 'm>,
}

impl Call<'_, '_> {
    /// # Safety
    ///
    /// As for [`launch`].
    unsafe fn run(&mut self, id: TypeId) -> Result<()> {
        let declaration = self.declaration;
        self.inputs.grid.check_shape(declaration)?;
        // The values of macros choose the program, so they come first.
        let defines = declaration.c_parameters()..declaration.parameters.len();
        self.inputs.compute(declaration, defines.clone())?;

        let kernels = &self.queue.attachments().get::<Kernels>().0;
        loop {
            // Arguments are set on a shared object, so the lock is held until the launch is enqueued.
            let mut table = lock(kernels);
            let values = self.inputs.arguments[defines.clone()].iter().map(Argument::integer);
            let values = match table.find(id, values) {
                // SAFETY: the caller's promise is the same.
                Ok(bound) => return unsafe { self.enqueue(bound) },
                Err(values) => values,
            };
            drop(table);
            let bound = Bound::new(declaration, self.queue, &values)?;
            lock(kernels).insert(id, values, bound);
        }
    }

    /// # Safety
    ///
    /// As for [`launch`], and `bound` is this declaration's kernel.
    unsafe fn enqueue(&mut self, bound: &mut Bound) -> Result<()> {
        let (declaration, queue) = (self.declaration, self.queue);
        self.inputs.grid.fit(queue.device(), &bound.limits)?;
        self.inputs.compute(declaration, 0..declaration.c_parameters())?;
        self.inputs.require(declaration.requires)?;

        let Inputs { grid, arguments, .. } = &self.inputs;
        let arguments = &arguments[..declaration.c_parameters()];
        // SAFETY: the arguments have the declared types, which `Bound::new` has matched with the kernel's.
        let mut outcome = unsafe { argument::set_all(bound, declaration, arguments, queue) };
        if outcome.is_ok() && !grid.is_empty() {
            outcome = queue.timeline().submit(
                arguments.iter().filter_map(Argument::touches),
                |command| {
                    // SAFETY: the arguments are set, the grid is accepted and `requires` holds. For
                    // that case the caller vouches.
                    unsafe { grid.launch(command, &bound.kernel) }
                        .map_err(|error| grid.blame(error, &bound.limits))
                },
            );
        }
        bound.sub_buffers.clear();
        outcome
    }
}
