//! Sharing OpenCL objects with other code: C, or another binding.
//!
//! A handle is a `*mut c_void`, as in opencl3, cl3 and cl-sys. Adopting one retains it, so each
//! side releases its own reference, in any order.

mod adopt;
mod loan;
#[cfg(feature = "opencl3")]
mod opencl3;

pub use loan::{LentBuffer, Loan};
