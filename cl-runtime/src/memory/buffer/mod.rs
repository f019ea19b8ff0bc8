//! `Buffer` and its slices, which add an element type and Rust's borrows to an allocation.
//!
//! Each file imports only from those before it.
//!
//! - `slice`, `owned`: `Slice` and `SliceMut`, which borrow an allocation, and `Buffer`, which owns
//!   one.
//! - `methods`: the reads, writes and maps that all three have in common.
//! - `create`: new buffers, clones and resizing.
//! - `host`: buffers over a `Vec`, or over other memory of the caller's.
//! - `foreign`: buffers around a `cl_mem` that other code has made.
//! - `mapped`: the guard that owns its mapped buffer.

mod create;
mod foreign;
mod host;
mod mapped;
mod methods;
mod owned;
mod slice;

pub use mapped::Mapped;
pub use owned::Buffer;
pub use slice::{Slice, SliceMut};
