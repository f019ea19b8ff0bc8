//! Finds a kernel by name in a run-time program, and has each device confirm Rust's parameters.

use cl_syntax::Passing;

use super::adapt::Original;
use super::bodies::Bodies;
use super::checked::{CheckedObject, Guarding, Scrutiny, Unguarded};
use super::launchable::Launchable;
use super::object::KernelObject;
use super::parameter::{Parameter, check_support};
use crate::error::fail;
use crate::program::Recipe;
use crate::{Device, KernelInfo, Program, Result, sanitizer};

mod compare;
mod enums;

/// Who answers for a kernel of a run-time program.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    /// Its caller does for its body, and the device confirms its signature.
    Body,
    /// Its caller also does for what the device cannot confirm, and for a `&[T]` that is not `const`.
    Signature,
    /// Nobody has to, since it is checked.
    Nothing,
}

/// The kernel's object for each device of the program's context.
///
/// `in_rust` has the parameters as Rust describes them.
pub(crate) fn find(
    program: &Program,
    name: &str,
    in_rust: &[Parameter],
    trust: Trust,
) -> Result<Vec<Launchable>> {
    let objects = program.builds().iter().map(|built| {
        let Some(info) = built.kernels.iter().find(|kernel| kernel.name() == name) else {
            let (device, names) =
                (&built.device, Vec::from_iter(built.kernels.iter().map(KernelInfo::name)));
            fail!(Mismatch, "on {device} the program has no such kernel, only {names:?}");
        };
        let parameters = &compare::confirm(program, built, info, in_rust, trust != Trust::Body)?;
        check_support(parameters, &built.device, true)?;
        enums::check(program, built, parameters)?;
        if let Some(scrutiny) = Scrutiny::of(program.context(), [name; 2], trust == Trust::Nothing)?
        {
            return checked(program, &built.device, name, in_rust, parameters.clone(), scrutiny);
        }
        // A rewrite of the kernel needs the C types of its parameters.
        let text = program.whole_source().filter(|_| info.parameters().is_some());
        let recipe = text.map(|text| Recipe { name, text, options: program.options() });
        let original =
            Original { name, parameters, program: built, kernel: built.kernel(name)?, recipe };
        KernelObject::new(program.context(), original).map(Launchable::Unchecked)
    });
    objects.collect()
}

fn checked(
    program: &Program,
    device: &Device,
    name: &str,
    in_rust: &[Parameter],
    parameters: Vec<Parameter>,
    scrutiny: Scrutiny,
) -> Result<Launchable> {
    let Some(text) = program.text() else {
        if scrutiny == Scrutiny::Sanitized {
            fail!(Unsupported, "{}: its program has no source", sanitizer::refusal(name));
        }
        fail!(
            Unsupported,
            "it cannot be checked, since its program has no source; `kernel` gives it with an `unsafe` launch"
        );
    };
    let bodies =
        Bodies { context: program.context(), device, text: &text, options: program.options() };
    let tree = bodies.read()?.map_err(|why| scrutiny.refusal(name, &why))?;
    let unguarded =
        Unguarded { bodies, tree, names: [name; 2], parameters, is_shared: false, scrutiny };
    let object = CheckedObject::new(unguarded, Guarding::AsNeeded)?;
    object.check()?;
    for ((rust, parameter), write) in
        in_rust.iter().zip(&object.source.parameters).zip(&object.source.writes)
    {
        if let (Passing::GlobalConst, Some(write)) = (rust.passing, write)
            && scrutiny != Scrutiny::Sanitized
        {
            return Err(parameter.blame(super::checked::written(write)));
        }
    }
    Ok(Launchable::Checked(object.into()))
}
