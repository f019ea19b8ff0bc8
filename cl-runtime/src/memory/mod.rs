//! Buffers, their slices, images, and the host's ways into them.

mod access;
mod allocation;
mod block;
mod buffer;
mod bytes;
mod foreign;
mod guards;
mod host;
pub(crate) mod image;
mod mapping;
mod methods;
mod options;
mod parts;
mod pending;
mod placement;
mod proxy;
mod rect;
mod region;
mod relay;
mod scope;
mod slice;
mod spares;
mod staging;

pub(crate) use access::sealed;
pub use access::{Readable, Writable};
pub use buffer::Buffer;
pub(crate) use bytes::Bytes;
pub use guards::{Map, MapMut, Mapped};
pub(crate) use options::Usage;
pub use options::{BufferOptions, HostAccess, KernelAccess, Memory};
pub use pending::{HostMemory, Pending};
pub(crate) use proxy::Proxy;
pub use rect::Rect;
pub(crate) use region::{Region, slice_step};
pub use scope::{Scope, scope};
pub use slice::{Slice, SliceMut};
