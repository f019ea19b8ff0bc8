//! Buffers, their slices, images, and the host's ways into them.
//!
//! Each folder imports only from those before it:
//!
//! 1. `allocation` is the driver's memory, what is known about it, and ranges of it.
//! 2. `transfer` enqueues the commands that read, write, copy and fill such a range.
//! 3. `map` lends such a range to the host as a Rust slice.
//! 4. `buffer` adds element types and borrows: `Buffer`, its slices, and their public methods.
//! 5. `image` does the same for images and samplers.

mod allocation;
mod buffer;
pub(crate) mod image;
mod map;
mod transfer;

pub use allocation::{BufferOptions, HostAccess, KernelAccess, Memory, Readable, Writable};
pub(crate) use allocation::{Bytes, Region, Usage, sealed, slice_step};
pub use buffer::{Buffer, Mapped, Slice, SliceMut};
pub use map::{Map, MapMut};
pub(crate) use transfer::StandIn;
pub use transfer::{HostMemory, Pending, Rect, Scope, scope};
