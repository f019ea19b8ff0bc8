//! Kernels that `#[cl_kernel]` and `#[cl_module]` have declared.
//!
//! - [`declaration`] and [`integers`] have the constant data that the macros write.
//! - [`check`] and [`enums`] compare its two sides during constant evaluation.
//! - [`text`] writes what the driver compiles, and [`prepare`] builds that and makes a kernel object.
//! - `function` writes the text of a `#[cl_function]`, which is declared in the same way.
//! - [`table`] keeps each queue's kernel objects, and [`handle`] has the public `Kernel`.

pub(crate) mod check;
pub(crate) mod declaration;
mod enums;
#[cfg(any(feature = "algo", feature = "array"))]
pub(crate) mod function;
mod handle;
pub(crate) mod integers;
mod macro_value;
pub(crate) mod names;
mod prepare;
mod table;
mod text;

pub use declaration::Stored;
pub(crate) use declaration::{Declaration, Declared};
pub use handle::Kernel;
pub(crate) use macro_value::MacroValue;
pub(crate) use table::KernelTable;
