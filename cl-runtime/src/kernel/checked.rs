//! Makes the object for a checked kernel: reads its source, prints it with guards, and builds that.
//!
//! The driver never sees the source itself, so what has been examined is what runs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cl_check::{Facts, Guarded, Options, Outline};
use cl_syntax::tree::{Flaw, FunctionId, Tree};
use cl_syntax::{Passing, Type};

use super::bodies::Bodies;
use super::grouping::Grouping;
use super::object::KernelObject;
use super::parameter::Parameter;
use crate::error::fail;
use crate::program::{Built, Recipe, Rejection};
use crate::source::DriverText;
use crate::verdicts::{Accused, DeviceRecord};
use crate::{DeviceKind, Error, ErrorKind, Result};

/// What the launch of a checked kernel needs besides its arguments.
pub(crate) struct Guards {
    pub accused: Arc<Accused>,
    pub record: Arc<DeviceRecord>,
    /// For each parameter that the kernel may write through, the place of that write.
    pub writes: Vec<Option<cl_syntax::Error>>,
    /// The dimensions that its body is written for.
    pub dimensions: RangeInclusive<usize>,
    /// Each launch fills these anew. They are kept so that it does not allocate.
    pub facts: Facts,
}

/// A kernel that is to be checked.
pub(super) struct Unguarded<'a> {
    pub bodies: Bodies<'a>,
    pub tree: Arc<Tree>,
    /// Its name in C, and the one that messages use.
    pub names: [&'a str; 2],
    pub parameters: Vec<Parameter>,
}

/// The error for a source that the front end refuses.
pub(super) fn unreadable(kind: ErrorKind, what: &str, why: &cl_syntax::Error) -> Error {
    Error::new(kind, format!("{what}:")).with_diagnostics(vec![why.diagnostic().clone()])
}

/// The error for an argument that is only borrowed with `&`, though the kernel has this `write`.
#[cold]
pub(crate) fn written(write: &cl_syntax::Error) -> Error {
    unreadable(ErrorKind::Mismatch, "it is passed by `&`; make it `&mut`", write)
}

impl Unguarded<'_> {
    /// `build` is the context's way to build a text that suits this kind of kernel.
    pub fn into_object(
        self,
        build: impl FnOnce(Recipe) -> Result<Arc<Built>, Rejection>,
    ) -> Result<KernelObject> {
        let (Bodies { context, device, options, .. }, [_, name]) = (self.bodies, self.names);
        let (guarded, outline, writes) = self.guard()?;
        let mut parameters = self.parameters;
        parameters.iter_mut().for_each(|parameter| parameter.is_guarded = true);
        let bytes = parameters
            .iter()
            .map(|one| one.argument_bytes() + fact_bytes(one.passing))
            .sum::<usize>();
        device.check_argument_bytes(bytes + size_of::<usize>() + Facts::HEAD * size_of::<u64>())?;

        let recipe =
            Recipe { name, text: &guarded.text, options: &cl_check::build_options(options) };
        let program = build(recipe).map_err(|rejection| {
            let what = format!("its guarded text does not build for {device}");
            rejection.explain(ErrorKind::Build, &what, &with_origins(&guarded, &self.tree))
        })?;
        let (mut raw, guarded_name) = (program.kernel(&guarded.name)?, guarded.name.clone());
        context.cache(&program);
        let (accused, record) =
            context.verdicts().admit(context, device, name, self.tree, guarded)?;
        // SAFETY: the guarded text has a `global` pointer after the kernel's own parameters, and the
        // kernel object keeps the record alive.
        unsafe { raw.set_memory(parameters.len() as u32, Some(&record.memory)) }?;
        let guards = Guards {
            accused,
            record,
            writes,
            dimensions: outline.dimensions.clone(),
            facts: Facts::default(),
        };
        let object = KernelObject::around(raw, &guarded_name, device, parameters)?;
        Ok(KernelObject {
            guards: Some(guards.into()),
            grouping: Grouping::of_checked(outline),
            ..object
        })
    }

    pub fn guard(&self) -> Result<(Guarded, Outline, Vec<Option<cl_syntax::Error>>)> {
        let (tree, kernel, parameters) = (&*self.tree, self.find()?, &self.parameters);
        let offset_parameters =
            Vec::from_iter((0..parameters.len()).filter(|&index| parameters[index].has_offset));
        let options = Options {
            offset_parameters,
            prefers_branches: self.bodies.device.kind() == DeviceKind::Cpu,
        };
        let outcome: Result<_, Flaw> = cl_syntax::with_deep_stack(|| {
            let report = cl_check::examine(tree, kernel)?;
            let write = |index| {
                report
                    .write_to(index)
                    .map(|span| tree.point_at(span, "the kernel may write it here"))
            };
            Ok((
                report.guard(&options)?,
                report.outline.clone(),
                (0..parameters.len()).map(write).collect(),
            ))
        });
        outcome.map_err(|flaw| {
            unreadable(ErrorKind::Build, "it cannot be checked", &tree.explain(&flaw))
        })
    }

    /// The kernel in the tree, if it takes what the launch will pass.
    ///
    /// The types have been compared before. The guards rest on this much, so it is compared again here.
    fn find(&self) -> Result<FunctionId> {
        let (tree, [name, _], device) = (&self.tree, self.names, self.bodies.device);
        let Some(kernel) = tree.kernels().find(|&id| *tree[id].name == *name) else {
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

/// The bytes that a parameter adds to the [`Facts`].
fn fact_bytes(passing: Passing) -> usize {
    let words = match passing {
        _ if passing.is_image() => 4,
        _ if passing.is_pointer() => 2,
        _ => usize::from(passing == Passing::Sampler),
    };
    words * size_of::<u64>()
}

/// The guarded text, with the user's file and line for each of its statements.
fn with_origins(guarded: &Guarded, tree: &Tree) -> DriverText {
    let mut text = DriverText::default();
    for (line, origin) in guarded.text.split_inclusive('\n').zip(&guarded.origins) {
        let place = origin.map(|span| tree.place(span));
        text.push(line, place.as_ref().map(|place| (&*place.file, place.line)));
    }
    text
}
