//! Finds out whether a run-time program has failed to build because the device lacks something.

use cl_syntax::{Input, Passing, Scalar, Settings, Target, Type};

use crate::{ClType, Device, Error, ErrorKind, Layout, Result};

/// An error that names what `device` lacks, or else `error`, which is the compiler's refusal of `text`.
///
/// `layouts` are the types that Rust has given the program.
pub(super) fn explain(error: Error, device: &Device, text: &str, layouts: &[&Layout]) -> Error {
    match check(device, &error, text, layouts) {
        Err(named) if error.kind() == ErrorKind::Build => {
            named.with_diagnostics(error.diagnostics().into()).caused_by(error)
        }
        _ => error,
    }
}

fn check(device: &Device, error: &Error, text: &str, layouts: &[&Layout]) -> Result<()> {
    for layout in layouts {
        device.check_numbers(layout, false, format_args!("the type `{layout:?}`"))?;
    }
    // No driver describes the kernels of a program that it has refused, so the front end reads them.
    let settings = Settings { target: Target::BareDevice, ..Settings::default() };
    if let Ok(analysis) = cl_syntax::analyze(&[Input::text("", text)], &settings) {
        for kernel in &analysis.readings[0].unit.kernels {
            check_parameters(device, &kernel.parameters)
                .map_err(|error| error.during(format_args!("kernel `{}`", kernel.name)))?;
        }
    }
    if error.diagnostics().iter().any(|diagnostic| diagnostic.message().contains("cl_khr_fp64")) {
        device.check_numbers(f64::LAYOUT, false, format_args!("the program"))?;
    }
    Ok(())
}

fn check_parameters(device: &Device, parameters: &[cl_syntax::Parameter]) -> Result<()> {
    let mut is_double =
        |ty: &Type| matches!(ty, Type::Scalar(Scalar::Double) | Type::Vector(Scalar::Double, _));
    let mut bytes = 0usize;
    for c in parameters {
        if c.element().any(&mut is_double) {
            device.check_numbers(f64::LAYOUT, false, format_args!("the argument `{c}`"))?;
        }
        bytes = bytes.saturating_add(match (c.passing(), c.ty.ty.layout()) {
            (Passing::Value, Some(layout)) => layout.size as usize,
            _ => size_of::<usize>(),
        });
    }
    device.check_argument_bytes(bytes)
}
