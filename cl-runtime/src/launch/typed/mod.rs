//! The kernels of a [`Program`], with their parameters as a Rust type.

use std::fmt;
use std::marker::PhantomData;

use super::adapt::{Form, Original};
use super::bound::{Bound, Qualifier};
use super::lock::Lock;
use super::parameter::{OPAQUE, Parameters};
use crate::driver::{self, Parameter, Passing};
use crate::error::fail;
use crate::profile::Label;
use crate::program::Recipe;
use crate::{Context, Error, Grid, KernelInfo, KernelLimits, Layout, Program, Queue, Result};

mod check;
mod enums;
mod probe;
mod signature;

pub use signature::KernelSignature;
use signature::Wanted;

/// A kernel of a [`Program`] that takes the parameters `S`, from [`Program::kernel`].
///
/// Any number of threads can launch it, on any queue of the program's context.
pub struct TypedKernel<S> {
    name: String,
    /// As [`Parameters`] has them.
    texts: String,
    layouts: Vec<&'static Layout>,
    /// One for each device of the context.
    bound: Vec<Lock<Bound>>,
    context: Context,
    signature: PhantomData<fn() -> S>,
}

impl Program {
    /// The kernel called `name`, once each device has confirmed that it takes [`S`](KernelSignature).
    ///
    /// The number, address spaces, `const` and types of the parameters are compared. A typedef or a
    /// struct that the source defines costs one more run of the compiler, and its fields must have
    /// Rust's names.
    ///
    /// # Errors
    ///
    /// If there is no such kernel, if it takes something else, or if that cannot be found out. The
    /// last can happen to a program that has no [source](Program::source), or a saved one with an `#include`.
    pub fn kernel<S: KernelSignature>(&self, name: &str) -> Result<TypedKernel<S>> {
        TypedKernel::new(self, name, false).map_err(|error| blame(name, error))
    }

    /// As [`Program::kernel`], but it accepts what cannot be found out, and `&[T]` for a pointer that lacks `const`.
    ///
    /// Whoever launches the kernel vouches for those.
    ///
    /// # Errors
    ///
    /// If there is no such kernel, or it is known to take something else.
    pub fn kernel_unchecked<S: KernelSignature>(&self, name: &str) -> Result<TypedKernel<S>> {
        TypedKernel::new(self, name, true).map_err(|error| blame(name, error))
    }
}

impl<S: KernelSignature> TypedKernel<S> {
    fn new(program: &Program, name: &str, trusts: bool) -> Result<Self> {
        let mut wanted = Vec::new();
        S::describe(&mut wanted);
        let (mut bound, mut known) = (Vec::new(), &[][..]);
        for built in program.builds() {
            let Some(kernel) = built.kernels.iter().find(|kernel| kernel.name() == name) else {
                let (device, names) =
                    (&built.device, Vec::from_iter(built.kernels.iter().map(KernelInfo::name)));
                fail!(Mismatch, "on {device} the program has no such kernel, only {names:?}");
            };
            check::check(program, built, kernel, &wanted, trusts)?;
            enums::check(program, built, &wanted)?;
            known = kernel.parameters().unwrap_or_default();
            let qualifiers =
                (0..wanted.len()).map(|index| match known.get(index).map(|c| c.passing) {
                    Some(Passing::Constant) => Qualifier::Constant,
                    Some(Passing::ReadWrite) => Qualifier::ReadWrite,
                    _ => Qualifier::Other,
                });
            let forms =
                wanted.iter().enumerate().map(|(index, &rust)| form(rust, known.get(index)));
            let text = program.settled_source().filter(|_| known.len() == wanted.len());
            let recipe = text.map(|text| Recipe { name, text, options: program.options() });
            let (forms, kernel) = (forms.collect(), built.kernel(name)?);
            let adapted = Original { name, forms, program: built, kernel, recipe }
                .adapt(program.context())?;
            bound.push(Lock::new(Bound::new(adapted, &built.device, qualifiers.collect(), &[])?));
        }
        let texts =
            (0..wanted.len()).map(|index| match known.get(index).filter(|c| !c.name.is_empty()) {
                Some(c) => format!("{}\0\0", c.name),
                None => format!("{}\0\0", index + 1),
            });
        let layouts = wanted.iter().map(|wanted| match *wanted {
            Wanted::Value(layout)
            | Wanted::Read(layout)
            | Wanted::Write(layout)
            | Wanted::Local(layout) => layout,
            _ => OPAQUE,
        });
        Ok(Self {
            name: name.into(),
            texts: texts.collect(),
            layouts: layouts.collect(),
            bound,
            context: program.context().clone(),
            signature: PhantomData,
        })
    }

