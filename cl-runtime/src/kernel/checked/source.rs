//! Examines a checked kernel for one device, once.

use std::sync::Arc;

use cl_check::{Options, Outline, Prover};
use cl_syntax::tree::{Flaw, FunctionId, Tree};
use cl_syntax::{Passing, Type};

use crate::error::fail;
use crate::kernel::bodies::Bodies;
use crate::kernel::parameter::Parameter;
use crate::{Context, Device, DeviceKind, Error, ErrorKind, Result, sanitizer};

/// A kernel that is to be checked.
pub(in crate::kernel) struct Unguarded<'a> {
    pub bodies: Bodies<'a>,
    pub tree: Arc<Tree>,
    /// Its name in C, and the one that messages use.
    pub names: [&'a str; 2],
    pub parameters: Vec<Parameter>,
    /// Whether the context is to keep its programs, for the other queues that launch the same declaration.
    pub is_shared: bool,
    pub scrutiny: Scrutiny,
}

/// Why a kernel runs as a guarded text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    Checked,
    CheckedAndSanitized,
    /// Somebody vouches for it, so it keeps all that such a kernel may be launched with.
    Sanitized,
}

impl Scrutiny {
    /// It is `None` for a kernel whose own source goes to the driver.
    pub(in crate::kernel) fn of(
        context: &Context,
        names: [&str; 2],
        is_checked: bool,
    ) -> Result<Option<Self>> {
        Ok(match (is_checked, context.sanitizes(names)?) {
            (true, false) => Some(Self::Checked),
            (true, true) => Some(Self::CheckedAndSanitized),
            (false, is_sanitized) => is_sanitized.then_some(Self::Sanitized),
        })
    }

    /// The error for the kernel `name`, which has something that cannot be guarded or sanitized.
    pub(in crate::kernel) fn refusal(self, name: &str, why: &cl_syntax::Error) -> Error {
        match self {
            Self::Checked => unreadable(ErrorKind::Build, "it cannot be checked", why),
            _ => unreadable(ErrorKind::Build, &sanitizer::refusal(name), why),
        }
    }
}

/// All that the variants of a checked kernel are printed and built from.
pub(crate) struct CheckedSource {
    pub(super) device: Device,
    pub(super) name: String,
    pub(super) tree: Arc<Tree>,
    pub(super) kernel: FunctionId,
    pub(super) options: Options,
    pub(super) build_options: String,
    pub(super) is_shared: bool,
    pub scrutiny: Scrutiny,
    pub outline: Outline,
    pub parameters: Vec<Parameter>,
    /// For each parameter that the kernel may write through, the place of that write.
    pub writes: Vec<Option<cl_syntax::Error>>,
}

/// The error for a source that the front end refuses.
pub(in crate::kernel) fn unreadable(kind: ErrorKind, what: &str, why: &cl_syntax::Error) -> Error {
    Error::new(kind, format!("{what}:")).with_diagnostics(vec![why.diagnostic().clone()])
}

/// The error for an argument that is only borrowed with `&`, though the kernel has this `write`.
#[cold]
pub(crate) fn written(write: &cl_syntax::Error) -> Error {
    unreadable(ErrorKind::Mismatch, "it is passed by `&`; make it `&mut`", write)
}

impl Unguarded<'_> {
    pub(super) fn examine(self) -> Result<(CheckedSource, Prover)> {
        let kernel = self.find()?;
        let Self {
            bodies: bodies @ Bodies { device, options, .. },
            scrutiny,
            tree,
            names: [_, name],
            mut parameters,
            is_shared,
        } = self;
        parameters.iter_mut().for_each(|parameter| parameter.is_guarded = true);
        let build_options = cl_check::build_options(options);
        let options = Options {
            offset_parameters: (0..parameters.len())
                .filter(|&index| parameters[index].has_offset)
                .collect(),
            prefers_branches: device.kind() == DeviceKind::Cpu,
            avoids_branches_around_barriers: device.quirks().miscompiles_branches_around_barriers,
            hides_divergent_loops: device.quirks().misjudges_loops,
            hides_counters: device.quirks().is_confused_by_counters,
            avoids_merged_ids: device.quirks().breaks_on_merged_ids,
            branches_after_copies: device.quirks().drops_writes_before_copies,
            needs_constant_fences: device.quirks().aborts_on_computed_fences,
            sanitizes: scrutiny != Scrutiny::Checked,
            takes_assembly: device.quirks().takes_ptx,
            ..Options::default()
        };
        if options.sanitizes && sanitizer::shows_warnings() {
            bodies.show_warnings(name);
        }
        let outcome: Result<_, Flaw> = cl_syntax::with_deep_stack(|| {
            let report = cl_check::examine(&tree, kernel)?;
            let write = |index| {
                report
                    .write_to(index)
                    .map(|span| tree.point_at(span, "the kernel may write it here"))
            };
            Ok((
                report.prover(&options),
                report.outline.clone(),
                (0..parameters.len()).map(write).collect(),
            ))
        });
        let (prover, outline, writes) = outcome.map_err(|flaw| {
            let scrutiny =
                if scrutiny == Scrutiny::Sanitized { scrutiny } else { Scrutiny::Checked };
            scrutiny.refusal(name, &tree.explain(&flaw))
        })?;
        let (device, name) = (device.clone(), name.into());
        let source = CheckedSource {
            device,
            name,
            tree,
            kernel,
            options,
            build_options,
            is_shared,
            scrutiny,
            outline,
            parameters,
            writes,
        };
        Ok((source, prover))
    }

    /// The kernel in the tree, if it takes what the launch will pass.
    ///
    /// The types have been compared before. The guards rest on this much, so it is compared again here.
    fn find(&self) -> Result<FunctionId> {
        let (tree, [name, _], device) = (&self.tree, self.names, self.bodies.device);
        let Some(kernel) = tree.kernel(name) else {
            fail!(
                Mismatch,
                "{device} finds no kernel `{name}` in the source; is it under an `#if`?"
            );
        };
        let in_c = &tree[kernel].signature.parameters;
        if in_c.len() != self.parameters.len() {
            fail!(
                Mismatch,
                "on {device} it has {} parameters, and Rust gives it {}",
                in_c.len(),
                self.parameters.len()
            );
        }
        for (c, rust) in in_c.iter().zip(&self.parameters) {
            let is_global = |passing| matches!(passing, Passing::Global | Passing::GlobalConst);
            let fits = match c.element() {
                Type::Void | Type::Sampler => true,
                Type::Image(image) => *image == rust.c_type,
                // A struct that is defined after the kernel has no layout here, and no access either.
                element => element.layout().is_none_or(|own| match c.passing() {
                    Passing::Value => own.size == rust.layout.size as u64,
                    _ => {
                        own.align <= rust.layout.align as u64
                            || own.align <= device.limits().slice_alignment as u64
                                && own.size == rust.layout.size as u64
                    }
                }),
            };
            if !fits
                || c.passing() != rust.passing
                    && !(is_global(c.passing()) && is_global(rust.passing))
            {
                fail!(
                    Mismatch,
                    "on {device} it takes `{c}`, at {}, and not `{}`",
                    c.place,
                    rust.rust_type
                );
            }
        }
        Ok(kernel)
    }
}
