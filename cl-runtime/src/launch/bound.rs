//! A declared kernel made ready for one queue: built, checked by the device, and measured.

use std::sync::Arc;

use super::assemble::Assembly;
use super::declaration::{Declaration, Signature};
use super::parameter::{CParameter, Passing};
use super::pointer::Part;
use crate::error::fail;
use crate::program::Rejection;
use crate::types::layout::{Kind, Scalar};
use crate::{Device, Error, ErrorKind, Queue, Result, driver};

/// What a built kernel needs and allows on one device, from [`Kernel::limits`](crate::Kernel::limits).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLimits {
    /// The most work-items in a work-group that are sure to fit.
    ///
    /// NVIDIA's driver says 256 of kernels that run with more. There a launch may ask for up to
    /// the device's limit, and is refused if the kernel has too few registers for it.
    pub max_group_size: usize,
    /// The number that a work-group's size is best a multiple of.
    pub preferred_multiple: usize,
    /// Its `reqd_work_group_size`.
    pub required_group_size: Option<[usize; 3]>,
    /// The bytes of local memory that it takes besides its [`Local`](crate::Local) arguments.
    pub local_memory: usize,
    /// The bytes of private memory that each work-item takes.
    pub private_memory: usize,
}

pub(super) struct Bound {
    pub kernel: driver::Kernel,
    pub limits: KernelLimits,
    /// Which parameters are `constant` pointers.
    pub is_constant: Vec<bool>,
    /// Those of the launch that is being enqueued.
    pub parts: Vec<Part>,
}

impl Bound {
    /// `values` are those of the `#[cl(define)]` parameters.
    #[cold]
    pub fn new(declaration: &'static Declaration, queue: &Queue, values: &[i128]) -> Result<Self> {
        let device = queue.device();
        check_support(declaration, device)?;
        let assembly = Assembly::new(declaration, values);
        let (program, signature) = build(&assembly, queue)?;
        check_pocl(declaration, signature, device)?;

        let name = assembly.close(signature.name);
        // PoCL renames each built-in function with a macro, and with it a kernel called `step`.
        let renamed = |error| program.kernel(&format!("_cl_{name}")).map_err(|_| error);
        let kernel = program.kernel(&name).or_else(renamed).map_err(|error: Error| {
            let message = format!(
                "{device} finds no kernel `{name}` in the source; is it under an `#if`? ({error})"
            );
            Error::new(ErrorKind::Mismatch, message).with_code(error.code())
        })?;
        let bytes = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        let limits = KernelLimits {
            max_group_size: kernel.max_group_size(device.id())?,
            preferred_multiple: kernel.preferred_multiple(device.id())?,
            required_group_size: Some(kernel.required_group_size(device.id())?)
                .filter(|size| !size.contains(&0)),
            local_memory: bytes(kernel.local_memory(device.id())?),
            private_memory: bytes(kernel.private_memory(device.id())?),
        };
        let (needed, limit) = (limits.local_memory, device.limits().local_memory);
        if needed > limit {
            fail!(
                OutOfMemory,
                "its own variables take {needed} bytes of local memory, and {device} has {limit}"
            );
        }
        let is_constant =
            declaration.pairs(signature).map(|(_, c)| c.passing() == Passing::Constant).collect();
        Ok(Self { kernel, limits, is_constant, parts: Vec::new() })
    }
}

