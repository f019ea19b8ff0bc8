//! The kernels of a [`Program`], with their parameters as a Rust type.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;

use super::enqueue::Launch;
use super::grid::Grid;
use super::signature::KernelSignature;
use crate::error::fail;
use crate::kernel::run_time::Trust;
use crate::kernel::{Guarding, KernelLimits, Launchable, Scrutiny, blame, run_time};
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
    objects: Vec<Mutex<Launchable>>,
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
        TypedKernel::new(self, name, Trust::Body).map_err(|error| blame(name, error))
    }

    /// As [`Program::kernel`], but it accepts what cannot be found out, and `&[T]` for a pointer that lacks `const`.
    ///
    /// Whoever launches the kernel vouches for those.
    ///
    /// # Errors
    ///
    /// If there is no such kernel, or it is known to take something else.
    pub fn kernel_unchecked<S: KernelSignature>(&self, name: &str) -> Result<TypedKernel<S>> {
        TypedKernel::new(self, name, Trust::Signature).map_err(|error| blame(name, error))
    }

    /// As [`Program::kernel`], but the kernel is checked, and so its launch is safe.
    ///
    /// A pointer that the kernel never writes through can be a `&[T]`, whether it is `const` or not.
    ///
    /// ```
    /// use cl_runtime::{ErrorKind, Program, prelude::*};
    ///
    /// let queue = Queue::best()?;
    /// let text = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }";
    /// let program = Program::builder(queue.context()).source("twice.cl", text).build()?;
    /// let twice = program.checked_kernel::<&mut [i32]>("twice")?;
    /// let mut numbers = Buffer::from_slice(&queue, &[1, 2])?;
    /// twice.launch(&queue, 2, &mut numbers)?;
    /// assert_eq!(numbers.to_vec(&queue)?, [2, 4]);
    /// twice.launch(&queue, 3, &mut numbers)?;
    /// assert_eq!(queue.finish().unwrap_err().kind(), ErrorKind::Fault);
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such kernel, if it takes something else, if it cannot be checked, or if the
    /// program has no [source](Program::source).
    pub fn checked_kernel<S: KernelSignature>(&self, name: &str) -> Result<CheckedKernel<S>> {
        TypedKernel::new(self, name, Trust::Nothing)
            .map(CheckedKernel)
            .map_err(|error| blame(name, error))
    }
}

/// A checked kernel of a [`Program`] that takes the parameters `S`, from [`Program::checked_kernel`].
///
/// Any number of threads can launch it, on any queue of the program's context.
pub struct CheckedKernel<S>(TypedKernel<S>);

impl<S: KernelSignature> CheckedKernel<S> {
    /// Enqueues it on a grid of as many dimensions as its body asks about.
    ///
    /// A [fault](crate::Fault) is reported by the next wait, read or map.
    ///
    /// # Errors
    ///
    /// If the queue is of another context, or the grid or an argument is refused.
    #[track_caller]
    pub fn launch(
        &self,
        queue: &Queue,
        grid: impl Into<Grid>,
        arguments: S::Arguments<'_>,
    ) -> Result<()> {
        // SAFETY: the kernel's guards keep it inside its arguments, and its parameters have been
        // compared with `S`. The launch refuses a `&` argument that the kernel may write.
        unsafe { self.0.launch(queue, grid, arguments) }
    }
}

impl<S> CheckedKernel<S> {
    /// The same kernel, for which a launch that would need a guard is an error with the line and the reason.
    #[must_use]
    pub fn proved(self) -> Self {
        self.guarded(Guarding::Never)
    }

    /// The same kernel, of which no guard is ever proved away. That shows what the proofs gain.
    #[must_use]
    pub fn with_all_guards(self) -> Self {
        self.guarded(Guarding::Always)
    }

    fn guarded(self, guarding: Guarding) -> Self {
        for object in &self.0.objects {
            if let Launchable::Checked(object) = &mut *lock(object) {
                object.set_guarding(guarding);
            }
        }
        self
    }

    /// Its name in C.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// What it needs and allows on the queue's device. Before its first launch, this builds it.
    ///
    /// # Errors
    ///
    /// If the queue is of another context, or the build fails.
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        self.0.limits(queue)
    }
}

impl<S> fmt::Debug for CheckedKernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CheckedKernel({})", self.name())
    }
}

impl<S: KernelSignature> TypedKernel<S> {
    fn new(program: &Program, name: &str, trust: Trust) -> Result<Self> {
        let mut parameters = Vec::new();
        S::describe(&mut parameters);
        let objects = run_time::find(program, name, &parameters, trust)?;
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
            let mut object = lock(object);
            let dims = match &*object {
                Launchable::Checked(object) if object.source.scrutiny != Scrutiny::Sanitized => {
                    object.source.outline.dimensions.clone()
                }
                _ => 1..=3,
            };
            grid.check_shape(dims.into_inner(), true)?;
            grid.fit(queue.device(), object.limits())?;
            let launch = Launch { label, queue, grid: &grid, arguments: &list };
            // SAFETY: `collect` has made the arguments for the parameters of `S`, which the kernel
            // takes. The grid has passed its checks, and the caller vouches for the kernel's body.
            unsafe {
                match &mut *object {
                    Launchable::Unchecked(object) => launch.enqueue(object),
                    Launchable::Checked(object) => launch.enqueue_checked(object),
                }
            }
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
        let limits =
            self.object_for(queue).and_then(|object| lock(object).built_limits(&self.context));
        limits.map_err(|error| blame(&self.name, error))
    }

    fn object_for(&self, queue: &Queue) -> Result<&Mutex<Launchable>> {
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
