//! The hot path: everything between a kernel's Rust function and `clEnqueueNDRangeKernel`.
//!
//! A launch is a [`grid`] and a list of [`argument`]s. For a [`declared`] kernel, its [`contract`] is
//! evaluated on those. A [`typed`] kernel of a run-time program has no contract. Both then go through
//! [`enqueue`].
//!
//! What is slow has happened before, in `kernel`, and a declared kernel's launch allocates nothing.
//! An optimized build inlines this module into each kernel's function, where the contract and the
//! kinds of the arguments are constants. The loops over them unroll, and only the checks that this
//! kernel needs are left.

mod admit;
pub(crate) mod argument;
mod checked;
pub(crate) mod contract;
pub(crate) mod declared;
mod enqueue;
#[cfg(any(feature = "algo", feature = "array"))]
pub(crate) mod generated;
mod grid;
mod local;
pub(crate) mod named;
mod shadow;
mod signature;
mod typed;
mod window;

pub use grid::{Extent, Grid};
pub use local::Local;
pub use signature::KernelSignature;
pub use typed::{CheckedKernel, TypedKernel};