/// Refuses what the device is known to lack, in better words than its compiler would have.
fn check_support(declaration: &Declaration, device: &Device) -> Result<()> {
    let version = |standard: &u32| format!("CL{}.{}", standard / 100, standard / 10 % 10);
    if !device.standards().contains(&declaration.source.standard) {
        let known: Vec<String> = device.standards().iter().map(version).collect();
        let wanted = version(&declaration.source.standard);
        fail!(
            Unsupported,
            "it asks for `-cl-std={wanted}`, and {device} compiles only {}",
            known.join(", ")
        );
    }

    let mut argument_bytes = 0;
    for (parameter, c) in declaration.pairs(&declaration.signatures[0]) {
        if c.passing() == Passing::Opaque {
            device.images()?;
        }
        let (layout, by_value) = (parameter.layout, c.passing() == Passing::Value);
        let computes_in_half = layout.has_half_vector
            || by_value && matches!(layout.bare().kind, Kind::Scalar(Scalar::Half));
        for (needed, what, extension) in [
            (layout.has_double, "double", "cl_khr_fp64"),
            (computes_in_half, "half", "cl_khr_fp16"),
        ] {
            if needed && !device.has_extension(extension) {
                let (name, text) = (parameter.name, parameter.text);
                fail!(
                    Unsupported,
                    "the argument `{name}: {text}` needs `{what}`, and {device} lacks `{extension}`; use `f32`, or another device"
                );
            }
        }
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

/// Refuses the kernels that PoCL builds and then crashes on.
fn check_pocl(declaration: &Declaration, signature: &Signature, device: &Device) -> Result<()> {
    if !device.is_pocl() {
        return Ok(());
    }
    let parameters = || declaration.pairs(signature).map(|(_, c)| c);
    if let Some(c) = parameters().find(CParameter::is_aliased) {
        let (text, place, spelling) = (c.text, c.place, c.spelling);
        fail!(
            Unsupported,
            "`{text}` at {place} is declared through a typedef, which PoCL passes wrongly; \
             write `{spelling}` there, or make the typedef a macro"
        );
    }
    // Version 3.1 has this fault, and version 7 does not.
    let major = device.driver_version().split('.').next().and_then(|major| major.parse().ok());
    if major < Some(7u32)
        && let [c] = &Vec::from_iter(parameters().filter(CParameter::is_memory))[..]
        && c.spelling == "image1d_buffer_t"
    {
        let (text, place) = (c.text, c.place);
        fail!(
            Unsupported,
            "`{text}` at {place} is its only buffer or image, on which PoCL before version 7 \
             crashes; pass the buffer itself, or give the kernel a second one"
        );
    }
    Ok(())
}

/// Builds the source together with checks that hold only if the device agrees with Rust.
fn build(assembly: &Assembly, queue: &Queue) -> Result<(Arc<driver::Program>, &'static Signature)> {
    let (declaration, device) = (assembly.declaration, queue.device());
    let compile = |checks: &str| {
        queue.context().program(device, &assembly.text(checks), declaration.source.options)
    };
    let describe = |kind, what: &str, Rejection { error, log }| match log.is_empty() {
        true => error.during(format_args!("building it for {device}")),
        false => Error::new(kind, format!("{what}:\n{}", assembly.lines.translate(&log)))
            .with_code(error.code()),
    };

    let mut rejection = None;
    for (checks, signature) in assembly.candidates() {
        match compile(&checks) {
            Ok(program) => return Ok((program, signature)),
            Err(failure) if failure.log.is_empty() => {
                return Err(describe(ErrorKind::Build, "", failure));
            }
            Err(failure) => rejection = Some(failure),
        }
        // Were the checks to blame, or the source itself?
        compile("").map_err(|failure| {
            describe(ErrorKind::Build, &format!("its source does not build for {device}"), failure)
        })?;
    }
    let declared = declaration
        .parameters_from(0)
        .map(|parameter| format!("{}: {}", parameter.name, parameter.text));
    let (place, declared) = (declaration.signatures[0].place, Vec::from_iter(declared).join(", "));
    let what = format!("on {device}, the kernel at {place} does not take `({declared})`");
    Err(rejection.map_or_else(
        || Error::new(ErrorKind::Mismatch, &what),
        |failure| describe(ErrorKind::Mismatch, &what, failure),
    ))
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    struct Sample {
        weight: f64,
    }

    #[cl_kernel(source = "kernel void weigh(global Sample *samples) {}", unsafe(in_bounds))]
    fn weigh(samples: &mut [Sample]);

    #[test]
    fn a_double_on_a_device_without_it_is_refused_before_any_build() {
        let context =
            Context::new(&Device::best().unwrap().without_extension("cl_khr_fp64")).unwrap();
        let queue = Queue::new(&context).unwrap();
        let mut samples = Buffer::zeroed(&queue, 1).unwrap();
        let error = launch!(queue, 1, weigh(&mut samples)).unwrap_err().to_string();
        assert!(
            error.starts_with(
                "kernel `weigh`: the argument `samples: &mut [Sample]` needs `double`"
            ),
            "{error}"
        );
        assert_eq!(context.builds(), 0);
    }
}
