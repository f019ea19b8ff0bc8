//! A handle to a declared kernel.

use std::any::TypeId;
use std::fmt;

use super::declaration::{Declaration, Declared};
use super::macro_value::MacroValue;
use super::prepare;
use super::table::KernelTable;
use super::text::KernelText;
use crate::error::fail;
use crate::kernel::{KernelLimits, blame};
use crate::types::number::{Definable, Operand};
use crate::{Queue, Result};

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
    /// The declared type of each parameter decides its type in C, so these may be of any integer type, or floats for floats.
    #[must_use]
    pub fn with_defines(mut self, values: impl IntoIterator<Item: Definable>) -> Self {
        self.values.extend(values.into_iter().map(|value| MacroValue::of(value.number())));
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
    /// A checked kernel is built with the guards that it is likely to need. A launch that needs others builds it again.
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
        self.find_limits(queue).map_err(|error| blame(self.name(), error))
    }

    /// The compiler's warnings on its source, each with its line. It is empty if there are none. Each call compiles it.
    ///
    /// # Errors
    ///
    /// As for [`Kernel::build`].
    pub fn warnings(&self, queue: &Queue) -> Result<String> {
        self.build(queue)?;
        prepare::warnings(&KernelText::new(self.declaration, &self.values)?, queue)
    }

    /// The text that the driver is given: typedefs, macros, the source with its includes, and checks.
    ///
    /// For a checked kernel, the driver gets what is printed from this text, with guards.
    pub fn source(&self) -> String {
        let (text, _) = KernelText::lenient(self.declaration, &self.values);
        let first = text.candidates().next().map(|(checked, _)| checked);
        first.as_ref().unwrap_or(&text.unchecked).text().into()
    }

    /// All that its programs are built from, but for the values of macros that it has not been given.
    pub(crate) fn recipe(&self) -> String {
        format!("{} {}\n{}", self.name(), self.declaration.source.options, self.source())
    }

    fn find_limits(&self, queue: &Queue) -> Result<KernelLimits> {
        let (macros, given) = (self.declaration.macros(), self.values.len());
        if macros.len() != given {
            let names =
                Vec::from_iter(macros.map(|index| self.declaration.name_and_type(index)[0]));
            fail!(
                InvalidInput,
                "it has a build for each value of {names:?}, and `with_defines` was given {given} values"
            );
        }
        let values = self.values.iter().map(MacroValue::borrowed);
        let (mut table, index) =
            KernelTable::of(queue).find(self.id, self.declaration, queue, values)?;
        table.objects[index].built_limits(queue.context())
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name())
    }
}
