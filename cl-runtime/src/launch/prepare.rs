//! Makes a declared kernel ready for one queue: built, and checked by the device.

use std::fmt;
use std::sync::Arc;

use super::adapt::{Form, Original};
use super::assemble::Assembly;
use super::bound::{Bound, Qualifier};
use super::declaration::{Declaration, Signature};
use super::macro_value::MacroValue;
use super::parameter::{CParameter, Passing};
use crate::error::fail;
use crate::program::{self, Built, Recipe, Rejection};
use crate::types::layout::{Kind, Scalar};
use crate::{Device, Error, ErrorKind, Layout, Queue, Result};

/// `values` are those of the `#[cl(define)]` parameters.
#[cold]
pub(super) fn bind(
    declaration: &'static Declaration,
    queue: &Queue,
    values: &[MacroValue],
) -> Result<Bound> {
    let device = queue.device();
    check_support(declaration, device)?;
    for (parameter, value) in declaration.parameters_from(declaration.c_parameters()).zip(values) {
        if let Err(why) = value.body() {
            fail!(InvalidInput, "the text for the macro `{}` is refused: {why}", parameter.name);
        }
    }
    let assembly = Assembly::new(declaration, values);
    let (program, text, signature) = build(&assembly, queue)?;
    check_pocl(declaration, signature, device)?;

    let name = assembly.close(signature.name);
    let kernel = program.kernel(&name).map_err(|error| {
        if error.is_shortage() {
            return error;
        }
        let message = format!(
            "{device} finds no kernel `{name}` in the source; is it under an `#if`, or does it call a function that has no body? ({error})"
        );
        Error::new(ErrorKind::Mismatch, message).with_code(error.code())
    })?;
    queue.context().cache(&program);
    let forms = declaration.pairs(signature).map(|(rust, c)| {
        let c_type = assembly.close(&format!("{}{}", c.qualifiers, c.spelling));
        match c.passing() {
            Passing::Value => Form::Value { c_type, layout: rust.layout },
            Passing::Constant => Form::Pointer("constant"),
            Passing::Pointer => Form::Pointer(if c.is_memory() { "global" } else { "local" }),
            Passing::Opaque => Form::Opaque(c_type),
        }
    });
    let recipe = Some(recipe(declaration, &text));
    let adapted =
        Original { name: &name, forms: forms.collect(), program: &program, kernel, recipe }
            .adapt(queue.context())?;
    let qualifiers = declaration.pairs(signature).map(|(_, c)| match c.passing() {
        Passing::Constant => Qualifier::Constant,
        Passing::Opaque if c.qualifiers.starts_with("read_write") => Qualifier::ReadWrite,
        _ => Qualifier::Other,
    });
    Bound::new(adapted, device, qualifiers.collect(), declaration.with_offset)
}

/// What the compiler has said of a source that builds.
pub(super) fn warnings(
    declaration: &'static Declaration,
    queue: &Queue,
    values: &[MacroValue],
) -> Result<String> {
    let assembly = Assembly::new(declaration, values);
    let (_, text, _) = build(&assembly, queue)?;
    let recipe =
        Recipe { name: declaration.name, text: &text, options: declaration.source.options };
    Ok(program::explain(&queue.context().log(queue.device(), recipe)?, &text, &assembly.listing))
}

/// Refuses what the device is known to lack, in better words than its compiler would have.
fn check_support(declaration: &Declaration, device: &Device) -> Result<()> {
    device.check_standard(declaration.source.standard)?;

    let mut argument_bytes = 0;
    for (parameter, c) in declaration.pairs(&declaration.signatures[0]) {
        if c.passing() == Passing::Opaque {
            device.images()?;
        }
        let (layout, by_value) = (parameter.layout, c.passing() == Passing::Value);
        check_numbers(
            device,
            layout,
            by_value,
            format_args!("the argument `{}: {}`", parameter.name, parameter.text),
        )?;
        argument_bytes += if by_value { layout.size } else { size_of::<usize>() };
    }
    let limit = device.limits().max_argument_bytes;
    if argument_bytes > limit {
        fail!(
            Unsupported,
            "its arguments take {argument_bytes} bytes, and {device} allows {limit}; pass the large ones in buffers"
        );
    }
    Ok(())
}

/// Refuses `what`, which has this type, if it holds a number that the device lacks.
pub(super) fn check_numbers(
    device: &Device,
    layout: &Layout,
    by_value: bool,
    what: fmt::Arguments,
) -> Result<()> {
    let computes_in_half = layout.has_half_vector
        || by_value && matches!(layout.bare().kind, Kind::Scalar(Scalar::Half));
    for (is_needed, number, extension) in
        [(layout.has_double, "double", "cl_khr_fp64"), (computes_in_half, "half", "cl_khr_fp16")]
    {
        if is_needed && !device.has_extension(extension) {
            fail!(
                Unsupported,
                "{what} needs `{number}`, and {device} lacks `{extension}`; use `f32`, or another device"
            );
        }
    }
    Ok(())
}

/// Refuses the kernels that PoCL builds and then crashes on.
fn check_pocl(declaration: &Declaration, signature: &Signature, device: &Device) -> Result<()> {
    if !device.quirks().damages_aliased_images {
        return Ok(());
    }
    if let Some(c) = declaration.pairs(signature).map(|(_, c)| c).find(CParameter::is_aliased) {
        let (text, place, spelling) = (c.text, c.place, c.spelling);
        fail!(
            Unsupported,
            "`{text}` at {place} is declared through a typedef, which PoCL passes wrongly; \
             write `{spelling}` there, or make the typedef a macro"
        );
    }
    Ok(())
}

/// How `text` is built for the kernel. It goes by the name of the kernel's file.
fn recipe<'a>(declaration: &'a Declaration, text: &'a str) -> Recipe<'a> {
    let place = declaration.signatures[0].place;
    let name = place.rsplit_once(':').map_or(place, |(file, _)| file);
    Recipe { name, text, options: declaration.source.options }
}

/// Builds the source together with checks that hold only if the device agrees with Rust.
///
/// It gives the program, its text, and the signature that the checks have confirmed.
fn build(assembly: &Assembly, queue: &Queue) -> Result<(Arc<Built>, String, &'static Signature)> {
    let (declaration, device) = (assembly.declaration, queue.device());
    let place = declaration.signatures[0].place;
    let compile = |text: &str| queue.context().program(device, recipe(declaration, text));
    let unbuildable = |rejection: Rejection, text: &str| {
        let what = format!("its source does not build for {device}");
        rejection.explain(ErrorKind::Build, &what, text, &assembly.listing)
    };

    let mut refused = None;
    for (checks, signature) in assembly.candidates() {
        let text = assembly.text(&checks);
        match compile(&text) {
            Ok(program) => return Ok((program, text, signature)),
            Err(rejection) if !rejection.is_final() => return Err(unbuildable(rejection, &text)),
            Err(rejection) => refused = Some((rejection, text)),
        }
        // Were the checks to blame, or the source itself?
        let source = assembly.listing.text();
        compile(source).map_err(|rejection| unbuildable(rejection, source))?;
    }
    let declared = declaration
        .parameters_from(0)
        .map(|parameter| format!("{}: {}", parameter.name, parameter.text));
    let declared = Vec::from_iter(declared).join(", ");
    let what = format!("on {device}, the kernel at {place} does not take `({declared})`");
    Err(match refused {
        Some((rejection, text)) => {
            rejection.explain(ErrorKind::Mismatch, &what, &text, &assembly.listing)
        }
        None => Error::new(ErrorKind::Mismatch, what),
    })
}