    /// Enqueues it on a grid of one to three dimensions. Its borrows order it, as they do any command.
    ///
    /// # Safety
    ///
    /// On this grid and with these arguments, the kernel stays inside its arguments, writes nothing
    /// that is passed by `&`, and has no other undefined behaviour. If it is from
    /// [`Program::kernel_unchecked`], it takes `S`.
    ///
    /// # Errors
    ///
    /// If the queue is of another context, or the grid or an argument is refused.
    #[track_caller]
    pub unsafe fn launch(
        &self,
        queue: &Queue,
        grid: impl Into<Grid>,
        mut arguments: S::Arguments<'_>,
    ) -> Result<()> {
        let (label, mut grid, mut list) =
            (Label::kernel(&self.name), grid.into(), Vec::with_capacity(self.layouts.len()));
        S::collect(&mut arguments, &mut list);
        let parameters = Parameters { texts: &self.texts, layouts: &self.layouts };
        let outcome = self.bound_for(queue).and_then(|bound| {
            grid.check_shape((1, 3), true)?;
            let mut bound = bound.lock();
            grid.fit(queue.device(), &bound.limits)?;
            // SAFETY: the arguments are those of `S`, which the kernel takes. The caller vouches for the rest.
            unsafe { bound.enqueue(label, queue, &grid, &parameters, &list) }
        });
        outcome.map_err(|error| blame(&self.name, error))
    }
}

impl<S> TypedKernel<S> {
    /// Its name in C.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it needs and allows on the queue's device.
    ///
    /// # Errors
    ///
    /// If the queue is of another context.
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        let bound = self.bound_for(queue).map_err(|error| blame(&self.name, error))?;
        Ok(bound.lock().limits.clone())
    }

    fn bound_for(&self, queue: &Queue) -> Result<&Lock<Bound>> {
        driver::check_process()?;
        let index = self.context.devices().iter().position(|device| device == queue.device());
        match index.filter(|_| self.context == *queue.context()) {
            Some(index) => Ok(&self.bound[index]),
            None => fail!(
                Context,
                "its program belongs to another context than the queue; build it for `queue.context()`"
            ),
        }
    }
}

/// `c` is the parameter as the driver describes it, if it does.
fn form(rust: Wanted, c: Option<&Parameter>) -> Form {
    let passing = c.map(|c| c.passing);
    match rust {
        Wanted::Value(layout) => {
            Form::Value { c_type: c.map_or("", Parameter::plain_type).into(), layout }
        }
        Wanted::Read(_) if passing == Some(Passing::Constant) => Form::Pointer("constant"),
        Wanted::Read(_) | Wanted::Write(_) => Form::Pointer("global"),
        Wanted::Local(_) => Form::Pointer("local"),
        Wanted::ReadImage(kind) => Form::Opaque(format!("read_only {kind}")),
        Wanted::WriteImage(kind) if passing == Some(Passing::ReadWrite) => {
            Form::Opaque(format!("read_write {kind}"))
        }
        Wanted::WriteImage(kind) => Form::Opaque(format!("write_only {kind}")),
        Wanted::Sampler => Form::Opaque("sampler_t".into()),
    }
}

#[cold]
fn blame(name: &str, error: Error) -> Error {
    error.during(format_args!("kernel `{name}`"))
}

impl<S> fmt::Debug for TypedKernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TypedKernel({})", self.name)
    }
}
