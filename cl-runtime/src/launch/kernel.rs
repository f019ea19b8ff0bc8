//! A handle to a declared kernel.

use std::any::TypeId;
use std::fmt;

use super::assemble::Assembly;
use super::declaration::{Declaration, Declared};
use super::macro_value::MacroValue;
use super::table::Kernels;
use super::{KernelLimits, Queue, Result, prepare};
use crate::error::fail;

/// The [`Kernel`] handle of a function that [`#[cl_kernel]`](crate::cl_kernel) has declared.
#[macro_export]
macro_rules! kernel {
    ($kernel:path) => {
        $crate::Kernel::__of::<$kernel>()
    };
}

/// A declared kernel, to build it early, ask for its limits or see its source. From [`kernel!`].
///
/// ```
/// use cl_runtime::prelude::*;
///
/// #[cl_kernel(source = "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void idle() {}")]
/// unsafe fn idle();
///
/// let queue = Queue::best()?;
/// kernel!(idle).build(&queue)?;
/// assert_eq!(kernel!(idle).limits(&queue)?.required_group_size, Some([8, 1, 1]));
/// assert!(kernel!(idle).source().contains("void idle() {}"));
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel {
    id: TypeId,
    declaration: &'static Declaration,
    values: Vec<MacroValue<'static>>,
}

impl Kernel {
    #[doc(hidden)]
    pub fn __of<K: Declared>() -> Self {
        Self { id: TypeId::of::<K>(), declaration: K::DECLARATION, values: Vec::new() }
    }

    /// Its name in Rust.
    pub fn name(&self) -> &'static str {
        self.declaration.name
    }

    /// Chooses among its builds, with values for the next `#[cl(define)]` parameters, in their order.
    ///
    /// The declared type of each parameter decides its type in C, so these may be of any integer type.
    #[must_use]
    pub fn with_defines(mut self, values: impl IntoIterator<Item: super::number::Integer>) -> Self {
        self.values
            .extend(values.into_iter().map(|value| super::Argument::define(value).macro_value()));
        self
    }

    /// As [`Kernel::with_defines`], for a parameter that is a `&str`.
    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.values.push(MacroValue::Text(text.into().into()));
        self
    }

    /// Builds it for the queue's device now, so that the first launch does not have to.
    ///
    /// # Errors
    ///
    /// If the device lacks what the kernel needs, refuses its source or disagrees with its
    /// declaration, or if [`Kernel::with_defines`] has not been given all values.
    pub fn build(&self, queue: &Queue) -> Result<()> {
        self.limits(queue).map(drop)
    }

    /// What it needs and allows on the queue's device. This builds it.
    ///
    /// # Errors
    ///
    /// As for [`Kernel::build`].
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        self.bind(queue).map_err(|error| self.declaration.blame(error))
    }

    /// The compiler's warnings on its source, each with its line. It is empty if there are none. Each call compiles it.
    ///
    /// # Errors
    ///
    /// As for [`Kernel::build`].
    pub fn warnings(&self, queue: &Queue) -> Result<String> {
        self.build(queue)?;
        prepare::warnings(self.declaration, queue, &self.values)
    }

    /// The text that the driver is given: typedefs, macros, the source with its includes, and checks.
    pub fn source(&self) -> String {
        let assembly = Assembly::new(self.declaration, &self.values);
        let checks = assembly.candidates().next().map(|(checks, _)| checks);
        assembly.text(&checks.unwrap_or_default())
    }

    fn bind(&self, queue: &Queue) -> Result<KernelLimits> {
        let defines =
            Vec::from_iter(self.declaration.parameters_from(self.declaration.c_parameters()));
        if defines.len() != self.values.len() {
            let (names, given): (Vec<_>, _) =
                (defines.iter().map(|define| define.name).collect(), self.values.len());
            fail!(
                InvalidInput,
                "it has a build for each value of {names:?}, and `with_defines` was given {given} values"
            );
        }
        let values = self.values.iter().map(MacroValue::borrowed);
        let (table, index) = Kernels::of(queue).find(self.id, self.declaration, queue, values)?;
        Ok(table.bound[index].limits.clone())
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name())
    }
}
