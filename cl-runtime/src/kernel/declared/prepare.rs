//! Makes a declared kernel ready for one queue: built, and confirmed by the device.

use std::sync::Arc;

use super::declaration::{CTexts, Declaration, Signature};
use super::text::KernelText;
use crate::kernel::adapt::Original;
use crate::kernel::bodies::Bodies;
use crate::kernel::checked::{CheckedObject, Guarding, Scrutiny, Unguarded, unreadable};
use crate::kernel::launchable::Launchable;
use crate::kernel::object::KernelObject;
use crate::kernel::parameter::{Parameter, check_support};
use crate::program::{Built, Recipe, Rejection};
use crate::source::DriverText;
use crate::{Device, Error, ErrorKind, Queue, Result};

/// The object for the kernel that `text` was written for.
#[cold]
pub(super) fn object(text: &KernelText, queue: &Queue) -> Result<Launchable> {
    let (declaration, device) = (text.declaration, queue.device());
    device.check_standard(declaration.source.standard)?;
    check_support(&parameters(text, &declaration.signatures[0]), device, false)?;
    let names = [&*text.close(declaration.signatures[0].name), declaration.name];
    if let Some(scrutiny) = Scrutiny::of(queue.context(), names, declaration.is_checked)? {
        if scrutiny == Scrutiny::Sanitized {
            // What the device would refuse without the sanitizer is refused with it.
            build(text, queue)?;
        }
        return checked(text, queue, scrutiny);
    }
    let (program, compiled, signature) = build(text, queue)?;

    let name = &text.close(signature.name);
    let kernel = program.kernel(name).map_err(|error| {
        if error.is_shortage() || error.kind() == ErrorKind::Unsupported {
            return error;
        }
        let message = format!(
            "{device} finds no kernel `{name}` in the source; is it under an `#if`, or does it call a function that has no body? ({error})"
        );
        Error::new(ErrorKind::Mismatch, message).with_code(error.code()).caused_by(error)
    })?;
    queue.context().cache(&program);
    let (parameters, recipe) = (&parameters(text, signature), Some(recipe(declaration, &compiled)));
    let original = Original { name, parameters, program: &program, kernel, recipe };
    KernelObject::new(queue.context(), original).map(Launchable::Unchecked)
}

/// The object for a checked or a sanitized kernel. Here the front end evaluates the checks on its signature.
fn checked(text: &KernelText, queue: &Queue, scrutiny: Scrutiny) -> Result<Launchable> {
    let (declaration, context, device) = (text.declaration, queue.context(), queue.device());
    let bodies =
        Bodies { context, device, text: &text.unchecked, options: declaration.source.options };
    let mut refused = None;
    for (candidate, signature) in text.candidates() {
        let bodies = Bodies { text: &candidate, ..bodies };
        match bodies.read()? {
            Ok(tree) => {
                let (name, parameters) = (text.close(signature.name), parameters(text, signature));
                let names = [&*name, declaration.name];
                let guarding =
                    if declaration.is_proved { Guarding::Never } else { Guarding::AsNeeded };
                let unguarded =
                    Unguarded { bodies, tree, names, parameters, is_shared: true, scrutiny };
                return Ok(Launchable::Checked(CheckedObject::new(unguarded, guarding)?.into()));
            }
            Err(why) => refused = Some(why),
        }
    }
    if let Err(why) = bodies.read()? {
        if scrutiny == Scrutiny::Sanitized {
            return Err(scrutiny.refusal(declaration.name, &why));
        }
        return Err(unreadable(
            ErrorKind::Build,
            &format!("its source does not build for {device}"),
            &why,
        ));
    }
    let what = mismatch(declaration, device);
    Err(refused.map_or_else(
        || Error::new(ErrorKind::Mismatch, &what),
        |why| unreadable(ErrorKind::Mismatch, &what, &why),
    ))
}

/// The compiler's warnings on a kernel that builds.
pub(super) fn warnings(text: &KernelText, queue: &Queue) -> Result<String> {
    let (Declaration { name, source, .. }, (_, compiled, _)) =
        (text.declaration, build(text, queue)?);
    queue.context().warnings(queue.device(), name, &compiled, source.options)
}

/// The kernel's parameters, from Rust's side of the declaration and one of the signatures in C.
fn parameters(text: &KernelText, signature: &Signature) -> Vec<Parameter> {
    let declaration = text.declaration;
    let parameters = signature.passings.iter().enumerate().map(|(index, &passing)| {
        let [name, rust_type] = declaration.name_and_type(index).map(String::from);
        let CTexts { declaration: in_c, place, spelling, .. } = signature.texts_of(index);
        Parameter {
            name,
            passing,
            layout: declaration.layouts[index],
            rust_type,
            c_type: text.close(spelling),
            alias: (signature.aliased == Some(index)).then(|| format!("`{in_c}` at {place}")),
            has_offset: declaration.with_offset.contains(&index),
            is_guarded: false,
        }
    });
    parameters.collect()
}

/// How `text` is built for the kernel. In a trace, the build has the name of the kernel's file.
fn recipe<'a>(declaration: &Declaration, text: &'a DriverText) -> Recipe<'a> {
    let (name, options) = (declaration.signatures[0].file, declaration.source.options);
    Recipe { name, text: text.text(), options }
}

/// Builds the source together with checks that compile only if the device agrees with Rust.
///
/// It gives the program, its text, and the signature that the checks have confirmed.
fn build(text: &KernelText, queue: &Queue) -> Result<(Arc<Built>, DriverText, &'static Signature)> {
    let (declaration, device) = (text.declaration, queue.device());
    let compile = |text: &DriverText| queue.context().program(device, recipe(declaration, text));
    let unbuildable = |rejection: Rejection, text: &DriverText| {
        let what = format!("its source does not build for {device}");
        rejection.explain(ErrorKind::Build, &what, text)
    };

    let mut refused = None;
    for (candidate, signature) in text.candidates() {
        match compile(&candidate) {
            Ok(program) => return Ok((program, candidate, signature)),
            Err(rejection) if !rejection.is_final() => {
                return Err(unbuildable(rejection, &candidate));
            }
            Err(rejection) => refused = Some((rejection, candidate)),
        }
        // If the source fails without the checks too, the fault is its own and no mismatch.
        compile(&text.unchecked).map_err(|rejection| unbuildable(rejection, &text.unchecked))?;
    }
    let what = mismatch(declaration, device);
    Err(match refused {
        Some((rejection, candidate)) => rejection.explain(ErrorKind::Mismatch, &what, &candidate),
        None => Error::new(ErrorKind::Mismatch, what),
    })
}

/// Says that `device` sees another signature than the declared one.
fn mismatch(declaration: &Declaration, device: &Device) -> String {
    let declared =
        (0..declaration.layouts.len()).map(|index| declaration.name_and_type(index).join(": "));
    let (declared, Signature { file, line, .. }) =
        (Vec::from_iter(declared).join(", "), &declaration.signatures[0]);
    format!("on {device}, the kernel at {file}:{line} does not take `({declared})`")
}
