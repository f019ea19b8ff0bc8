//! What the macros have found out about a kernel, as constant data.
//!
//! The texts of a kernel's parameters are packed into one string. With a struct for each parameter,
//! compiling these lists took most of the time that a declaration adds to `cargo check`.

use cl_syntax::Passing;

use super::integers::Integers;
use crate::source::Wanted;
use crate::types::compare::compare;
use crate::types::literal::Width;
use crate::types::namespace::Defined;
use crate::{ClType, Layout};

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

/// Lets a module ask whether a name is a type of the user's, or the placeholder that the module has
/// written in case no such type is in scope.
pub trait InScope {
    /// The placeholder has its own constant of this name, which is true.
    const __IS_MISSING: bool = false;
}

impl<T> InScope for T {}

/// How a [`#[cl_module]`](crate::cl_module) names a type of yours: `Enum<T>` for a `ClEnum`, and else `T`.
pub type Stored<T> = <T as Describe>::Stored;

/// One declared kernel.
///
/// Its Rust parameters are the kernel's C parameters in order, and then those that become macros.
pub struct Declaration {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its source.
    pub source: &'static DeclaredSource,
    /// For each Rust parameter, its name and its type as written. Each text ends in a NUL.
    pub texts: &'static str,
    /// For each Rust parameter, the type of the value or of the elements.
    pub layouts: &'static [&'static Layout],
    /// For each parameter that becomes a macro, the C type of its integer.
    pub widths: &'static [Width],
    /// The indices of the pointers whose offset the next parameter carries.
    pub with_offset: &'static [usize],
    /// Each form of the kernel that fits the Rust parameters in all but their types. There is at least one.
    pub signatures: &'static [Signature],
    /// If the kernel has several forms: for each, the `#if` under which a device reads it, and its
    /// index in `signatures` if it is there.
    pub forms: &'static [(&'static str, Option<usize>)],
    /// Whether [`DeclaredSource::checks`] covers this kernel.
    pub is_covered: bool,
    /// Whether it is a checked kernel.
    pub is_checked: bool,
    /// Whether a launch that needs a guard is an error.
    pub is_proved: bool,
}

/// OpenCL C with its includes inlined, and what Rust gives it. A module's kernels share one.
///
/// An open macro `T` is written `$T$` outside `text`.
pub struct DeclaredSource {
    /// The C.
    pub text: &'static str,
    /// For each run of lines: the byte of `text` at which it starts, and its file and line.
    pub origins: &'static [(usize, &'static str, usize)],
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
    /// For each reading of the source, the byte at which the type is first used.
    pub first_uses: &'static [usize],
}

/// One form of a kernel in C.
pub struct Signature {
    /// Its name in C.
    pub name: &'static str,
    /// Its file.
    pub file: &'static str,
    /// Its line in that file.
    pub line: usize,
    /// For each parameter, its declaration, place, qualifiers and spelling. Each ends in a NUL.
    pub texts: &'static str,
    /// How each parameter is passed.
    pub passings: &'static [Passing],
    /// For each parameter, the type of the value or of the elements.
    pub layouts: &'static [&'static Layout],
    /// The index of the first image or sampler whose type is named through a typedef.
    pub aliased: Option<usize>,
}

/// The texts of one parameter in C. They are only shown or written into C, and decide nothing.
pub(super) struct CTexts {
    /// Its whole declaration.
    pub declaration: &'static str,
    /// Its file and line.
    pub place: &'static str,
    /// The qualifiers that a prototype has to repeat, `volatile` among them.
    pub qualifiers: &'static str,
    /// The type of the value, or of the innermost elements.
    pub spelling: &'static str,
}

impl DeclaredSource {
    /// The fields that the macros leave out.
    pub const EMPTY: Self = Self {
        text: "",
        origins: &[],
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
    /// The fields that the macros leave out.
    pub const EMPTY: Self = Self {
        name: "",
        source: &DeclaredSource::EMPTY,
        texts: "",
        layouts: &[],
        widths: &[],
        with_offset: &[],
        signatures: &[],
        forms: &[],
        is_covered: false,
        is_checked: false,
        is_proved: false,
    };

    /// The indices of the Rust parameters that become macros. Those before them are the kernel's.
    #[inline]
    pub(crate) const fn macros(&self) -> std::ops::Range<usize> {
        self.signatures[0].layouts.len()..self.layouts.len()
    }

    /// The name of a Rust parameter, and its type as written. One that becomes a macro has the macro's name.
    pub(crate) const fn name_and_type(&self, index: usize) -> [&'static str; 2] {
        row(self.texts, index)
    }

    /// Whether each parameter of `signature` has the type that Rust declares.
    pub(super) const fn matches(&self, signature: &Signature) -> bool {
        let mut index = 0;
        while index < signature.layouts.len() {
            if compare(signature.layouts[index], self.layouts[index]).is_some() {
                return false;
            }
            index += 1;
        }
        true
    }
}

impl Signature {
    pub(super) const fn texts_of(&self, index: usize) -> CTexts {
        let [declaration, place, qualifiers, spelling] = row(self.texts, index);
        CTexts { declaration, place, qualifiers, spelling }
    }
}

/// One row of a table whose cells each end in a NUL.
const fn row<const COLUMNS: usize>(
    mut cells: &'static str,
    index: usize,
) -> [&'static str; COLUMNS] {
    let (mut row, mut cell) = ([""; COLUMNS], 0);
    while cell < (index + 1) * COLUMNS {
        let mut end = 0;
        while cells.as_bytes()[end] != 0 {
            end += 1;
        }
        (row[cell % COLUMNS], cells) = (cells.split_at(end).0, cells.split_at(end + 1).1);
        cell += 1;
    }
    row
}
