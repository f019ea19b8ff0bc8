//! OpenCL kernels from Rust, with two promises. **If it compiles, Rust and the kernel agree**, on
//! every argument and on every byte of every struct. And **a kernel cannot leave its memory**: an
//! access out of bounds is a [`Fault`] that names its line.
//!
//! - [`#[derive(ClStruct)]`](macro@ClStruct) gives a struct its C typedef, with verified offsets.
//! - [`#[cl_kernel]`](cl_kernel) checks a declaration against the real OpenCL C, and turns it into
//!   a function.
//! - [`#[cl_module]`](cl_module) declares all the kernels, structs and constants of a file.
//! - [`launch!`] calls such a function on a [`Queue`], over a [`Grid`], with [`Buffer`]s.
//! - `algo` has reductions, scans and sorts, and `array` N-dimensional arrays, with arithmetic that is fused into one kernel.
//! - [`Program`] builds OpenCL C that is known only at run time, and saves and loads it.
//!
//! ```
//! use cl_runtime::prelude::*;
//!
//! #[cl_kernel(source = "kernel void scale(global float *x, float factor) {
//!     x[get_global_id(0)] *= factor;
//! }")]
//! fn scale(x: &mut [f32], factor: f32);
//!
//! let queue = Queue::best()?;
//! let mut x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
//! launch!(queue, x.len(), scale(&mut x, 2.0))?;
//! assert_eq!(*x.map(&queue)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), cl_runtime::Error>(())
//! ```
//!
//! A kernel runs without guards only if it is an `unsafe fn`, or vouched for with `unsafe(in_bounds)`.
//!
//! # Features
//!
//! - `algo`, on by default: reductions, scans and sorts.
//! - `array`, on by default: arrays, their expressions and `#[cl_function]`. It turns `half` on.
//! - `opencl3`, on by default: `from_opencl3`, which adopts that crate's objects by their types.
//! - `half`: `half::f16` as an element and field type.
//! - `glam`, `mint`: `From` between their vectors and [ours](Vector).
//! - `num-complex`: `Complex<f32>` and `Complex<f64>` as element and field types, which C sees as
//!   `float2` and `double2`.
//! - `tracing`: an event for each build and cache hit, with the target `cl_runtime::program`.

// The macros name this crate, and its own modules use them.
#[cfg(any(test, feature = "algo", feature = "array"))]
extern crate self as cl_runtime;

// From the top layer down. A module imports only from those after it.
mod bounds;

#[cfg(feature = "algo")]
pub mod algo;
#[cfg(feature = "array")]
pub mod array;
#[cfg(any(feature = "algo", feature = "array"))]
mod group_size;

mod interop;
mod measure;
mod tuning;

mod launch;

mod kernel;

mod memory;

mod program;

mod attachments;
mod context;
mod device;
mod event;
mod ordering;
mod profile;
mod queue;
mod sanitizer;
mod verdicts;

mod driver;

mod error;
mod fault;
mod setting;
mod source;
mod sync;
mod types;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use bytemuck;
pub use cl_check::{FaultKind, GuardReason, RaceCause};
#[cfg(feature = "array")]
pub use cl_macros::cl_function;
pub use cl_macros::{ClEnum, ClStruct, cl_kernel, cl_module, export_headers, launch};
pub use cl_syntax::{Diagnostic, Severity};
#[cfg(feature = "half")]
pub use half;
#[cfg(feature = "array")]
pub use ndarray;
#[cfg(feature = "num-complex")]
pub use num_complex;

#[cfg(feature = "array")]
#[doc(no_inline)]
pub use array::Array;

pub use bounds::{Arithmetic, Float, Integer};
pub use context::Context;
pub use device::{Device, DeviceKind, DeviceLimits, ImageLimits, Platform};
pub use driver::Addressing;
pub use error::{Error, ErrorKind, Refused, Result};
pub use event::{Event, EventFuture, Gate};
pub use fault::{Fault, Rival};
pub use interop::{LentBuffer, Loan};
pub use kernel::KernelLimits;
pub use kernel::declared::{Kernel, Stored};
pub use launch::{CheckedKernel, Extent, Grid, KernelSignature, Local, TypedKernel};
pub use measure::{MeasuredLayout, verify_layout};
pub use memory::image::{
    ChannelOrder, ChannelType, Image, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray,
    Image3d, ImageFormat, Sampler, kind as image_kind,
};
pub use memory::{
    Buffer, BufferOptions, HostAccess, HostMemory, KernelAccess, Map, MapMut, Mapped, Memory,
    Pending, Readable, Rect, Scope, Slice, SliceMut, Writable, scope,
};
pub use profile::{CommandKind, Guard, Profile, TimedCommand};
pub use program::{DefineValue, KernelInfo, Program, ProgramBuilder};
pub use queue::{Queue, QueueBuilder};
pub use source::typedef;
pub use tuning::{Trial, Tuning};
pub use types::vector::aliases::*;
pub use types::vector::{Lane, Vector, Xy, Xyz, Xyzw};
pub use types::{AlignTo, Bool, ClEnum, ClType, Enum, Layout, Unaligned};

/// What nearly every program needs: `use cl_runtime::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::types::vector::aliases::*;
    #[doc(no_inline)]
    pub use crate::{
        Buffer, ClEnum, ClStruct, ClType, Context, Device, Grid, Local, Queue, Vector, cl_kernel,
        cl_module, kernel,
    };
    #[cfg(feature = "array")]
    #[doc(no_inline)]
    pub use cl_macros::cl_function;
    #[doc(no_inline)]
    pub use cl_macros::launch;
}
