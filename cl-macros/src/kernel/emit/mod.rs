//! The last stage: writes the code for a kernel that has been bound.
//!
//! [`function`] writes the function that launches the kernel, with [`mod@array`] for its array
//! parameters. For `#[cl_function]`, [`call`] takes its place. [`declaration`] and [`source`] write the constants that describe the kernel and its
//! source to the runtime, and [`checks`] writes the calls that compare their types at compile time.
//! [`contract`] compiles each `requires` and `value`, and [`layout`] describes a C type. [`summary`]
//! caches what is the same for all kernels of a source, such as the table from [`integers`].

mod array;
pub mod call;
mod checks;
pub mod contract;
pub mod declaration;
pub mod function;
mod integers;
pub mod layout;
pub mod source;
mod summary;
