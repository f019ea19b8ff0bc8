//! C text that compiles only where a device's compiler lays out and declares things as expected.

mod kernels;
mod writer;

pub use kernels::assertions;
pub use writer::Assertions;
