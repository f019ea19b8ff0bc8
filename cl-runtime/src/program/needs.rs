//! Finds out whether a run-time program has failed to build because the device lacks something.

use cl_syntax::{Input, Passing, Settings};

use crate::{Device, Error, ErrorKind, Layout, Result};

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
    if error.diagnostics().iter().any(|diagnostic| diagnostic.message().contains("cl_khr_fp64")) {
        device.check_numbers(<f64 as crate::ClType>::LAYOUT, false, format_args!("the program"))?;
    }
    // NVIDIA's assembler refuses too many bytes of arguments, before a driver can describe them.
    let Ok(analysis) = cl_syntax::analyze(&[Input::text("", text)], &Settings::default()) else {
        return Ok(());
    };
    analysis.readings[0].unit.kernels.iter().try_for_each(|kernel| {
        let sizes = kernel.parameters.iter().map(|c| match (c.passing(), c.ty.ty.layout()) {
            (Passing::Value, Some(layout)) => layout.size as usize,
            _ => size_of::<usize>(),
        });
        let outcome = device.check_argument_bytes(sizes.fold(0, usize::saturating_add));
        outcome.map_err(|error| error.during(format_args!("kernel `{}`", kernel.name)))
    })
}
