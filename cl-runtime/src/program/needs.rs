//! Finds out whether a run-time program has failed to build because the device lacks something.

use cl_syntax::{Input, Parameter, Passing, Scalar, Settings, Severity, Target, Type};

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
    let in_c =
        Vec::from_iter(error.diagnostics().iter().filter(|one| one.severity() == Severity::Error));
    let mention = |word| in_c.iter().any(|diagnostic| diagnostic.message().contains(word));
    let needs_double = |what| device.check_numbers(f64::LAYOUT, false, format_args!("{what}"));
    if mention("double") || mention("half") {
        for layout in layouts {
            device.check_numbers(layout, false, format_args!("the type `{layout:?}`"))?;
        }
    }
    // No driver describes the kernels of a program that it has refused, so the front end reads them.
    let settings = Settings { target: Target::BareDevice, ..Settings::default() };
    let analysis = cl_syntax::analyze(&[Input::text("", text)], &settings);
    for kernel in analysis.iter().flat_map(|analysis| &analysis.readings[0].unit.kernels) {
        let name = &kernel.name;
        if let Some(c) = kernel.parameters.iter().find(|c| mention("double") && has_double(c)) {
            needs_double(format!("kernel `{name}`: the argument `{c}`"))?;
        }
        // Too many bytes are refused by a driver's assembler, once the C has compiled.
        if in_c.is_empty() {
            let bytes = kernel.parameters.iter().map(size).fold(0, usize::saturating_add);
            device
                .check_argument_bytes(bytes)
                .map_err(|error| error.during(format_args!("kernel `{name}`")))?;
        }
    }
    if mention("cl_khr_fp64") { needs_double("the program".into()) } else { Ok(()) }
}

fn has_double(c: &Parameter) -> bool {
    c.element()
        .any(&mut |ty| matches!(ty, Type::Scalar(Scalar::Double) | Type::Vector(Scalar::Double, _)))
}

/// The bytes that the argument for `c` takes.
fn size(c: &Parameter) -> usize {
    match (c.passing(), c.ty.ty.layout()) {
        (Passing::Value, Some(layout)) => layout.size as usize,
        _ => size_of::<usize>(),
    }
}
