//! Buffers, their slices, images, and the host's ways into them.

mod access;
mod allocation;
mod buffer;
mod guards;
pub(crate) mod image;
mod mapping;
mod methods;
mod region;
mod slice;

pub(crate) use access::sealed;
pub use access::{Readable, Writable};
pub use buffer::Buffer;
pub use guards::{Map, MapMut, Mapped};
pub(crate) use region::Region;
pub use slice::{Slice, SliceMut};
