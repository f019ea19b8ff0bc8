//! The launch of a declared kernel, which its generated function calls.

use std::any::TypeId;

use super::argument::Argument;
use super::contract::Contract;
use super::enqueue::Launch;
use super::grid::Grid;
use crate::kernel::declared::{Declaration, Declared, KernelTable};
use crate::kernel::{Launchable, blame};
use crate::profile::Label;
use crate::types::number::Number;
use crate::{Queue, Result, driver};

/// Checks and enqueues one launch of the kernel `K`.
///
/// `arguments` has an entry for each of the declaration's parameters. `operands` has the other
/// numbers that the contract refers to.
///
/// # Safety
///
/// Each argument has the kind and the type that its parameter declares. If the contract holds, the
/// kernel has no undefined behaviour, and writes only what is passed as writable.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub unsafe fn launch<K: Declared>(
    contract: &Contract,
    queue: &Queue,
    grid: Grid,
    arguments: &mut [Argument],
    operands: &[Number],
) -> Result<()> {
    let (id, declaration) = (TypeId::of::<K>(), K::DECLARATION);
    // SAFETY: the caller vouches for the arguments and for the kernel, whose declaration this is.
    unsafe { run(id, declaration, contract, queue, grid, arguments, operands) }
        .map_err(|error| blame(declaration.name, error))
}

/// The part of [`launch`] that a debug build compiles once, and not for each kernel.
///
/// # Safety
///
/// As for [`launch`].
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
unsafe fn run(
    id: TypeId,
    declaration: &'static Declaration,
    contract: &Contract,
    queue: &Queue,
    mut grid: Grid,
    arguments: &mut [Argument],
    operands: &[Number],
) -> Result<()> {
    driver::check_process()?;
    grid.check_shape(contract.dims, contract.offset)?;
    // The values of the macros choose the program, so they are computed first.
    let (macros, in_c) = (declaration.macros(), 0..declaration.macros().start);
    contract.compute(declaration, macros.clone(), &grid, arguments, operands)?;
    let values = arguments[macros].iter().map(Argument::macro_value);
    // The arguments are set on a shared object, so the table stays locked until the launch is enqueued.
    let (mut table, index) = KernelTable::of(queue).find(id, declaration, queue, values)?;
    let kernel = &mut table.objects[index];

    // The other values can depend on the work-group size, which the kernel may dictate.
    grid.fit(queue.device(), kernel.limits())?;
    contract.compute(declaration, in_c.clone(), &grid, arguments, operands)?;
    contract.require(&grid, arguments, operands)?;
    let label = Label::kernel(declaration.name);
    let launch = Launch { label, queue, grid: &grid, arguments: &arguments[in_c] };
    // SAFETY: the arguments have the declared types, which the device has matched with the kernel's.
    // The grid has passed its checks and the contract holds, and for that case the caller vouches.
    unsafe {
        // The declaration is a constant, so a kernel's function has the code for its own kind alone.
        match (kernel, declaration.is_checked) {
            (Launchable::Unchecked(object), false) => launch.enqueue(object),
            (Launchable::Checked(object), true) => launch.enqueue_checked(object),
            (Launchable::Checked(object), false) => launch.enqueue_sanitized(object),
            (Launchable::Unchecked(_), true) => {
                unreachable!("the declaration has decided its kind")
            }
        }
    }
}
