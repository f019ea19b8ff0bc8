//! The kernels of a [`Program`], with their parameters as a Rust type.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;

use super::enqueue::Launch;
use super::grid::Grid;
use super::signature::KernelSignature;
use crate::error::fail;
use crate::kernel::{KernelLimits, KernelObject, blame, run_time};
use crate::profile::Label;
use crate::sync::lock;
use crate::{Context, Program, Queue, Result, driver};

/// A kernel of a [`Program`] that takes the parameters `S`, from [`Program::kernel`].
///
/// Any number of threads can launch it, on any queue of the program's context.
pub struct TypedKernel<S> {
    name: String,
    parameter_count: usize,
    /// One for each device of the context.
    objects: Vec<Mutex<KernelObject>>,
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
    /// last can happen to a program that has no [source](Program::source), or a saved one whose source still has an `#include`.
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
        let mut parameters = Vec::new();
        S::describe(&mut parameters);
        let objects = run_time::find(program, name, &parameters, trusts)?;
        Ok(Self {
            name: name.into(),
            parameter_count: parameters.len(),
            objects: objects.into_iter().map(Mutex::new).collect(),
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
            (Label::kernel(&self.name), grid.into(), Vec::with_capacity(self.parameter_count));
        S::collect(&mut arguments, &mut list);
        let outcome = self.object_for(queue).and_then(|object| {
            grid.check_shape((1, 3), true)?;
            let mut object = lock(object);
            grid.fit(queue.device(), &object.limits)?;
            // SAFETY: `collect` has made the arguments for the parameters of `S`, which the kernel
            // takes. The grid has passed its checks, and the caller vouches for the kernel's body.
            unsafe { Launch { label, queue, grid: &grid, arguments: &list }.enqueue(&mut object) }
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
        let object = self.object_for(queue).map_err(|error| blame(&self.name, error))?;
        Ok(lock(object).limits.clone())
    }

    fn object_for(&self, queue: &Queue) -> Result<&Mutex<KernelObject>> {
        driver::check_process()?;
        let index = self.context.devices().iter().position(|device| device == queue.device());
        match index.filter(|_| self.context == *queue.context()) {
            Some(index) => Ok(&self.objects[index]),
            None => fail!(
                Context,
                "its program belongs to another context than the queue; build it for `queue.context()`"
            ),
        }
    }
}

impl<S> fmt::Debug for TypedKernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TypedKernel({})", self.name)
    }
}
