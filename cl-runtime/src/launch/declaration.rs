//! Everything that `#[cl_kernel]` has found out about one kernel, as constant data.

use super::contract::Expr;
use super::integers::Integers;
use super::parameter::{CParameter, Parameter, Parameters};
use crate::types::compare::compare;
use crate::types::literal::Width;
use crate::types::namespace::Defined;
use crate::types::typedef::Wanted;
use crate::{ClType, Error, Layout};

/// Implemented by the type that `#[cl_kernel]` declares beside the function, under the same name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    note = "declare one with `#[cl_kernel]`"
)]
pub trait Declared: 'static {
    /// The kernel.
    const DECLARATION: &'static Declaration;
}

/// A Rust type that a C source can be given a definition of: a `ClType`, or a `ClEnum`.
#[diagnostic::on_unimplemented(
    message = "the C source needs a definition of `{Self}`, which has no layout in OpenCL C",
    note = "derive `ClStruct` or `ClEnum` for it, or name another type with `types(c_name = RustType)` or `define(NAME = RustType)`"
)]
pub trait Describe {
    /// What holds one on a device.
    type Stored: ClType;
    /// The layout.
    const LAYOUT: &'static Layout;
}

#[diagnostic::do_not_recommend]
impl<T: ClType> Describe for T {
    type Stored = T;
    const LAYOUT: &'static Layout = T::LAYOUT;
}

/// Tells any type of the user's from the stand-in for one that is not in scope.
pub trait InScope {
    /// The stand-in has its own.
    const __IS_MISSING: bool = false;
}

impl<T> InScope for T {}

/// How a [`#[cl_module]`](crate::cl_module) names a type of yours: `Enum<T>` for a `ClEnum`, and else `T`.
pub type Stored<T> = <T as Describe>::Stored;

/// One declared kernel.
pub struct Declaration {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its source.
    pub source: &'static Source,
    /// The C parameters in order, and then those that become macros.
    pub parameters: Parameters<'static>,
    /// For each parameter that becomes a macro, the C type of its integer.
    pub widths: &'static [Width],
    /// The parameters that are computed, in that order, by their indices. Macros come first.
    pub values: &'static [(usize, Expr)],
    /// The parameters whose offset the next one carries, so that the whole allocation is passed.
    pub with_offset: &'static [usize],
    /// Each way in which a device may read the kernel. There is at least one.
    pub signatures: &'static [Signature],
    /// If the kernel has several forms: for each, the `#if` under which a device reads it, and the
    /// index of its signature unless the macro has found that it does not fit.
    pub forms: &'static [(&'static str, Option<usize>)],
    /// Whether [`Source::checks`] covers this kernel.
    pub is_covered: bool,
    /// What must hold at each launch.
    pub requires: &'static [Expr],
    /// The least and the most dimensions of a grid.
    pub dims: (usize, usize),
    /// Whether a grid may have an offset.
    pub offset: bool,
}

/// OpenCL C with its includes inlined, and what Rust gives it. A module's kernels share one.
///
/// An open macro `T` is written `$T$` outside `text`.
pub struct Source {
    /// The C.
    pub text: &'static str,
    /// For each run of lines: its first line in `text`, and the line and the file that it came from.
    /// There are spaces between those, and a NUL after them.
    pub origins: &'static str,
    /// The build options, `-cl-std` included.
    pub options: &'static str,
    /// That standard, as 120 for 1.2.
    pub standard: u32,
    /// Undefines the source's macros, so that they cannot change the checks after it.
    pub undefine: &'static str,
    /// Prototypes and assertions for all kernels that every device reads alike.
    pub checks: &'static str,
    /// The structs that `checks` leaves out because Rust has a say in their layout, by their C names.
    pub unchecked: &'static [(&'static str, &'static Layout)],
    /// The macros that go in front of the source, each with its name and any parameter list.
    pub defines: &'static [(&'static str, Define)],
    /// The type arguments, each with the name of its macro.
    pub type_arguments: (&'static [&'static str], &'static [&'static Layout]),
    /// The types that the source gets from Rust, in the order of their first use.
    pub supplied: &'static [Supplied],
    /// The types that the source defines, if Rust supplies any that could hold one of them.
    pub defined: &'static [Defined],
    /// Its macros, enum constants and constant variables, which may be the constants of a Rust enum.
    pub integers: Integers,
}

/// What a macro stands for.
pub enum Define {
    /// C text on one line.
    Text(&'static str),
    /// A Rust constant, which the function writes as C text.
    Constant(fn() -> String),
    /// A Rust type.
    Type(&'static Layout),
}

/// A type that the source uses and Rust defines.
pub struct Supplied {
    /// Its name in the source, if that is not left to Rust.
    pub wanted: Option<Wanted>,
    /// The type.
    pub layout: &'static Layout,
    /// The byte of the source at which it is first used, for each way of reading the source.
    pub first_uses: &'static [usize],
}

/// A kernel as a device may read it.
pub struct Signature {
    /// Its name in C.
    pub name: &'static str,
    /// Its file and line.
    pub place: &'static str,
    /// Its parameters.
    pub parameters: Parameters<'static>,
}

impl Source {
    /// What the macro starts from.
    pub const EMPTY: Self = Self {
        text: "",
        origins: "",
        options: "",
        standard: 0,
        undefine: "",
        checks: "",
        unchecked: &[],
        defines: &[],
        type_arguments: (&[], &[]),
        supplied: &[],
        defined: &[],
        integers: Integers::EMPTY,
    };
}

impl Declaration {
    /// What the macro starts from.
    pub const EMPTY: Self = Self {
        name: "",
        source: &Source::EMPTY,
        parameters: Parameters { texts: "", layouts: &[] },
        widths: &[],
        values: &[],
        with_offset: &[],
        signatures: &[],
        forms: &[],
        is_covered: false,
        requires: &[],
        dims: (1, 1),
        offset: false,
    };

    /// How many of the parameters the kernel has in C.
    #[inline]
    pub(crate) const fn c_parameters(&self) -> usize {
        self.signatures[0].parameters.len()
    }

    /// The parameters from the one at `first` on.
    pub(crate) fn parameters_from(&self, first: usize) -> impl Iterator<Item = Parameter<'static>> {
        (first..self.parameters.len()).map(|index| self.parameters.in_rust(index))
    }

    /// Each parameter that `signature` has, as Rust declares it and as C does.
    pub(crate) fn pairs(
        &self,
        signature: &Signature,
    ) -> impl Iterator<Item = (Parameter<'static>, CParameter<'static>)> {
        self.parameters_from(0)
            .zip((0..self.c_parameters()).map(|index| signature.parameters.in_c(index)))
    }

    pub(crate) const fn matches(&self, signature: &Signature) -> bool {
        let mut index = 0;
        while index < signature.parameters.len() {
            if compare(signature.parameters.layouts[index], self.parameters.layouts[index])
                .is_some()
            {
                return false;
            }
            index += 1;
        }
        true
    }

    /// Puts the kernel's name in front of an error.
    #[cold]
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.during(format_args!("kernel `{}`", self.name))
    }
}
