//! Finds a kernel by name in a run-time program, and has each device confirm Rust's parameters.

use super::adapt::Original;
use super::object::KernelObject;
use super::parameter::{Parameter, check_support};
use crate::error::fail;
use crate::program::Recipe;
use crate::{KernelInfo, Program, Result};

mod compare;
mod enums;

/// The kernel's object for each device of the program's context.
///
/// `in_rust` has the parameters as Rust describes them. `trusts` accepts what cannot be checked, and
/// `&[T]` for a pointer that is not `const`.
pub(crate) fn find(
    program: &Program,
    name: &str,
    in_rust: &[Parameter],
    trusts: bool,
) -> Result<Vec<KernelObject>> {
    let objects = program.builds().iter().map(|built| {
        let Some(info) = built.kernels.iter().find(|kernel| kernel.name() == name) else {
            let (device, names) =
                (&built.device, Vec::from_iter(built.kernels.iter().map(KernelInfo::name)));
            fail!(Mismatch, "on {device} the program has no such kernel, only {names:?}");
        };
        let parameters = &compare::confirm(program, built, info, in_rust, trusts)?;
        check_support(parameters, &built.device, true)?;
        enums::check(program, built, parameters)?;
        // A rewrite of the kernel needs the C types of its parameters.
        let text = program.whole_source().filter(|_| info.parameters().is_some());
        let recipe = text.map(|text| Recipe { name, text, options: program.options() });
        let original =
            Original { name, parameters, program: built, kernel: built.kernel(name)?, recipe };
        KernelObject::new(program.context(), original)
    });
    objects.collect()
}
