//! Launching: everything between a declared kernel's function and `clEnqueueNDRangeKernel`.
//!
//! A launch allocates nothing. What is slow happens once per queue, in [`prepare`]. An optimized
//! build inlines the rest into each kernel's function, where the declaration is a constant: the
//! loops over it unroll, and only the checks that this kernel needs are left.

use std::any::TypeId;

use crate::profile::Label;
use crate::{Queue, Result, driver};

mod adapt;
pub(crate) mod argument;
mod assemble;
mod bound;
pub(crate) mod check;
pub(crate) mod contract;
pub(crate) mod declaration;
mod device_check;
mod enums;
pub(crate) mod formula;
mod grid;
pub(crate) mod integers;
mod kernel;
mod lock;
mod macro_value;
mod measure;
pub(crate) mod number;
pub(crate) mod parameter;
mod pointer;
mod prepare;
mod table;
mod typed;

pub use argument::Local;
pub use bound::KernelLimits;
pub use declaration::Stored;
pub use grid::{Extent, Grid};
pub use kernel::Kernel;
pub use measure::{MeasuredLayout, verify_layout};
pub use typed::{KernelSignature, TypedKernel};

use argument::Argument;
use contract::Inputs;
use declaration::{Declaration, Declared};
use number::Number;
use table::Kernels;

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
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub unsafe fn launch<K: Declared>(
    queue: &Queue,
    grid: Grid,
    arguments: &mut [Argument],
    operands: &[Number],
) -> Result<()> {
    // SAFETY: the caller's promise is the same.
    unsafe { run(TypeId::of::<K>(), K::DECLARATION, queue, grid, arguments, operands) }
        .map_err(|error| K::DECLARATION.blame(error))
}

/// # Safety
///
/// As for [`launch`].
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
unsafe fn run(
    id: TypeId,
    declaration: &'static Declaration,
    queue: &Queue,
    mut grid: Grid,
    arguments: &mut [Argument],
    operands: &[Number],
) -> Result<()> {
    driver::check_process()?;
    grid.check_shape(declaration.dims, declaration.offset)?;
    // The values of macros choose the program, so they come first.
    let (count, all) = (declaration.c_parameters(), declaration.parameters.len());
    contract::compute(declaration, count..all, &grid, arguments, operands)?;
    let values = arguments[count..all].iter().map(Argument::macro_value);
    // Arguments are set on a shared object, so it stays locked until the launch is enqueued.
    let (mut table, index) = Kernels::of(queue).find(id, declaration, queue, values)?;
    let bound = &mut table.bound[index];

    grid.fit(queue.device(), &bound.limits)?;
    contract::compute(declaration, 0..count, &grid, arguments, operands)?;
    Inputs { grid: &grid, arguments, operands }.require(declaration.requires)?;
    let (label, parameters) = (Label::kernel(declaration.name), &declaration.parameters);
    // SAFETY: the arguments have the declared types, which the device has matched with the kernel's.
    // The grid is accepted and `requires` holds, and for that case the caller vouches.
    unsafe { bound.enqueue(label, queue, &grid, parameters, &arguments[..count]) }
}
